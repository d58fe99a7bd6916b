"""What a page brings that the crawl has not seen."""

import re
from collections.abc import Hashable, Iterable
from enum import IntEnum
from itertools import pairwise
from urllib.parse import unquote_plus

from rensa import RMinHash

NEAR_DUPLICATE = 0.9
ENOUGH_LINES = 6  # a page with this many new lines needs no closer look

MONTHS = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"
    r"sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_WEEKDAYS = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
# Dates, times, timings and ids, which change while the page says the same.
_NOISE = re.compile(
    rf"\b(?:{MONTHS}|{_WEEKDAYS}|\d+(?:st|nd|rd|th)|\d+(?:[-/:.t]\d+)+z?|\d{{9,}}|"
    r"(?=[a-f]*\d)[0-9a-f-]{12,})\b|[\d〇一二三四五六七八九十]+\s*[年月日号號]|(?:星期|周|週)."
)
_WORD = re.compile(r"\w+")
_NUMBER = re.compile(r"\d+")
_CALENDAR = re.compile(
    rf"\b(?:cal|calendars?|agenda|year|month|week|day|date|(?:{MONTHS})\W+\d+)\b|"
    r"\b\d{4}[-/]\d\d?\b|\b(?:19|2\d)\d\d[01]\d(?:[0-3]\d)?\b|\d+\s*年\s*\d+\s*月|日[历曆]",
    re.IGNORECASE,
)


class Novelty(IntEnum):
    NOTHING = 0
    LITTLE = 1  # only numbers, or a near duplicate under the same title
    NEW = 2


class Recent:
    """A set that forgets its oldest half when it is full."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._new: set[Hashable] = set()
        self._old: set[Hashable] = set()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._new or key in self._old

    def add(self, keys: Iterable[Hashable]) -> set[Hashable]:
        """Returns those that were not there."""
        if len(self._new) > self._size // 2:
            self._old, self._new = self._new, set()
        fresh = set(keys) - self._new
        self._new |= fresh
        return fresh - self._old


class NoveltyMeter:
    """Compares pages line by line, so a listing that is sorted or filtered brings nothing."""

    def __init__(self) -> None:
        self._lines = Recent(100_000)
        self._meanings = Recent(100_000)
        self._sketches: dict[str, RMinHash] = {}  # of the last page with each title

    def measure(self, url: str, title: str, text: str) -> Novelty:
        lines = {hash(line): line for line in set(text.split("\n"))}
        fresh = self._lines.add(lines)
        if not fresh:
            return Novelty.NOTHING
        address = unquote_plus(url.split("/", 3)[3]).lower()
        # A page that repeats its query or its own path tells nothing by that.
        echo = set(_WORD.findall(address.partition("?")[2]))
        echo = {word for word in echo if not word.isdigit()}
        is_calendar = bool(_CALENDAR.search(address.replace("_", " ")) or _CALENDAR.search(title))
        dates = [int(n[:12]) for n in _NUMBER.findall(f"{address} {title}")] if is_calendar else []
        new_words = new_numbers = 0
        for key, line in lines.items():
            if key not in fresh:
                continue
            words = set(_WORD.findall(_NOISE.sub(" ", line[:2000].lower()))) - echo
            numbers = {word for word in words if word.isdecimal()}
            words -= numbers
            if is_calendar:
                numbers = {n for n in numbers if not _is_date_part(int(n), dates)}
            rest = line[2000:]
            meanings = hash((frozenset(words), rest)), hash((frozenset(words | numbers), rest, 0))
            unseen = self._meanings.add(meanings)
            new_words += meanings[0] in unseen
            new_numbers += meanings[1] in unseen
            if new_words >= ENOUGH_LINES:
                return Novelty.NEW
        if new_words:
            return Novelty.LITTLE if self._is_near_duplicate(title, text) else Novelty.NEW
        return Novelty.LITTLE if new_numbers else Novelty.NOTHING

    def _is_near_duplicate(self, title: str, text: str) -> bool:
        words = text[:100_000].split()
        sketch = RMinHash(128, 0)
        sketch.update([" ".join(pair) for pair in pairwise(words)])
        if len(self._sketches) > 1000:
            self._sketches.clear()
        key = _NUMBER.sub("", title)
        earlier, self._sketches[key] = self._sketches.get(key), sketch
        return earlier is not None and earlier.jaccard(sketch) >= NEAR_DUPLICATE


def _is_date_part(number: int, dates: list[int]) -> bool:
    """A day or week, or close to a number in the page's address, like next month's year."""
    return number <= 53 or any(abs(number - date) <= 12 for date in dates)
