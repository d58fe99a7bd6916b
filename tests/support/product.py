"""Runs the real commands in processes of their own."""

import hashlib
import json
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from crawler_project.reports.explain import explain_url
from crawler_project.reports.status import read_status
from crawler_project.store.folder import Folder
from tests.support.forked import Forked

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
QUICK = {"DOWNLOAD_DELAY": 0, "RETRY_BACKOFF": 0.02}
ENV = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
ENV |= {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}


def start(*words, program="scrapy", cwd=ROOT, env=None, **options):
    # A fork has done its imports, which may read any variable but a proxy's.
    is_only_a_proxy = env and all(name.lower().endswith("_proxy") for name in env)
    if program in ("scrapy", "dowser") and (env is None or is_only_a_proxy) and not options:
        return Forked([str(BIN / program), *map(str, words)], cwd, ENV | (env or {}))
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
    return subprocess.Popen(
        [BIN / program, *map(str, words)],
        cwd=cwd,
        env=ENV | (env or {}),
        stdin=subprocess.DEVNULL,
        encoding="utf-8",
        **options,
    )


def finish(process, status=0, timeout=90, traceback=False):
    try:
        output = process.communicate(timeout=timeout)[0]
    finally:
        process.kill()
    assert process.returncode == status, output
    assert traceback or "Traceback" not in output, output
    return output


def run(*words, status=0, **options):
    return finish(start(*words, **options), status)


@contextmanager
def serving(out):
    process = start("serve", out, "--port", 0, stdout=subprocess.PIPE)
    try:
        yield next(m[0] for line in process.stdout if (m := re.search(r"http://\S+/", line)))
    finally:
        process.kill()
        process.communicate()


def wait_for(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def missing(what):
    """CI installs every outside program, so there a missing one is a failure."""
    (pytest.fail if os.environ.get("DOWSER_TEST_EVERYTHING") else pytest.skip)(what)


class Crawl:
    """One crawl's folder. Keywords in capitals are settings, and the rest are -a arguments."""

    def __init__(self, out):
        self.out = out

    def words(self, seed, spider="bfs", extra=(), last=(), **given):
        words = ["crawl", spider, *extra]
        seed = {"seed": getattr(seed, "url", seed)}
        for name, value in (seed | {"out": self.out} | QUICK | given).items():
            value = json.dumps(value) if isinstance(value, dict) else value
            words += ["-s" if name.isupper() else "-a", f"{name}={value}"] * (value is not None)
        return [*words, *last]

    def start(self, seed, spider="bfs", env=None, **given):
        return start(*self.words(seed, spider, **given), env=env)

    def __call__(self, seed, spider="bfs", status=0, **given):
        self.output = finish(self.start(seed, spider, **given), status)
        return self

    @property
    def lines(self):
        listing = self.out / "pages.jsonl"
        return [json.loads(line) for line in listing.read_bytes().splitlines()]

    @property
    def pages(self):
        """By path. Checks that each is listed once, and is whole."""
        lines = self.lines
        assert len({line["url"] for line in lines}) == len(lines)
        for line in lines:
            body = (self.out / line["file"]).read_bytes()
            assert (len(body), hashlib.sha256(body).hexdigest()) == (line["bytes"], line["sha256"])
        return {"/" + line["url"].split("/", 3)[3]: line for line in lines}

    def _read(self, reader, *arguments):
        with closing(Folder(self.out).read()) as store:
            return reader(store, *arguments)

    @property
    def status(self):
        return self._read(read_status)

    def why(self, url):
        return self._read(explain_url, url)
