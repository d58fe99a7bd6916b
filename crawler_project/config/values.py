"""Reads an argument's value from the text that was typed. A wrong one is refused by name."""

import os
import re
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from crawler_project.errors import UsageError
from crawler_project.urls.address import is_store_url

YES = ("true", "yes", "y", "on", "1")
NO = ("false", "no", "n", "off", "0")
UNLIMITED = sys.maxsize
_WHOLE_NUMBER = re.compile(r"\+?(\d{1,15}|\d{1,3}(?:[,_'\s]\d{3}){1,4})(?:\.0{1,2})?")


def suggestion(word: str, known: Collection[str]) -> str:
    close = get_close_matches(word.lower(), known, n=1)
    return f" Did you mean {close[0]}?" if close else ""


def anything(name: str, typed: str) -> str:
    return typed


def text(name: str, typed: str) -> str:
    if not typed.strip():
        raise UsageError(f"{name} is empty. Give it a value, or leave it out.")
    if re.search(r"[\0\ud800-\udfff]", typed):
        raise UsageError(f"{name} is not valid text. Is the terminal set to UTF-8?")
    return typed


def path(name: str, typed: str) -> Path:
    return Path(os.path.expanduser(text(name, typed)))


def store_url(name: str, typed: str) -> str:
    if not is_store_url(text(name, typed)):
        raise UsageError(f"{name} must be a URL such as postgresql://user@host/database.")
    return typed


def statuses(name: str, typed: str) -> list[int]:
    words = re.findall(r"[^\s,，、]+", text(name, typed))
    if not words or not all(re.fullmatch("[1-9][0-9]{2}", word) for word in words):
        raise UsageError(f"{name} takes HTTP statuses, such as 403,429.")
    return sorted(set(map(int, words)))


def switch(name: str, typed: str) -> bool:
    word = text(name, typed).strip().lower()
    if word not in YES + NO:
        raise UsageError(f"{name}={word!r} is neither true nor false.")
    return word in YES


def share(name: str, typed: str) -> float:
    with suppress(ValueError):
        number = float(text(name, typed).replace(",", "."))
        if 0 <= number <= 1:
            return number
    raise UsageError(f"{name}={typed!r} is not a number from 0 to 1.")


def one_of(options: Collection[str]) -> Callable[[str, str], str]:
    def choice(name: str, typed: str) -> str:
        word = text(name, typed).strip().lower()
        if word not in options:
            raise UsageError(
                f"{name}={typed!r} is not one of: {', '.join(options)}.{suggestion(word, options)}"
            )
        return word

    return choice


def limit_from(least: int) -> Callable[[str, str], int]:
    def limit(name: str, typed: str) -> int:
        word = text(name, typed).strip().lower()
        if word in ("none", "unlimited"):
            return UNLIMITED
        match = _WHOLE_NUMBER.fullmatch(word)
        number = int(re.sub(r"\D", "", match[1])) if match else -1
        if number < least:
            raise UsageError(f"{name}={typed!r} is not a whole number from {least} up, or none.")
        return number

    return limit


def read_named_file(argument: str, file: Path, most: int) -> bytes:
    try:
        with file.open("rb") as stream:
            data = stream.read(most + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {argument} {file}: {error.strerror}.") from None
    if len(data) > most:
        raise UsageError(f"{argument} {file} is larger than {most >> 20} MB.")
    return data


class SavedText(NamedTuple):
    text: str
    charset: str


def as_saved(data: bytes) -> SavedText:
    import chardet

    charset = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    return SavedText(data.decode(charset or "utf-8", "replace"), charset or "utf-8")
