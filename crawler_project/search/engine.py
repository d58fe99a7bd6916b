"""Answers queries from a crawl's index."""

import math
from dataclasses import dataclass, field
from typing import Any

import tantivy

from crawler_project.errors import UsageError
from crawler_project.search.entries import unpack_stored
from crawler_project.search.indexer import Progress, crawl_version, update_index
from crawler_project.search.matching import ALL_WORDS, Matcher, Repair
from crawler_project.search.query import Query, parse_query
from crawler_project.search.schema import open_index
from crawler_project.search.snippets import Marked, marked, snippet
from crawler_project.store.folder import Folder

MAX_LIMIT, MAX_PAGE = 1000, 100_000
RERANKED = 200  # the best by BM25, whose order link importance may change
IMPORTANCE_WEIGHT = 0.04  # the gain for each doubling of a page's PageRank


@dataclass
class Hit:
    url: str
    title: str
    snippet: str
    score: float  # above 1 if the page has all the words
    id: int = field(repr=False)
    marked_title: Marked = field(repr=False)
    marked_snippet: Marked = field(repr=False)

    def as_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("url", "title", "snippet", "score")}


@dataclass
class Results:
    total: int
    hits: list[Hit]
    repairs: list[Repair]

    @property
    def notes(self) -> list[str]:
        return [repair.note for repair in self.repairs]


def check_paging(limit: int, page: int) -> None:
    for name, value, most in ("limit", limit, MAX_LIMIT), ("page", page, MAX_PAGE):
        if not 1 <= value <= most:
            raise UsageError(f"{name} must be a whole number from 1 to {most:,}.")


class Engine:
    """Threads may search while one of them calls `refresh`."""

    def __init__(self, folder: Folder, progress: Progress | None = None) -> None:
        self.folder = folder
        self._version: tuple[str | None, int | None] | None = None
        self.refresh(progress)

    def refresh(self, progress: Progress | None = None) -> None:
        if crawl_version(self.folder) != self._version:
            manifest = update_index(self.folder, progress)
            self._view = open_index(self.folder.index).searcher(), manifest.importance
            self.unreadable = manifest.unreadable
            self._version = manifest.crawl, manifest.revision

    @property
    def size(self) -> int:
        return self._view[0].num_docs

    def top_pages(self, count: int) -> list[tuple[int, float]]:
        return sorted(self._view[1].items(), key=lambda pair: -pair[1])[:count]

    def search(self, text: str, limit: int = 10, page: int = 1) -> Results:
        query = parse_query(text)
        check_paging(limit, page)
        results = self._answer(query, limit, page)
        if not results.total and query.phrases and query.plain and "“" in text:
            # In a Chinese sentence, quotation marks are often only punctuation.
            query.plain, query.phrases = query.phrases + query.plain, []
            results = self._answer(query, limit, page)
        return results

    def _answer(self, query: Query, limit: int, page: int) -> Results:
        if query.is_blank:
            return Results(0, [], [])
        searcher, importance = self._view
        matcher, start = Matcher(searcher, query), (page - 1) * limit
        wanted = max(RERANKED, min(start + limit, searcher.num_docs))
        found: Any = searcher.search(matcher.build(), wanted)
        addresses = [address for _, address in found.hits]
        ids: list[Any] = searcher.fast_field_values("id", addresses)
        ranked = []
        for position, ((raw, address), id_) in enumerate(zip(found.hits, ids, strict=True)):
            rank = importance.get(id_, 1.0) if position < RERANKED else 1.0
            ranked.append((_score(raw, rank), id_, address))
        ranked[:RERANKED] = sorted(ranked[:RERANKED], key=lambda row: (-row[0], row[1]))
        hits = [_hit(searcher, *row, matcher.highlights) for row in ranked[start : start + limit]]
        return Results(found.count, hits, matcher.repairs)


def _score(raw: float, importance: float) -> float:
    has_all = raw >= ALL_WORDS
    value = raw - ALL_WORDS * has_all + 0.01
    value *= 1 + IMPORTANCE_WEIGHT * min(max(math.log2(importance + 1e-9), 0), 6)
    value *= 1 if importance else 0.5  # a view of another page
    return has_all + value / (value + 20)


def _hit(
    searcher: tantivy.Searcher, score: float, id_: int, at: tantivy.DocAddress, terms: set[str]
) -> Hit:
    url, title, text = unpack_stored(searcher.doc(at)["stored"][0])
    passage = snippet(text, terms)
    return Hit(url, title, passage.text, round(score, 5), id_, marked(title, terms), passage)
