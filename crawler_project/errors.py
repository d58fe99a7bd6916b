"""Errors that a person can act on. Commands print them without a traceback."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

INTERRUPTED_STATUS = 130


class DowserError(Exception):
    """The job could not be done."""

    exit_status = 1


class UsageError(DowserError):
    """An argument or a setting is wrong."""

    exit_status = 2


class MissingExtraError(UsageError):
    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f"{feature} needs the '{extra}' extra. "
            f'In Dowser\'s checkout, run: pip install ".[{extra}]"'
        )


class StoreLostError(DowserError):
    """The connection broke, or this worker's hosts went to others. Its leases are void."""


@contextmanager
def disk_errors(path: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise DowserError(
                f"The disk is full ({error.strerror}), so {path} could not be written. "
                "Make room and run the same command again; nothing is lost."
            ) from None
        raise DowserError(f"Cannot write {path}: {error.strerror or error}.") from None
