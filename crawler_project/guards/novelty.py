"""What a page brings that the crawl has not seen."""

import re
import zlib
from collections.abc import Collection, Hashable, Iterable
from enum import IntEnum
from itertools import filterfalse, pairwise
from urllib.parse import unquote_plus

from rensa import RMinHash

NEAR_DUPLICATE = 0.9
MAX_LINES = 30_000
LINE_READ = 1000  # characters; the rest of a line is compared as it stands
LONG_PARAGRAPH, ENOUGH_PARAGRAPHS = 60, 2
ENOUGH_LINES = 6  # a page with this many new lines needs no closer look
PHRASES_READ, PHRASE_BITS = 40_000, 1 << 26  # characters of a page, and room for all pages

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
_MESSAGES = re.compile(r"[\u3400-\u9fff]|(?<!\d)[^\W\d_\u3400-\u9fff]{2,}+(?!\d)")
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

    def glance(self, digest: str, paragraphs: Iterable[str]) -> Novelty | None:
        """Settles the two common cases cheaply: an exact copy, and a page of new prose."""
        if not self._lines.add([digest[:20]]):
            return Novelty.NOTHING
        new = 0
        for text in paragraphs:
            if len(text) > LONG_PARAGRAPH and self._lines.add([hash(text) + 1]):
                words = _WORD.findall(_NOISE.sub(" ", text[: 2 * LONG_PARAGRAPH].lower()))
                new += bool(self._meanings.add([hash(tuple(filter(str.isalpha, words[:-1])))]))
                if new == ENOUGH_PARAGRAPHS:
                    return Novelty.NEW
        return None

    def measure(self, url: str, title: str, text: str) -> Novelty:
        lines = text.split("\n", MAX_LINES)
        fresh = self._lines.add(map(hash, lines))
        address = unquote_plus(url.split("/", 3)[3]).lower()
        # A page that repeats its own query tells nothing by that.
        echo = {word for word in _WORD.findall(address.partition("?")[2]) if not word.isdigit()}
        new_words, numbered = 0, []
        for line in lines if fresh else ():
            if hash(line) not in fresh:
                continue
            fresh.remove(hash(line))
            words = set(_WORD.findall(_NOISE.sub(" ", line[:LINE_READ].lower()))) - echo
            numbers = {int(word[:18]) for word in words if word.isdecimal()}
            meaning = hash((frozenset(filterfalse(str.isdecimal, words)), line[LINE_READ:]))
            new_words += bool(self._meanings.add([meaning]))
            if new_words >= ENOUGH_LINES:
                return Novelty.NEW
            numbered.append((line[:100], meaning, numbers))
        if new_words:
            return Novelty.LITTLE if self._is_near_duplicate(title, text) else Novelty.NEW
        dates = _dates(address, [line for line, _, _ in numbered[:50]])
        figures = (
            hash((meaning, frozenset(kept)))
            for _, meaning, numbers in numbered
            if (kept := {n for n in numbers if not (dates and _is_date_part(n, dates))})
        )
        return Novelty.LITTLE if self._meanings.add(figures) else Novelty.NOTHING

    def _is_near_duplicate(self, title: str, text: str) -> bool:
        words = text[:100_000].split()
        sketch = RMinHash(128, 0)
        sketch.update([" ".join(pair) for pair in pairwise(words)])
        if len(self._sketches) > 1000:
            self._sketches.clear()
        key = _NUMBER.sub("", title)
        earlier, self._sketches[key] = self._sketches.get(key), sketch
        return earlier is not None and earlier.jaccard(sketch) >= NEAR_DUPLICATE


def _dates(address: str, lines: list[str]) -> set[int]:
    """The numbers that say which page of a calendar this is. None, if it is no calendar."""
    texts = [text for text in [address.replace("_", " "), *lines] if _CALENDAR.search(text)]
    numbers = _NUMBER.findall(" ".join([address, *texts])) if texts else []
    return {int(number[:18]) for number in numbers[:50]}


def _is_date_part(number: int, dates: set[int]) -> bool:
    """A day or a week, or close to one of the page's own dates, as a nearby year is."""
    return number <= 53 or any(abs(number - date) <= (150 if date > 1000 else 12) for date in dates)


class Phrases:
    """Runs of four words that the crawl has seen, so that markup and line breaks hide no copy."""

    def __init__(self) -> None:
        self._bits, self._count = bytearray(), 0  # a site of plain files never needs the room

    def add(self, keys: Collection[int]) -> list[int]:
        """Returns those that were not there."""
        if keys and (not self._bits or self._count > PHRASE_BITS // 10):
            self._bits, self._count = bytearray(PHRASE_BITS // 8), 0
        bits, new = self._bits, []
        for key in keys:
            if not bits[key >> 3] & (bit := 1 << (key & 7)):
                bits[key >> 3] |= bit
                new.append(key)
        self._count += len(new)
        return new


def phrases_in(text: str) -> set[int]:
    """One in four, and the same ones in any text."""
    words: list[str] = []
    for piece in text[:PHRASES_READ].lower().split():
        if piece.isascii() and piece.isalpha() and len(piece) > 1:
            words.append(piece)  # what the pattern would find, in half the time
        else:
            words += _MESSAGES.findall(piece)
    runs = map(" ".join, zip(words, words[1:], words[2:], words[3:], strict=False))
    return {key >> 6 for key in map(zlib.crc32, map(str.encode, runs)) if not key & 3}
