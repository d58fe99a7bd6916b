"""Reads a spider's `-a` arguments. A wrong one is refused by name."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from crawler_project.config.parameters import as_text
from crawler_project.errors import UsageError

YES, NO = ("true", "yes", "y", "on", "1"), ("false", "no", "n", "off", "0")
_UNLIMITED = ("none", "unlimited")
_WHOLE_NUMBER = re.compile(r"\+?(\d{1,15}|\d{1,3}(?:[,_'\s]\d{3}){1,4})(?:\.0{1,2})?")


def suggestion(word: str, known: Collection[str]) -> str:
    close = get_close_matches(word.lower(), known, n=1)
    return f" Did you mean {close[0]}?" if close else ""


class Arguments:
    def __init__(self, given: Mapping[str, Any], known: Collection[str], spider: str) -> None:
        for name in given:
            if name not in known and not name.startswith("_"):  # scrapyd adds _job
                raise UsageError(
                    f"{spider} has no argument named {name!r}.{suggestion(name, known)} "
                    f"It takes: {', '.join(known)}."
                )
        self._given = given

    def text(self, name: str) -> str | None:
        value = self._given.get(name)
        if value is None:
            return None
        text = as_text(name, value)
        if not text.strip():
            raise UsageError(f"{name} is empty. Give it a value, or leave it out.")
        if re.search(r"[\0\ud800-\udfff]", text):
            raise UsageError(f"{name} is not valid text. Is the terminal set to UTF-8?")
        return text

    def choice(self, name: str, options: Collection[str], default: str | None) -> str | None:
        if (text := self.text(name)) is None:
            return default
        if (word := text.strip().lower()) not in options:
            raise UsageError(
                f"{name}={text!r} is not one of: {', '.join(options)}.{suggestion(word, options)}"
            )
        return word

    def flag(self, name: str) -> bool:
        word = (self.text(name) or "false").strip().lower()
        if word not in YES + NO:
            raise UsageError(f"{name}={word!r} is neither true nor false.")
        return word in YES

    def share(self, name: str, default: float) -> float:
        if (text := self.text(name)) is None:
            return default
        with suppress(ValueError):
            if 0 <= (number := float(text.replace(",", "."))) <= 1:
                return number
        raise UsageError(f"{name}={text!r} is not a number from 0 to 1.")

    def limit(self, name: str, default: int | None, *, least: int) -> int | None:
        if (text := self.text(name)) is None:
            return default
        if text.strip().lower() in _UNLIMITED:
            return None
        match = _WHOLE_NUMBER.fullmatch(text.strip())
        number = int(re.sub(r"\D", "", match[1])) if match else -1
        if number < least:
            raise UsageError(f"{name}={text!r} is not a whole number from {least} up, or none.")
        return number


def read_named_file(argument: str, path: Path, most: int) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(most + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {argument} {path}: {error.strerror}.") from None
    if len(data) > most:
        raise UsageError(f"{argument} {path} is larger than {most >> 20} MB.")
    return data
