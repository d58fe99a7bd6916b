"""One crawl's index as it is at one moment: its pages, its sections and their vectors."""

from typing import TYPE_CHECKING, Any, NamedTuple

import tantivy

from crawler_project.search.freshness import update_index
from crawler_project.search.schema import PAGES, SECTIONS, VECTORS, Progress, among, open_index
from crawler_project.search.shown import Shown
from crawler_project.search.vocabulary import Vocabulary
from crawler_project.store.folder import Folder

if TYPE_CHECKING:
    from crawler_project.embeddings.encoder import Encoder
    from crawler_project.search.vectors import Vectors


class Found(NamedTuple):
    score: float
    id: int
    key: int
    address: tantivy.DocAddress
    weight: float = 1.0
    number: int = 0


class CrawlIndex:
    def __init__(self, name: str, folder: Folder, progress: Progress | None) -> None:
        self.name, self.folder = name, folder
        self.manifest = update_index(folder, progress)
        self._pages, self._sections = (
            open_index(folder.index / part).searcher() for part in (PAGES, SECTIONS)
        )
        self.searchers = {PAGES: self._pages, SECTIONS: self._sections}
        self.vocabulary = {
            part: Vocabulary([searcher]) for part, searcher in self.searchers.items()
        }
        self.vectors: Vectors | None = None
        self.is_embedded = False  # or else its vectors are those of an earlier moment, if any

    def embed(self, encoder: "Encoder", progress: Progress | None) -> None:
        """Searches go on meanwhile, with the vectors that there were."""
        from crawler_project.search.vectors import Vectors

        every = self.sections(tantivy.Query.all_query(), self._sections.num_docs)
        wanted = {found.key: found.address for found in every if found.key}
        vectors = Vectors(self.folder.index / VECTORS, encoder)
        vectors.update(wanted, lambda key: self.shown(wanted[key]).meaning, progress)
        self.vectors, self.is_embedded = vectors, True

    @property
    def size(self) -> int:
        return self._pages.num_docs

    def pages(self, query: tantivy.Query, most: int) -> list[Found]:
        return _found(self._pages, query, most)

    def sections(self, query: tantivy.Query, most: int) -> list[Found]:
        return _found(self._sections, query, most, "weight", "number")

    def those_matching(self, ids: set[int], query: tantivy.Query) -> set[int]:
        if not (ids and self.vocabulary[PAGES].matches(query)):
            return set()  # this is quicker to learn than the set of ids is to build
        both = tantivy.Query.const_score_query(among("id", ids).and_must_match(query), 0.0)
        hits = self._pages.search(both, len(ids), count=False).hits
        found: Any = self._pages.fast_field_values("id", [address for _, address in hits])
        return set(found)

    def furniture_of(self, page: Found) -> Shown | None:
        stored = self._pages.doc(page.address)["stored"]
        return Shown.unpack(stored[0]) if stored else None

    def shown(self, address: tantivy.DocAddress) -> Shown:
        return Shown.unpack(self._sections.doc(address)["stored"][0])


def _found(searcher: tantivy.Searcher, query: tantivy.Query, most: int, *more: str) -> list[Found]:
    most = min(most, searcher.num_docs)
    if not most or not (hits := searcher.search(query, most, count=False).hits):
        return []
    scores, addresses = map(list, zip(*hits, strict=True))
    ids, keys, *rest = (searcher.fast_field_values(f, addresses) for f in ("id", "key", *more))
    rows: Any = zip(scores, ids, keys, addresses, *rest, strict=True)
    return [Found(*row) for row in rows]
