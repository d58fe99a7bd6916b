"""Compares English texts by meaning, from a small table that has a vector for each stem."""

import zlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]

HALF_WEIGHT = 300  # the place in the table, which is by frequency, of a word that counts half


@cache
def _table() -> tuple[dict[str, int], NDArray[np.int8]]:
    folder = files(__package__) / "table"
    stems = (folder / "stems.txt").read_text("ascii").split()
    vectors = np.frombuffer((folder / "vectors.int8").read_bytes(), np.int8)
    return {stem: row for row, stem in enumerate(stems)}, vectors.reshape(len(stems), -1)


class Texts:
    """Each text is a list of stems. The first is the query."""

    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        rows, table = _table()
        places: dict[str, int] = {}
        self._texts = [[places.setdefault(stem, len(places)) for stem in text] for text in texts]
        found = np.array([rows.get(stem, -1) for stem in places], np.intp)
        vectors = table[found].astype(np.float32)
        for place, stem in enumerate(places):
            if found[place] < 0:
                vectors[place] = _like_no_other(stem, table)
        self._vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        rank = np.where(found < 0, len(table), found + 1)
        self._weights = (rank / (rank + HALF_WEIGHT)).astype(np.float32)

    def likeness(self, rarity: Sequence[float]) -> tuple[Floats, Floats]:
        """For each other text: its cosine with the query, and how well it covers its words."""
        query, others = self._vectors[self._texts[0]], self._texts[1:]
        weights = np.array(rarity, np.float32) / sum(rarity)
        bags = np.zeros((len(others), len(self._vectors)), np.float32)
        for row, text in enumerate(others):
            bags[row, text] = 1
        sums, wanted = (bags * self._weights) @ self._vectors, weights @ query
        lengths = np.linalg.norm(sums, axis=1) * np.linalg.norm(wanted)
        cosines = self._vectors @ query.T
        nearest = np.array([cosines[text].max(axis=0, initial=0) for text in others])
        return sums @ wanted / np.maximum(lengths, 1e-9), nearest @ weights


def _like_no_other(stem: str, table: NDArray[np.int8]) -> NDArray[np.int8]:
    """A word that the table lacks is like itself alone. A reversed row means nothing."""
    return table[zlib.crc32(stem.encode(errors="replace")) % len(table), ::-1]
