"""Runs `scrapy` or `dowser` in a real process, forked from one that has done its imports.

Importing takes most of the time of a small crawl, and the suite runs hundreds.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.preloaded"])


def _main(argv, cwd, env, output):
    from scrapy.cmdline import execute

    from crawler_project.commands.main import main

    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    file = os.open(output, os.O_WRONLY | os.O_APPEND)
    os.dup2(file, 1)
    os.dup2(file, 2)
    sys.argv = argv
    main() if argv[0].endswith("dowser") else execute()


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, argv, cwd, env):
        self._output = tempfile.NamedTemporaryFile(prefix="dowser-")  # noqa: SIM115
        self._process = _CONTEXT.Process(target=_main, args=(argv, cwd, env, self._output.name))
        self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._process.join()

    @property
    def returncode(self):
        return self._process.exitcode

    def send_signal(self, number):
        os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def output(self):
        return os.pread(self._output.fileno(), 1 << 30, 0).decode()

    def communicate(self, timeout=None):
        self._process.join(timeout)
        output = self.output()
        if self.returncode is None:
            raise subprocess.TimeoutExpired(f"scrapy, which said: {output[-2000:]}", timeout)
        return output, None


def kill_all():
    for process in multiprocessing.active_children():
        if isinstance(process, _CONTEXT.Process):
            process.kill()
