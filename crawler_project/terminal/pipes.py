"""A reader that stops reading, as `head` does, ends a command quietly."""

import errno
import io
import os
import stat
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, TextIO

reader_has_left = threading.Event()


def _is_closed_pipe(error: OSError) -> bool:
    return error.errno == (errno.EINVAL if sys.platform == "win32" else errno.EPIPE)


@contextmanager
def ending_at_a_closed_pipe() -> Iterator[None]:
    """This is for a command that can stop at any point."""
    try:
        yield
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
    finally:
        for stream in sys.stdout, sys.stderr:
            _flush_or_discard(stream)


def _flush_or_discard(stream: TextIO) -> None:
    """Python would try again as it exits, and complain."""
    try:
        stream.flush()
    except OSError as error:
        if not _is_closed_pipe(error):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def outlive_closed_pipes() -> None:
    """A crawl must stop in good order, so a write that fails only sets `reader_has_left`."""
    sys.stdout, sys.stderr = _forgiving(sys.stdout), _forgiving(sys.stderr)


def _forgiving(stream: TextIO) -> TextIO:
    try:
        descriptor = stream.fileno()
    except (AttributeError, OSError):  # it is no file, as in a notebook
        return stream
    if not stat.S_ISFIFO(os.fstat(descriptor).st_mode):
        return stream
    stream.flush()
    pipe = io.BufferedWriter(_ForgivingPipe(descriptor, "w", closefd=False))
    return io.TextIOWrapper(pipe, stream.encoding, stream.errors, line_buffering=True)


def forgiving_file(file: IO[bytes]) -> IO[bytes]:
    """A path such as /dev/stdout may lead to a pipe too."""
    if not stat.S_ISFIFO(os.fstat(file.fileno()).st_mode):
        return file
    with file:
        return io.BufferedWriter(_ForgivingPipe(os.dup(file.fileno()), "w"))


class _ForgivingPipe(io.FileIO):
    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if not _is_closed_pipe(error):
                raise
            reader_has_left.set()
            return len(data)
