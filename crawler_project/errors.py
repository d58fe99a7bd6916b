"""Errors that a person can act on. Commands print them without a traceback."""

import errno
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

INTERRUPTED_STATUS = 130


def command_line(words: list[str]) -> str:
    """It is quoted for the user's shell, and Windows knows no single quotes."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


class DowserError(Exception):
    """The job could not be done."""

    exit_status = 1


class UsageError(DowserError):
    """An argument or a setting is wrong."""

    exit_status = 2


def install_command(extra: str) -> str:
    checkout = Path(__file__).parents[1]
    # pip takes the name to mean the copy that is installed, and adds what the extra needs.
    package = (
        ["-e", f"{checkout}[{extra}]"]
        if (checkout / "pyproject.toml").exists()
        else [f"dowser-crawler[{extra}]"]
    )
    return command_line([sys.executable, "-m", "pip", "install", *package])


class MissingExtraError(UsageError):
    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(f"{feature} needs the '{extra}' extra. Run: {install_command(extra)}")


class LoginError(DowserError):
    def __init__(self, *, expired: bool) -> None:
        expiry = "The site now asks for a login: the session has expired, or none was given."
        super().__init__(
            f"{expiry if expired else 'The seeds lead only to a login form.'} Log in with a "
            "browser, export its cookies as cookies.txt, and run the same command with "
            "-a cookies_file=cookies.txt. If it takes a password, add -a http_user=… and "
            "-a http_pass=… instead. Nothing is lost, and the URLs stay queued."
        )


class FolderInUseError(DowserError):
    """Another process has a crawl's folder locked."""


class StoreLostError(DowserError):
    """The connection broke, or this worker's hosts went to others. Its leases are void."""


@contextmanager
def disk_errors(path: object) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has had enough
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise DowserError(
                f"The disk is full ({error.strerror}), so {path} could not be written. "
                "Make room and run the same command again; nothing is lost."
            ) from None
        raise DowserError(f"Cannot write {path}: {error.strerror or error}.") from None


class UserCode:
    """Inside `with` this, an exception stops the job with the traceback of the code that raised."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, frames: Any) -> None:
        if isinstance(error, Exception) and not isinstance(error, DowserError):
            from traceback import format_exception

            *lines, cause = format_exception(type(error), error, frames.tb_next)
            raise DowserError(
                f"{self._name} raised an exception.\n{''.join(lines)}{cause}"
                f"{self._name} must be mended. Then run the same command again; nothing is lost."
            ) from error
