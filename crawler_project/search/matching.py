"""Builds the tantivy query for what was typed: which pages match, and their BM25 score."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import tantivy
from tantivy import Occur
from tantivy import Query as Q

from crawler_project.content import words
from crawler_project.search import spelling
from crawler_project.search.analysis import COMPOUND, analyse, joined_pairs, name_key
from crawler_project.search.query import Query
from crawler_project.search.schema import SCHEMA, Standing

ALL_WORDS = 10_000.0  # added for a page that has every word, which no BM25 score reaches
MAX_REPAIRS = 5
WEIGHTS = {"title": 0.35, "headings": 0.1, "anchors": 0.3}  # beside the text's 1
NAME = 1.0  # the query is the page's name
NEIGHBOURS = 0.15  # two words of the query stand side by side
CAMEL_PART = 0.4  # "map" in HashMap
CHARACTER = 0.8  # one character of a Chinese word
REGIONAL = 1.2  # the other region's word for the same thing
BESIDE_CHINESE = 2.5  # a Chinese word scores as a word, as bigrams and as characters

# Pages seldom ask questions, so these would count as rare and telling.
_QUESTION = re.compile("为?[什甚]么|怎么样?|怎样|如何|为何|哪[里个些一]?|多少|请问")


@dataclass(frozen=True)
class Repair:
    """A word that matched nothing, and what was tried in its place."""

    word: str
    kind: str  # "prefix", "typo" or "missing"
    tried: tuple[str, ...] = ()

    @property
    def note(self) -> str:
        instead = "words that start with it:" if self.kind == "prefix" else "results for"
        ending = f" Showing {instead} {', '.join(self.tried)}." if self.tried else ""
        return f'Nothing matches "{self.word}".{ending}'


def _term(field: str, text: str | int) -> Q:
    return Q.term_query(SCHEMA, field, text, "freq")


def _any(queries: Iterable[Q]) -> Q:
    return Q.boolean_query([(Occur.Should, query) for query in queries])


def _all(queries: Iterable[Q]) -> Q:
    return Q.boolean_query([(Occur.Must, query) for query in queries])


def _phrase(terms: list[str]) -> Q:
    return (
        Q.phrase_query(SCHEMA, "body", list(terms)) if len(terms) > 1 else _term("body", terms[0])
    )


def _has(term: str) -> Q:
    return _any(_term(field, term) for field in ("body", "extras", "title", "anchors", "headings"))


def _at(site: str) -> Q:
    if "/" not in site:
        return _term("sites", site)
    return Q.regex_query(
        SCHEMA, "address", "".join(f"\\x{{{ord(c):x}}}" for c in site[:300]) + ".*"
    )


class Matcher:
    def __init__(self, searcher: tantivy.Searcher, query: Query) -> None:
        self._searcher, self._query = searcher, query
        self.repairs: list[Repair] = []
        self.highlights: set[str] = set()  # stems, and folded CJK words
        self._words: list[Q] = []  # for each word of the query, the pages that have it
        self._clues: list[Q] = []  # any one of these makes a page a hit
        self._scores: list[Q] = []
        for text in query.phrases:
            self._add_text(text, repair=False)
        self._add_text(" ".join(query.plain), repair=True)

    def build(self) -> Q:
        query = self._query
        required = [_phrase(analyse(text).sequence.split()) for text in query.phrases]
        if query.plain and not query.phrases:
            required.append(_any(self._clues))
        if query.sites:
            required.append(_any(map(_at, query.sites)))
        barred = [_phrase(analyse(text).sequence.split()) for text in query.excluded]
        barred += map(_at, query.excluded_sites)
        if not query.sites and not query.excluded_sites:
            barred.append(_term("standing", int(Standing.FIRST_ON_HOST)))
        name = _term("names", name_key(" ".join(query.phrases + query.plain)))
        wanted = [*self._scores, Q.boost_query(name, NAME)]
        wanted.append(Q.const_score_query(_all(self._words or [Q.all_query()]), ALL_WORDS))
        return Q.boolean_query(
            [(Occur.Must, Q.const_score_query(_all(required or [Q.all_query()]), 0.0))]
            + [(Occur.MustNot, part) for part in barred]
            + [(Occur.Should, part) for part in wanted]
        )

    def _add_text(self, text: str, *, repair: bool) -> None:
        found = words.split(text)
        telling = [word for word in found if words.fold(word) not in words.STOP_WORDS] or found
        folded = list(dict.fromkeys(map(words.fold, telling)))
        runs = [word for word in folded if words.is_cjk(word)]
        for run in [part for word in runs for part in _QUESTION.split(word) if part] or runs:
            self._add_run(run)
        for word in (word for word in folded if word not in runs):
            self._add_word(word, BESIDE_CHINESE if runs else 1.0, repair=repair)
        for pair in (pair for name in COMPOUND.findall(text) for pair in joined_pairs(name)):
            if self._is_known(pair):
                self._words.append(_has(pair))
                self._score(pair, "extras")
        stems = [words.stem(word) for word in found if not words.is_cjk(word)]
        for first, second in pairwise(stems[:30]):
            if words.STOP_WORDS.isdisjoint((first, second)):
                self._scores.append(Q.boost_query(_phrase([first, second]), NEIGHBOURS))

    def _add_word(self, word: str, weight: float, *, repair: bool) -> None:
        stems = {words.stem(word)}
        if repair and not self._is_known(words.stem(word)) and len(self.repairs) < MAX_REPAIRS:
            kind, tried = "prefix", spelling.completions(self._searcher, word)
            if not tried:
                kind, tried = "typo", spelling.corrections(self._searcher, word)
            self.repairs.append(Repair(word, kind if tried else "missing", tuple(tried)))
            stems = set(map(words.stem, tried)) or stems
        self._words.append(_any(map(_has, stems)))
        self._clues.append(self._words[-1])
        self.highlights |= stems
        for stem in stems:
            self._score(stem, "body", weight / len(stems) ** 0.5)
            self._scores.append(Q.boost_query(_term("extras", stem), CAMEL_PART))

    def _add_run(self, run: str) -> None:
        parts = words.segment(run)
        telling = [part for part in parts if part not in words.CHINESE_STOP_WORDS] or parts
        for term in [*words.bigrams(run), *(part for part in telling if len(part) > 1)]:
            self._score(term, "extras")
        for character in set("".join(telling)):
            self._score(character, "body", CHARACTER if len(run) > 1 else 1.0)
        clues = [term for term in words.bigrams(run) if self._is_known(term)]
        # A lone character in a sentence makes a page a hit only if it is a rare one.
        lone, rare = [part for part in telling if len(part) == 1], self._searcher.num_docs / 50
        clues += [c for c in lone if not clues or self._searcher.doc_freq("body", c) < rare]
        for part in telling:
            others = [other for other in _regional_words(part) if self._is_known(other)]
            forms = (_all(map(_has, words.bigrams(form) or [form])) for form in [part, *others])
            self._words.append(_any(forms))
            for other in others:
                self._score(other, "extras", REGIONAL)
            clues += others
            self.highlights.update([part, *others])
        self.highlights.update(clues)
        self._clues += map(_has, clues)

    def _score(self, term: str, field: str, weight: float = 1.0) -> None:
        for name, share in (WEIGHTS | {field: 1.0}).items():
            self._scores.append(Q.boost_query(_term(name, term), weight * share))

    def _is_known(self, term: str) -> bool:
        return any(
            self._searcher.doc_freq(f, term)
            for f in ("body", "extras", "title", "anchors", "headings")
        )


def _regional_words(word: str) -> set[str]:
    """Taiwan and the mainland often have different words: 軟體 and 软件."""
    if len(word) < 2:
        return set()
    taiwan = words.converter("s2twp").convert(word)
    mainland = words.converter("tw2sp").convert(words.converter("s2tw").convert(word))
    return {words.fold(taiwan), words.fold(mainland)} - {word}
