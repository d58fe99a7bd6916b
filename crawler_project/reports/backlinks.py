"""Who links to a URL. Links are stored by their page, so this turns them round."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from crawler_project.model import Mention
from crawler_project.store.links import Links
from crawler_project.store.referrals import Referrals
from crawler_project.store.store import Store

PAGES_AT_ONCE = 500

Backlink = dict[str, str]  # `url` and `anchor`, and `address` if the page names it otherwise


class _Index:
    def __init__(self, table: Links | Referrals) -> None:
        self._table = table
        pages, blobs = table.packed()
        self._pages, self._ends = np.array(pages), np.cumsum([len(blob) // 4 for blob in blobs])
        self._targets = np.frombuffer(b"".join(blobs), "<u4")
        self._counts = np.bincount(self._targets)

    def count(self, id_: int) -> int:
        return int(self._counts.item(id_)) if id_ < len(self._counts) else 0

    def mentions_of(self, ids: Collection[int]) -> Iterator[list[tuple[int, Mention]]]:
        """Each comes with its page's id, in batches."""
        wanted = np.zeros(len(self._counts), bool)
        wanted[list(filter(self.count, ids))] = True
        places = np.flatnonzero(wanted[self._targets])
        pages = self._pages[np.unique(self._ends.searchsorted(places, "right"))].tolist()
        for start in range(0, len(pages), PAGES_AT_ONCE):
            rows = self._table.mentions(pages[start : start + PAGES_AT_ONCE])
            yield [
                (page, each) for page, mentions in rows for each in mentions if each.target in ids
            ]


class Backlinks:
    """A link counts for its target, and for each URL that the target redirects through or to."""

    def __init__(self, store: Store) -> None:
        self._store, self._leading = store, store.links.leading_here()
        self._indexes = _Index(store.links), _Index(store.referrals)

    def _linked(self, id_: int) -> list[int]:
        return [id_, *self._leading.get(id_, ())]

    def at_most(self, id_: int) -> int:
        return sum(index.count(each) for index in self._indexes for each in self._linked(id_))

    def of(self, ids: Collection[int]) -> dict[int, list[Backlink]]:
        stands_for = defaultdict(list)
        for id_ in ids:
            for linked in self._linked(id_):
                stands_for[linked].append(id_)
        own = self._store.queries.addresses(stands_for)
        found = defaultdict[int, dict[tuple[str, str, str], None]](dict)
        for batch in (batch for index in self._indexes for batch in index.mentions_of(stands_for)):
            urls = self._store.queries.addresses({page for page, _ in batch})
            for page, (target, address, anchor, _) in batch:
                for id_ in stands_for[target]:
                    if id_ != page:
                        found[id_][urls[page], anchor, address or own[target]] = None
        return {id_: [_backlink(own[id_], *each) for each in links] for id_, links in found.items()}


def _backlink(target: str, page: str, anchor: str, address: str) -> Backlink:
    link = {"url": page, "anchor": anchor}
    return link if address == target else link | {"address": address}
