"""Runs a crawl for a Python program, in a process of its own, since a reactor runs only once."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import IO

from crawler_project.errors import INTERRUPTED_STATUS, DowserError, UsageError
from crawler_project.terminal.printing import encodable

_MARK = "\0dowser "  # starts a line that is for the program, and not for its user
_PROGRESS = re.compile(r"[\d,/]+ pages, ")
_CHILD = (
    f"from {__name__} import listen_to_caller; listen_to_caller();"
    "from crawler_project.commands.main import main; main()"
)
_has_caller = threading.Event()


def run_command(words: list[str]) -> str:
    """Shows what it prints, and returns the crawl's folder."""
    path = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", _CHILD],  # or an email.py in this folder would be imported
        stdin=subprocess.PIPE,  # for the words, which may hold a password
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"PYTHONPATH": path, "PYTHONIOENCODING": "utf-8"},
        encoding="utf-8",
        errors="replace",
        # Ctrl-C must reach it only through this process, since a second would end it abruptly.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )
    assert process.stdin and process.stdout
    with process:
        print(json.dumps(words), file=process.stdin, flush=True)
        try:
            told = _relay(process.stdout)
        except KeyboardInterrupt:
            process.stdin.close()
            _relay(process.stdout)
            raise
        process.wait()
    if process.returncode == INTERRUPTED_STATUS:
        raise DowserError("The crawl was interrupted. The same call goes on with it.")
    if process.returncode or "out" not in told:
        error = UsageError if process.returncode == UsageError.exit_status else DowserError
        raise error(told.get("error") or f"The crawl did not finish: {told['last']}")
    return told["out"]


def is_watched() -> bool:
    return bool(sys.stdout and sys.stdout.isatty()) or "ipykernel" in sys.modules


def _relay(output: IO[str]) -> dict[str, str]:
    """In a terminal or a notebook, a line of progress replaces the one before."""
    told, width = {"last": ""}, 0
    for line in map(str.rstrip, output):
        if line.startswith(_MARK):
            told |= json.loads(line.removeprefix(_MARK))
            continue
        stays = not (is_watched() and _PROGRESS.match(line))
        print(encodable(line, sys.stdout).ljust(width), end="\n" if stays else "\r", flush=True)
        told["last"], width = line, 0 if stays else len(line)
    return told


def listen_to_caller() -> None:
    def stop_when_it_hangs_up() -> None:
        with suppress(OSError):
            os.read(from_caller, 1)
        signal.raise_signal(signal.SIGINT)

    sys.argv = ["dowser", *json.loads(sys.stdin.readline())]
    # On Windows, a read that waits on standard input blocks the loading of any library.
    from_caller = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _has_caller.set()
    threading.Thread(target=stop_when_it_hangs_up, daemon=True).start()


def tell_caller(**facts: str) -> bool:
    """This says whether there is one."""
    if _has_caller.is_set():
        print(_MARK + json.dumps(facts), flush=True)
    return _has_caller.is_set()
