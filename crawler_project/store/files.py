"""Writes a file so that it appears whole or not at all, on every system."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

# Windows cannot replace a file that is open, and a reader or a virus scanner soon lets go.
REPLACE_PATIENCE = 5.0 if sys.platform == "win32" else 0.0


@contextmanager
def replacing(target: Path | str, scratch: Path | str) -> Iterator[IO[bytes]]:
    """What is written goes to `scratch`, which then takes the place of `target`."""
    try:
        with _created(scratch) as file:
            yield file
        replace(scratch, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(scratch)  # on a full disk, the room is needed
        raise


def _created(path: Path | str) -> IO[bytes]:
    """An existing file is never written through, since it may be a link to another."""
    try:
        return open(path, "xb", buffering=1 << 16)
    except FileExistsError:
        os.unlink(path)
        return open(path, "xb", buffering=1 << 16)


def replace(source: Path | str, target: Path | str) -> None:
    deadline = time.monotonic() + REPLACE_PATIENCE
    while True:
        try:
            os.replace(source, target)
            return
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.05)


def without_length_limit(path: Path) -> Path:
    """Windows takes a path of over 260 characters only in its extended form."""
    if sys.platform != "win32":
        return path
    return Path(extended_form(str(path.resolve())))


def extended_form(absolute: str) -> str:
    if absolute.startswith("\\\\?\\"):
        return absolute
    if absolute.startswith("\\\\"):
        return "\\\\?\\UNC" + absolute[1:]
    return "\\\\?\\" + absolute
