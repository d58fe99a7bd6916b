"""Pages as sparse unit vectors of tf-idf, whose features are terms or the targets of links."""

from collections.abc import Iterable, Sequence

import numpy as np

from crawler_project.topic.memory import totals
from crawler_project.topic.observation import Floats, Ints


class Bags:
    def __init__(self, bags: Iterable[Sequence[tuple[int, int]]]) -> None:
        """Each bag has features with their counts."""
        arrays = [np.array(bag, np.int32).reshape(-1, 2) for bag in bags]
        features, counts = np.concatenate(arrays).T
        self._pages = len(arrays)
        self._owners = np.repeat(np.arange(self._pages), [len(each) for each in arrays])
        _, self._features, pages = np.unique(features, return_inverse=True, return_counts=True)
        self._width = len(pages)
        # A feature that only one page has cannot show what that page is like.
        rarity = np.log((self._pages + 1) / (pages + 0.5)) * (pages > 1)
        weights = (1 + np.log(counts)) * rarity[self._features]
        lengths = np.sqrt(totals(self._owners, weights**2, self._pages))
        self._weights = weights / np.maximum(lengths, 1e-9)[self._owners]
        self._to_itself = (lengths > 0).astype(float)

    def likeness_to(self, mix: Floats) -> Floats:
        """For each page, this sums its cosines with all pages, each weighed by `mix`."""
        mixed = totals(self._features, self._weights * mix[self._owners], self._width)
        return totals(self._owners, self._weights * mixed[self._features], self._pages)

    def contrast(self, relevance: Floats) -> Floats:
        """From -1 to 1: how much more each page is like the relevant others than like the rest."""
        like, unlike = (
            (self.likeness_to(mix) - mix * self._to_itself) / (mix.sum() - mix + 0.5)
            for mix in (relevance, 1 - relevance)
        )
        contrast: Floats = (like - unlike) / (like + unlike + 0.01)
        return contrast

    def cosines_among(self, pages: Ints) -> Floats:
        place = np.full(self._pages, -1)
        place[pages] = np.arange(len(pages))
        theirs = place[self._owners] >= 0
        owners = place[self._owners[theirs]]
        features, weights = self._features[theirs], self._weights[theirs]
        cosines = np.zeros((len(pages), len(pages)))
        for row in range(len(pages)):
            one = totals(features[owners == row], weights[owners == row], self._width)
            cosines[row] = totals(owners, weights * one[features], len(pages))
        return cosines
