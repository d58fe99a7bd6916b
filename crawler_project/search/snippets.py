"""Picks the passage that shows why a page matched, in the page's own characters."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from crawler_project.content import words

LENGTH, CJK_LENGTH = 240, 130  # characters
MAX_MARKS = 60  # looked at for each term
FIRST_LOOK = 30_000  # characters; the rest is searched only if these lack half the terms

Span = tuple[int, int]


class Marked(NamedTuple):
    text: str
    marks: list[Span]

    def parts(self) -> Iterator[tuple[str, bool]]:
        """The text in pieces, each with whether it is highlighted."""
        position = 0
        for start, end in self.marks:
            yield self.text[position:start], False
            yield self.text[start:end], True
            position = end
        yield self.text[position:], False


def marked(text: str, terms: set[str]) -> Marked:
    return Marked(text, _merged([(start, end) for start, end, _ in _find(text, terms)]))


def snippet(text: str, terms: set[str]) -> Marked:
    found = _find(text[:FIRST_LOOK], terms)
    if len(text) > FIRST_LOOK and 2 * len({term for _, _, term in found}) <= len(terms):
        found = _find(text, terms)
    probe = text[found[0][0] if found else 0 :][:LENGTH]
    length = CJK_LENGTH if len(probe.encode(errors="replace")) > 2 * len(probe) else LENGTH
    anchor = _best_place(text, found, length)
    start = _passage_start(text, anchor, length // 4)
    end = min(len(text), start + length)
    if end < len(text) and (space := text.rfind(" ", end - 20, end)) > anchor:
        end = space
    before, after = "… " * (start > 0 and text[start - 1] != "\n"), " …" * (end < len(text))
    shift = len(before) - start
    marks = [(s + shift, min(e, end) + shift) for s, e, _ in found if start <= s < end]
    return Marked(before + text[start:end].replace("\n", " ") + after, _merged(marks))


def _find(text: str, terms: set[str]) -> list[tuple[int, int, str]]:
    folded, found = words.fold(text), []
    for term in terms:
        if words.is_cjk(term):
            spans: Iterator[Span] = (m.span() for m in re.finditer(re.escape(term), folded))
        else:
            spans = _word_spans(text, folded, term)
        found += [(start, end, term) for start, end in islice(spans, MAX_MARKS)]
    return sorted(found)


def _word_spans(text: str, folded: str, stem: str) -> Iterator[Span]:
    """A stem is the start of its words, but for its last letter: happi, happy."""
    start_of_word = stem[:-1] if len(stem) > 3 else stem
    for match in islice(re.finditer(re.escape(start_of_word), folded), 10 * MAX_MARKS):
        start = match.start()
        before = folded[start - 1] if start else " "
        inside = before.isalnum() and not words.is_cjk(before)
        word = words.WORD.match(folded, start)
        if word is None or (inside and not text[start].isupper()):
            continue
        for candidate in word[0], *words.camel_parts(text[start : word.end()])[:1]:
            if words.stem(candidate) == stem:
                yield start, start + len(candidate)
                break


def _best_place(text: str, found: list[tuple[int, int, str]], length: int) -> int:
    """Where the most different terms lie close together, in running text if there is a choice."""
    best, best_value, last = 0, 0.0, 0
    window: Counter[str] = Counter()
    for start, _, term in found:
        while last < len(found) and found[last][0] < start + 0.7 * length:
            window[found[last][2]] += 1
            last += 1
        breaks = text.count("\n", start, start + length // 2)
        value = len(window) + 0.5 / (1 + breaks) + 0.4 / (1 + start / 1000)
        if value > best_value:
            best, best_value = start, value
        window[term] -= 1
        if not window[term]:
            del window[term]
    return best


def _passage_start(text: str, anchor: int, reach: int) -> int:
    earliest = max(0, anchor - reach)
    lead = text[earliest:anchor]
    if ends := list(re.finditer(r"\n|[.!?] |[。！？]", lead)):
        return earliest + ends[-1].end()
    return earliest + (lead.find(" ") + 1 if earliest else 0)


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
