"""Printing, with crawled text made harmless, and the words for commands and sizes."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path
from typing import TextIO

from crawler_project.errors import command_line
from crawler_project.page.plain_text import json_line, terminal_text


def say(text: str, file: TextIO | None = None) -> None:
    file = file or sys.stdout
    print(encodable(terminal_text(text), file), file=file, flush=True)


def print_json(value: object) -> None:
    """One line, in UTF-8 whatever the terminal's charset."""
    sys.stdout.buffer.write(json_line(value))


def shows_styles() -> bool:
    """The older console of Windows would print their codes."""
    is_able = sys.stdout.isatty() and (sys.platform != "win32" or "WT_SESSION" in os.environ)
    return is_able and not os.environ.get("NO_COLOR")


def encodable(text: str, file: TextIO) -> str:
    """Windows gives a redirected stream a narrow charset, such as cp1252."""
    encoding = getattr(file, "encoding", None) or "utf-8"
    return text.encode(encoding, "replace").decode(encoding)


def command(*words: object) -> str:
    """A command line that the user can paste, with the program as they can reach it."""
    program = Path(sys.argv[0])
    if program.stem not in ("scrapy", "dowser") or not program.exists():  # as from Python
        program = Path(sysconfig.get_path("scripts"), "dowser")
    found = shutil.which(program.name)
    if found and Path(found).parent == program.parent:
        program = Path(program.name)
    elif program.is_relative_to(Path.cwd()):
        program = program.relative_to(Path.cwd())
    safe = (
        f"./{word}" if isinstance(word, Path) and str(word)[0] in "-~" else word for word in words
    )
    return command_line([str(program), *map(str, safe)])


def size(count: float) -> str:
    for unit in "B", "kB", "MB", "GB":
        if count < 1000 or unit == "GB":
            break
        count /= 1000
    return f"{count:.0f} B" if unit == "B" else f"{count:.1f} {unit}"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def duration(seconds: float) -> str:
    unit, length = next(
        pair
        for pair in (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 0))
        if seconds >= 2 * pair[1]
    )
    return plural(round(seconds / (length or 1)), unit)
