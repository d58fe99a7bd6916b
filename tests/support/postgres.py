"""A real PostgreSQL on a loopback port."""

import os
import shutil
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg

from tests.support.product import free_port, missing

PASSWORD = "hunter2secret"


class Postgres:
    def __init__(self):
        found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
        if not any(found):
            missing("PostgreSQL is not installed")
        self._bin = Path(next(filter(None, found))).parent
        self._user = "postgres" if os.geteuid() == 0 else None  # it will not run as root
        self._folder, self.port = Path(tempfile.mkdtemp(prefix="dowser-pg-")), free_port()
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        self._run("initdb", "-U", "dowser", "--pwfile=password", "-A", "md5", "-E", "UTF8", "-N")
        self.start()

    def _run(self, program, *words):
        command = [self._bin / program, "-D", "data", *words]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, capture_output=True)

    def client(self, program, *words):
        subprocess.run([self._bin / program, *words], check=True, capture_output=True)

    def start(self):
        options = f"-p {self.port} -k '' -c listen_addresses=127.0.0.1 -c fsync=off"
        self._run("pg_ctl", "start", "-w", "-l", "log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def close(self):
        self.stop()
        shutil.rmtree(self._folder)

    def new_database(self):
        server, name = (
            f"postgresql://dowser:{PASSWORD}@127.0.0.1:{self.port}",
            f"d{uuid.uuid4().hex}",
        )
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"
