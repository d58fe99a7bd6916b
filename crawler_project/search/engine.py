"""Answers queries from a crawl, or from a folder of crawls as if they were one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawler_project.errors import DowserError, UsageError
from crawler_project.language import words
from crawler_project.messages import _
from crawler_project.search.crawl_index import CrawlIndex
from crawler_project.search.freshness import crawl_version
from crawler_project.search.matching import Matcher
from crawler_project.search.query import Query, parse_query
from crawler_project.search.ranking import MORE, POOL, Ranked, Ranking
from crawler_project.search.schema import PAGES, Progress
from crawler_project.search.snippets import Marked, marked, snippet
from crawler_project.search.vocabulary import Vocabulary
from crawler_project.store.finding import crawls_in
from crawler_project.store.folder import Folder

if TYPE_CHECKING:
    from crawler_project.embeddings.encoder import Encoder

MAX_LIMIT, MAX_PAGE = 1000, 100_000


@dataclass
class Passage:
    """A further section of a hit's page"""

    link: str
    section: str
    snippet: str
    marked_snippet: Marked = field(repr=False)


@dataclass
class Hit:
    url: str
    title: str
    snippet: str
    score: float  # above 1 if the page has all the words
    link: str
    section: str
    crawl: str
    id: int = field(repr=False)
    marked_title: Marked = field(repr=False)
    marked_snippet: Marked = field(repr=False)
    more: list[Passage] = field(default_factory=list, repr=False)

    def as_json(self) -> dict[str, Any]:
        names = "url", "title", "snippet", "score", "link", "section", "crawl"
        more = [{"link": p.link, "section": p.section, "snippet": p.snippet} for p in self.more]
        return {name: getattr(self, name) for name in names} | {"more": more}


@dataclass
class Results:
    total: int = 0
    hits: list[Hit] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    whole_first: bool = False  # the pages with all the words come before the others

    def as_json(self) -> dict[str, Any]:
        hits = [hit.as_json() for hit in self.hits]
        return {"total": self.total, "hits": hits, "notes": self.notes}


def check_paging(limit: int, page: int) -> None:
    for name, value, most in ("limit", limit, MAX_LIMIT), ("page", page, MAX_PAGE):
        if not 1 <= value <= most:
            raise UsageError(
                _("{name} must be a whole number from 1 to {most:,}.", name=name, most=most)
            )


class Engine:
    """Threads may search while one of them calls `refresh`."""

    def __init__(self, path: Path, progress: Progress | None = None) -> None:
        self.path = path
        self.encoder: Encoder | None = None
        self.crawls: dict[str, CrawlIndex] = {}
        self.skipped: dict[str, str] = {}  # why, by a damaged crawl's name
        self._embedding = _("Search by meaning is starting, so only the words were searched.")
        self.refresh(progress)

    def embed(self, progress: Progress | None = None) -> None:
        """This brings the vectors up to date, if it has an encoder."""
        for index in self.crawls.values():
            if self.encoder and not index.is_embedded:
                index.embed(self.encoder, progress or self._note_progress)

    def _note_progress(
        self, doing: str, items: Iterable[Any], count: int, unit: str
    ) -> Iterator[Any]:
        for done, item in enumerate(items):
            self._embedding = _(
                "Only the words were searched, since {done:,} of {count:,} sections are embedded.",
                done=done,
                count=count,
            )
            yield item

    def refresh(self, progress: Progress | None = None) -> None:
        inside = crawls_in(self.path)
        crawls, skipped = {}, {}
        for folder in map(Folder, inside or [self.path]):
            name = folder.path.name if inside else folder.path.resolve().name
            try:
                index = self.crawls.get(name)
                if not index or crawl_version(folder) != (
                    index.manifest.crawl,
                    index.manifest.revision,
                ):
                    former, index = index, CrawlIndex(name, folder, progress)
                    index.vectors = former.vectors if former else None
                crawls[name] = index
            except DowserError as error:
                if not inside:
                    raise
                skipped[name] = str(error)
        if not crawls:
            raise DowserError(
                " ".join([f"No crawl in {self.path} can be read.", *skipped.values()])
            )
        self.crawls, self.skipped = crawls, skipped

    @property
    def size(self) -> int:
        return sum(index.size for index in self.crawls.values())

    def highlights(self, text: str, crawl: CrawlIndex) -> set[str]:
        """These are the terms that a snippet would mark."""
        return Matcher(crawl.vocabulary[PAGES], parse_query(text)).highlights

    def search(
        self,
        text: str,
        limit: int = 10,
        page: int = 1,
        *,
        meaning: bool = True,
        crawl: str | None = None,
    ) -> Results:
        """A `crawl:` in the query goes before `crawl`."""
        query = parse_query(text)
        if crawl and not (query.crawls or query.is_blank):
            query.crawls = [crawl]
        check_paging(limit, page)
        indexes = self._chosen(query)
        results = Results()
        if indexes and not query.is_blank:
            results = self._find(indexes, query, limit, page, meaning=meaning)
        results.notes.extend(self._remarks_on(indexes))
        return results

    def _find(
        self, indexes: list[CrawlIndex], query: Query, limit: int, page: int, *, meaning: bool
    ) -> Results:
        matcher = Matcher(Vocabulary([index.searchers[PAGES] for index in indexes]), query)
        model = self._model_for(indexes, query, matcher) if meaning else "words"
        nearest = self._nearest(indexes, query) if model != "words" else {}
        ranking = Ranking(indexes, matcher, nearest, model, page * limit)
        shown = ranking.pages[(page - 1) * limit : page * limit]
        hits = [_hit(ranking, ranked, matcher) for ranked in shown]
        results = Results(ranking.total, hits, matcher.notes, matcher.is_short)
        if hits and not any(ranked.has_all for ranked in ranking.pages):
            results.notes.append(_("No page found has all of these words."))
        return results

    def _model_for(self, indexes: list[CrawlIndex], query: Query, matcher: Matcher) -> str:
        model = self.encoder.kind if self.encoder else "words"
        if self.encoder and not all(index.vectors for index in indexes):
            matcher.notes.append(self._embedding)
            return "words"
        if model == "embeddings" and any(map(words.is_cjk, words.split(query.text))):
            matcher.notes.append(
                _(
                    "This model knows only English, so only the words were searched. "
                    "Try --model multilingual."
                )
            )
            return "words"
        return model

    def _remarks_on(self, indexes: list[CrawlIndex]) -> Iterator[str]:
        for name, problem in self.skipped.items():
            yield _("The crawl {name} was skipped: {problem}", name=name, problem=problem)
        if not self.size and any(index.manifest.hidden for index in indexes):
            yield _(
                "Every saved page says noindex, so none is searched. "
                "To search them, crawl with -s ROBOTS_META_OBEY=False."
            )

    def _chosen(self, query: Query) -> list[CrawlIndex]:
        crawls, in_any_case = self.crawls, {name.casefold(): name for name in self.crawls}
        for typed in query.crawls, query.excluded_crawls:
            typed[:] = [n if n in crawls else in_any_case.get(n.casefold(), n) for n in typed]
        for name in {*query.crawls, *query.excluded_crawls} - {*crawls, *self.skipped}:
            raise UsageError(
                _(
                    "No crawl is called {name}. There are: {names}.",
                    name=name,
                    names=", ".join(crawls),
                )
            )
        names = {*(query.crawls or crawls)} - {*query.excluded_crawls}
        return [index for name, index in crawls.items() if name in names]

    def _nearest(self, indexes: list[CrawlIndex], query: Query) -> dict[int, float]:
        if not (self.encoder and query.text):
            return {}
        vector = self.encoder([query.text])[0]
        found = (index.vectors.nearest(vector, POOL) for index in indexes if index.vectors)
        return {key: cosine for cosines in found for key, cosine in cosines.items()}


def _hit(ranking: Ranking, ranked: Ranked, matcher: Matcher) -> Hit:
    shown = ranking.best_part(ranked)
    passage = snippet(shown.text, matcher.highlights, matcher.query.phrases)
    place = shown.link, shown.heading, ranked.index.name, ranked.page.id
    title = marked(shown.title, matcher.highlights)
    hit = Hit(shown.url, shown.title, passage.text, ranked.score, *place, title, passage)
    seen = {shown.place}
    for section in ranking.good_sections(ranked):
        other = ranked.index.shown(section.address)
        if other.place not in seen:
            seen.add(other.place)
            passage = snippet(other.text, matcher.highlights, matcher.query.phrases)
            hit.more.append(Passage(other.link, other.heading, passage.text, passage))
        if len(hit.more) == MORE:
            break
    return hit
