"""Runs a file's reader in another process, which the file may crash, hang or fill."""

import atexit
import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from crawler_project.limits import limit_memory

MEMORY = 800 << 20  # bytes

_T = TypeVar("_T")


class CrashError(Exception):
    """The reader died, ran out of memory or took too long."""


class IsolatedProcess:
    """It starts at the first call, and ends when its parent hangs up."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._stop)
        if sys.platform != "win32":  # a fork must not share its parent's pipes
            os.register_at_fork(after_in_child=self._forget)

    def call(self, patience: float, function: Callable[..., _T], *arguments: object) -> _T:
        with self._lock:
            process = self._running()
            assert process.stdin and process.stdout
            try:
                pickle.dump((patience, function, arguments), process.stdin)
                process.stdin.flush()
                result: _T | Exception = pickle.load(process.stdout)
            except (OSError, EOFError, pickle.UnpicklingError):
                self._stop()
                raise CrashError from None
            except KeyboardInterrupt:
                self._stop()
                raise
        if isinstance(result, Exception):
            raise result
        return result

    def _running(self) -> "subprocess.Popen[bytes]":
        if self._process is None or self._process.poll() is not None:
            self._stop()
            path = os.pathsep.join(map(os.path.abspath, sys.path))
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,  # where a crash is reported
                env=os.environ | {"PYTHONPATH": path, "OPENBLAS_NUM_THREADS": "1"},
            )
        return self._process

    def _stop(self) -> None:
        if self._process:
            with suppress(OSError), self._process as process:
                process.kill()
        self._process = None

    def _forget(self) -> None:
        self._lock, self._process = threading.Lock(), None


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    limit_memory(MEMORY)
    answers = open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(2, 1)  # a library may print
    while True:  # until an EOFError
        patience, function, arguments = pickle.load(sys.stdin.buffer)
        faulthandler.dump_traceback_later(patience, exit=True)  # it needs no turn of Python's
        try:
            result = function(*arguments)
        except MemoryError:
            return
        except Exception as error:
            result = error
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(result, answers)
        answers.flush()
