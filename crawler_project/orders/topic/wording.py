"""The topic as it was typed, and how to measure mentions of it."""

import re
from collections.abc import Collection
from string import ascii_lowercase

import numpy as np

from crawler_project.content import words
from crawler_project.orders.topic.lesson import STEM_LENGTH, TERMS, Floats, Ints, term_id, terms

MENTIONS = (
    *("topic words, dense", "best topic word, dense", "topic words, at all", "whole topic, dense"),
    *("kindred words, dense", "spread through the text", "in the first words", "in the lead"),
    *("in the title", "in the address", "named at all"),
)
_ALTERNATIVES = re.compile(r"\b(?:and|or)\b|[,;&/、，]|(?<=..)[和与與及或](?=..)", re.IGNORECASE)


class Wording:
    """`birds and bird song` has two alternatives. A page needs all the terms of one."""

    def __init__(self, topic: str) -> None:
        parts = [found for part in _ALTERNATIVES.split(topic) if (found := terms(part))]
        self.terms: Ints = np.array(
            sorted({term for part in parts for term in part}), dtype=np.intp
        )
        self._alternatives = [np.searchsorted(self.terms, part) for part in parts]
        self._sets = [set(part) for part in parts]
        self._kin = {term_id(stem) for word in words.split(topic) for stem in _kindred(word)}
        self.strength = np.zeros(TERMS)  # of each term as a mention
        self.strength[list(self._kin)] = 0.5
        self.strength[self.terms] = 1.0

    def share(self, found: Collection[int]) -> float:
        """How much of the topic these terms name."""
        best = max(len(part.intersection(found)) / len(part) for part in self._sets)
        return best or 0.4 * (not self._kin.isdisjoint(found))

    def mentions(self, tokens: Ints, title: str, in_address: float) -> Floats:
        """One value from 0 to 1 for each of MENTIONS."""
        hits, named = tokens[:, None] == self.terms, self.strength[tokens] > 0
        per_thousand = 1000 / (len(tokens) + 250)  # one mention in a short page is not dense
        density, kindred = hits.sum(axis=0) * per_thousand, named.sum() * per_thousand
        strong, faint = density / (density + 8), density / (density + 1)
        whole = max(strong[part].prod() ** (1 / len(part)) for part in self._alternatives)
        spread = len(set((np.flatnonzero(named) * 8 // max(len(tokens), 1)).tolist())) / 8
        first, lead = (self.share(tokens[:count].tolist()) for count in (25, 120))
        dense = strong.mean(), strong.max(), faint.mean(), whole, kindred / (kindred + 8)
        labels = self.share(terms(title)), in_address
        at_all = max(faint.mean(), 0.7 * faint.max(), 0.6 * kindred / (kindred + 1), *labels)
        return np.array([*dense, spread, first, lead, *labels, at_all])


def _kindred(word: str) -> list[str]:
    """Stems that start as this word's does, so that "chemistry" meets "chemical" too."""
    stem = words.stem(word)[:STEM_LENGTH]
    if not stem.isascii() or len(stem) < 5 or word.lower() in words.STOP_WORDS:
        return []
    return [stem[:4], stem[:5], *(stem[:5] + letter for letter in ascii_lowercase)]
