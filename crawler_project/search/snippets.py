"""Picks the passage that shows why a page matched, in the page's own characters."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crawler_project.language import words
from crawler_project.language.memo import Memo
from crawler_project.search.analysis import (
    HYPHENATED,
    SYMBOL,
    pairs_of,
    symbol_term,
    without_hyphens,
)

LENGTH, CJK_LENGTH, LONG_WORD = 240, 130, 20  # characters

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


def snippet(text: str, terms: set[str], phrases: Iterable[str] = ()) -> Marked:
    found = _find(text, terms)
    quoted = next(filter(None, (_find_phrase(text, phrase) for phrase in phrases)), None)
    if quoted:
        found = sorted([*found, (*quoted, "")])
    start, end = _window(text, found, quoted)
    before = "… " if start > 0 and text[start - 1] != "\n" else ""
    after = " …" if end < len(text) else ""
    shift = len(before) - start
    marks = [(s + shift, min(e, end) + shift) for s, e, _ in found if start <= s < end]
    return Marked(before + text[start:end].replace("\n", " ") + after, _merged(marks))


def _window(text: str, found: list[tuple[int, int, str]], quoted: Span | None) -> Span:
    probe = text[found[0][0] if found else 0 :][:LENGTH]
    length = CJK_LENGTH if len(probe.encode(errors="replace")) > 2 * len(probe) else LENGTH
    anchor = quoted[0] if quoted else _best_place(text, found, length)
    start = _passage_start(text, anchor, length // 4)
    end = min(len(text), max(start + length, quoted[1] + LONG_WORD if quoted else 0))
    space = text.rfind(" ", end - LONG_WORD, end)
    return start, space if end < len(text) and space > anchor else end


def _stems(word: str) -> list[tuple[int, int, str]]:
    """Of the word, and then of its parts in camel case, each with its place in the word."""
    found, start = [(0, len(word), words.stem(word))], 0
    for part in words.camel_parts(word):
        start = word.index(part, start)
        found.append((start, start := start + len(part), words.stem(part)))
    return found


def _all_stems(word: str) -> list[str]:
    return [] if words.is_cjk(word) else [stem for _, _, stem in _stems(word)]


_STEMS, _ALL_STEMS = Memo(_stems, 60_000), Memo(_all_stems, 60_000)


def _find(text: str, terms: set[str]) -> list[tuple[int, int, str]]:
    found, chinese = [], [term for term in terms if words.is_cjk(term)]
    for match in words.matches(text):
        at, word = match.start(), match[0]
        if not terms.isdisjoint(_ALL_STEMS[word]):
            found += [(at + s, at + e, stem) for s, e, stem in _STEMS[word] if stem in terms]
        elif chinese and words.is_cjk(word):
            found += [(at + s, at + s + len(t), t) for s, t in _in_run(words.fold(word), chinese)]
    return sorted([*found, *_find_punctuated(text, terms)])


def _find_punctuated(text: str, terms: set[str]) -> Iterator[tuple[int, int, str]]:
    """These are symbols and hyphenated names, which are no plain words."""
    symbols = () if all(map(str.isalpha, terms)) else SYMBOL.finditer(text)
    names = HYPHENATED.finditer(text) if "-" in text else ()
    for matches, term_of in (symbols, symbol_term), (names, without_hyphens):
        for match in matches:
            if term_of(match[0]) in terms:
                yield *match.span(), term_of(match[0])


def _in_run(run: str, terms: list[str]) -> list[tuple[int, str]]:
    """A pair of characters that straddles two words is not the word that was asked for."""
    found = [(match.start(), term) for term in terms for match in re.finditer(term, run)]
    pairs = pairs_of(run, words.segment(run)) if found else []
    return [(start, term) for start, term in found if len(term) != 2 or pairs[start] == term]


def _units(text: str) -> list[tuple[int, int, str]]:
    """Its stems and CJK characters, as a phrase is matched."""
    found = []
    for match in words.matches(text):
        at, word = match.start(), match[0]
        if words.is_cjk(word):
            found += [(at + i, at + i + 1, c) for i, c in enumerate(words.fold(word))]
        else:
            found.append((at, at + len(word), _STEMS[word][0][2]))
    return found


def _find_phrase(text: str, phrase: str) -> Span | None:
    units, wanted = _units(text), [unit[2] for unit in _units(phrase)]
    terms = [unit[2] for unit in units]
    starts = (i for i in range(len(terms)) if wanted and terms[i : i + len(wanted)] == wanted)
    return next(((units[i][0], units[i + len(wanted) - 1][1]) for i in starts), None)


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
