"""A real PostgreSQL on a loopback port."""

import os
import shutil
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.product import free_port, is_listening, missing, wait_for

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

    @contextmanager
    def pooler(self, store):
        """The same database, behind PgBouncer in transaction mode."""
        program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
        port, config = free_port(), self._folder / "pgbouncer.ini"
        config.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self.port} user=dowser password={PASSWORD}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\n"
        )
        command = [program or missing("PgBouncer is not installed"), "-q", config]
        with subprocess.Popen(command, user=self._user) as pooler:
            try:
                wait_for(lambda: is_listening(port))
                yield store.replace(f":{self.port}/", f":{port}/")
            finally:
                pooler.kill()

    def new_database(self, options=""):
        server, name = (
            f"postgresql://dowser:{PASSWORD}@127.0.0.1:{self.port}",
            f"d{uuid.uuid4().hex}",
        )
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return f"{server}/{name}"
