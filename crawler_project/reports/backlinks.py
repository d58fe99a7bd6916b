"""Who links to a URL. Links are stored by their page, so this turns them round."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from crawler_project.store.store import Store

PAGES_AT_ONCE = 500


class Backlinks:
    """A link counts for its target, and for each URL that the target redirects through or to."""

    def __init__(self, store: Store) -> None:
        self._store = store
        pages, blobs = store.links.packed()
        self._pages, self._ends = np.array(pages), np.cumsum([len(blob) // 4 for blob in blobs])
        self._targets = np.frombuffer(b"".join(blobs), "<u4")
        self._counts = np.bincount(self._targets)
        self._leading = store.links.leading_here()

    def _linked(self, id_: int) -> list[int]:
        return [i for i in (id_, *self._leading.get(id_, ())) if i < len(self._counts)]

    def at_most(self, id_: int) -> int:
        return sum(map(self._counts.item, self._linked(id_)))

    def of(self, ids: Collection[int]) -> dict[int, list[tuple[str, str]]]:
        """The URL and the anchor text of each page that links to each of them."""
        stands_for = defaultdict(list)
        for id_ in ids:
            for linked in self._linked(id_):
                stands_for[linked].append(id_)
        wanted = np.zeros(len(self._counts), bool)
        wanted[list(stands_for)] = True
        places = np.flatnonzero(wanted[self._targets])
        pages = self._pages[np.unique(self._ends.searchsorted(places, "right"))].tolist()
        found: defaultdict[int, list[tuple[str, str]]] = defaultdict(list)
        for start in range(0, len(pages), PAGES_AT_ONCE):
            some = pages[start : start + PAGES_AT_ONCE]
            urls = self._store.queries.addresses(some)
            for row in self._store.links.of(some):
                anchors, done = dict(zip(row.targets, row.anchors, strict=False)), {row.page}
                for target in filter(stands_for.__contains__, anchors):
                    for id_ in stands_for[target]:
                        if id_ not in done:
                            done.add(id_)
                            found[id_].append((urls[row.page], anchors[target]))
        return found
