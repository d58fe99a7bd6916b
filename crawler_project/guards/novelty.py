"""Measures what a page brings that its host has not shown before."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from crawler_project.guards.patterns import WORD, has_a_digit, words_of
from crawler_project.guards.seen import Seen
from crawler_project.language.memo import Memo
from crawler_project.page.content import Content
from crawler_project.page.noise import without_noise

PROSE = 250  # bytes of new words, or about two sentences: a page with these is read no further
FEW_DIGITS = 2  # as in "17 results"
NEARBY = 10  # a pager shows the numbers around its page's own
COUNTING = 0.8  # the share of steps of one, in numbers that only count
SHORT_LINE = 120  # bytes; a counter or a timing stands on one
LINE_READ = 2000  # bytes; the rest of a line is compared as it stands
STAMP_PATTERNS = 3  # of pages with prose, all of which show a line that is then a stamp
SHORTEST_STAMP = 6  # bytes, less its digits

_DIGITS = b"0123456789"
_QUOTED = b"\0"  # marks a line that only a page that quotes others has had
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"
    r"sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?"
_DATE_PART = re.compile(
    rf"\b(?:{_MONTH}|{_WEEKDAY}|\d\d?[./]\d\d?[./]\d{{4}}|(?<![\d.,])(?:19|20)\d\d(?![.,]\d))\b|"
    r"[\d〇一二三四五六七八九十]+\s*[年月日]|(?:星期|周|週)[一二三四五六日天]",
    re.ASCII,
)
_DAY = re.compile(r"(?<![\d.,:])\b(?:[0-4]?\d|5[0-3])(?:st|nd|rd|th)?\b(?![.,:]\d)", re.ASCII)


def _quiet(line: bytes) -> bytes:
    has_digits = line.translate(None, _DIGITS) != line
    return without_noise(line.decode(errors="ignore")).encode() if has_digits else line


_QUIET = Memo(_quiet, 20_000)


class Novelty(NamedTuple):
    is_novel: bool = False
    words: int = 0  # the bytes of its lines that have new words, up to about PROSE
    fingerprint: int = 0  # of all that it shows
    has_a_hint: bool = False  # a small number is new, which is too little to make it novel


@dataclass
class Stamps:
    """A clock or a counter is a line that all pages have once, each with other digits."""

    patterns: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # hashes, less the digits

    def learn(self, pattern: str, lines: list[bytes]) -> None:
        """Only pages with prose teach it, so that a site of readings cannot lose its readings."""
        if pattern in self.patterns or len(self.patterns) >= STAMP_PATTERNS:
            return
        bare = (line.translate(None, _DIGITS) for line in set(lines))
        counts = Counter(line for line in bare if len(line) >= SHORTEST_STAMP)
        found = {xxh3_64_intdigest(line) for line in counts.keys() - lines if counts[line] == 1}
        self.lines = list(found.intersection(self.lines) if self.patterns else found)
        self.patterns.append(pattern)

    def removed_from(self, lines: list[bytes]) -> list[bytes]:
        if len(self.patterns) < STAMP_PATTERNS or not self.lines:
            return lines
        keys = list(map(xxh3_64_intdigest, b"\n".join(lines).translate(None, _DIGITS).split(b"\n")))
        # Where a page has several of them, the others are its own.
        stamps = {key for key in self.lines if keys.count(key) == 1}
        return [line for line, key in zip(lines, keys, strict=False) if key not in stamps]


def measure(url: str, content: Content, seen: Seen, stamps: Stamps) -> Novelty:
    """A page is novel if it has a new word, new figures or a new picture. It then is seen."""
    is_a_copy = not seen.add(content.sha256.encode())
    if not content.is_read:
        return Novelty(not is_a_copy, 0 if is_a_copy else PROSE, int(content.sha256[:16], 16))
    lines = stamps.removed_from([_QUIET[n] if len(n) < SHORT_LINE else n for n in content.lines])
    fingerprint = xxh3_64_intdigest(b"\n".join([*lines, *content.embeds]))
    words, digits = _new_in(lines, _Echo(url), seen, are_quoted=content.quotes_others)
    # Small numbers are all soon seen, but not their sequence.
    series = [" ".join(row).encode() for row in map(_figures_in, content.tables) if len(row) > 1]
    has_more = bool(seen.add_all([*content.embeds, *series]))
    is_novel = words > 0 or digits > FEW_DIGITS or has_more
    return Novelty(is_novel and not is_a_copy, words, fingerprint, digits > 0)


class _Echo:
    """A page tells nothing by repeating its own address, or the date that it is about."""

    def __init__(self, url: str) -> None:
        self._words = words_of(url)
        self._unspaced = [word for word in self._words if not word.isascii()]
        self._numbers = [int(word) for word in self._words if _is_a_count(word)]

    def words_besides(self, line: str) -> list[str]:
        line, dates = _DATE_PART.subn(" ", line.lower())
        if dates:
            line = _DAY.sub(" ", line)
        for word in self._unspaced:
            line = line.replace(word, " ")
        return [word for word in WORD.findall(line) if not self._has(word)]

    def _has(self, word: str) -> bool:
        if _is_a_count(word):
            return any(abs(int(word) - number) <= NEARBY for number in self._numbers)
        return word in self._words


def _is_a_count(word: str) -> bool:
    return word.isascii() and word.isdigit() and len(word) < 20


def _new_in(lines: list[bytes], echo: _Echo, seen: Seen, *, are_quoted: bool) -> tuple[int, int]:
    """This counts the bytes of the lines with new words, and the digits of new figures."""
    words = digits = 0
    for line in _add(lines, seen, are_quoted=are_quoted):
        found = echo.words_besides(line[:LINE_READ].decode(errors="ignore"))
        figures = " ".join(_figures_in(list(filter(has_a_digit, found)))).encode()
        # Their order does not count, so a list that is only sorted anew brings nothing.
        wording = " ".join(sorted(word for word in found if not has_a_digit(word))).encode()
        wording += line[LINE_READ:]
        forms = [b"\1" + wording, b"\2" + wording + figures]
        new = _add(forms, seen, are_quoted=are_quoted)
        if wording and forms[0] in new:
            words += len(wording)
        elif forms[1] in new:
            digits += len(figures)
        if words >= PROSE:
            break
    return words, digits


def _add(texts: list[bytes], seen: Seen, *, are_quoted: bool) -> list[bytes]:
    """What a list of excerpts has shown is still new on the page that it is from."""
    if not are_quoted:
        return seen.add_all(texts)
    quoted = [_QUOTED + text for text in texts if text not in seen]
    return [text.removeprefix(_QUOTED) for text in seen.add_all(quoted)]


def _figures_in(numbers: list[str]) -> list[str]:
    """Numbers that mostly count up, as a month's days do, are no figures."""
    steps = sum(
        _is_a_count(number) and _is_a_count(following) and int(following) == int(number) + 1
        for number, following in pairwise(numbers)
    )
    return [] if steps and steps >= COUNTING * (sum(map(_is_a_count, numbers)) - 1) else numbers
