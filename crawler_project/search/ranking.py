"""Ranks the pages of several crawls, each by its best section."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from tantivy import Query as Q

from crawler_project.search.analysis import name_key, spelling_key
from crawler_project.search.crawl_index import CrawlIndex, Found
from crawler_project.search.matching import PAGE_FIELDS, SECTION_FIELDS, Matcher
from crawler_project.search.schema import PAGES, SECTIONS, all_of, among, any_of, scored, term
from crawler_project.search.vocabulary import Vocabulary

POOL = 200  # of each list: pages, sections by words, by name and by meaning
ALL_WORDS = 10_000.0  # puts those pages first, since no BM25 score reaches it
PAGE = 0.4  # the share of a page's own score, beside its best section's 1
PAGE_NAME, NAME, SHORT_NAME, SPELLING = 1.5, 1.3, 0.4, 0.4  # when the query is that
IMPORTANCE = 0.03  # the gain for each doubling of a page's PageRank
MEANING = {"embeddings": 1.15, "multilingual": 0.6}  # the nearest section's gain, by model
SHORT_MEANING = 0.5  # its share for a few words, which are more often a name than a question
FIRST = 3  # sections, whose words say what else a long query is about
UNRELATED = 0.2  # a cosine below which a section is no hit


@dataclass
class Ranked:
    index: CrawlIndex
    page: Found
    has_all: bool
    in_pool: bool
    is_named: bool
    sections: list[Found] = field(default_factory=list)
    best: Found | None = None
    value: float = 0.0

    @property
    def score(self) -> float:
        return round(self.has_all + (self.value + 0.001) / (self.value + 1), 5)


class Ranking:
    """`nearest` has the cosines of sections by their key. At least `wanted` pages are ranked."""

    def __init__(
        self,
        indexes: Sequence[CrawlIndex],
        matcher: Matcher,
        nearest: dict[int, float],
        model: str,
        wanted: int,
    ) -> None:
        self._matcher, self._wanted = matcher, wanted
        gain = MEANING.get(model, 0) * (SHORT_MEANING if matcher.is_short else 1)
        self._meaning = {key: gain * share for key, share in _scaled(nearest).items()}
        self._everywhere = {
            part: Vocabulary([i.searchers[part] for i in indexes]) for part in (PAGES, SECTIONS)
        }
        self._bonus: dict[tuple[str, int, int], float] = {}
        self.total = 0
        self._by_words = {i.name: i.sections(self._scoring(i, SECTIONS), POOL) for i in indexes}
        if not matcher.is_short:
            self._learn_from_the_best(indexes)
        found = [page for index in indexes for page in self._candidates(index)]
        self._weigh(found)
        found.sort(key=lambda r: (not (r.has_all and matcher.is_short), -r.value, r.page.id))
        by_url: dict[int, Ranked] = {}
        for ranked in found:
            by_url.setdefault(ranked.page.key, ranked)
        self.pages = list(by_url.values())
        self.total -= len(found) - len(by_url)

    def best_section(self, ranked: Ranked) -> Found:
        if ranked.best:
            return ranked.best
        wish = [Q.const_score_query(query, ALL_WORDS) for query in self._matcher.phrases()]
        scoring = any_of([self._scoring(ranked.index, SECTIONS), *wish])
        found = ranked.index.sections(scored(term("id", ranked.page.id), scoring), 10)
        return max(found, key=lambda section: (section.score * section.weight, -section.number))

    def _scoring(self, index: CrawlIndex, part: str) -> Q:
        fields = PAGE_FIELDS if part == PAGES else SECTION_FIELDS
        return self._matcher.scoring(fields, index.vocabulary[part], self._everywhere[part])

    def _candidates(self, index: CrawlIndex) -> list[Ranked]:
        matcher, scoring = self._matcher, self._scoring(index, PAGES)
        first = Q.const_score_query(matcher.all_words(), ALL_WORDS * matcher.is_short)
        name = term("names", name_key(matcher.query.text))
        query = scored(matcher.matching(), any_of([scoring, first, name]))
        top = [page.id for page in index.pages(query, POOL + self._wanted)]
        sections = self._sections(index, top[:POOL])
        pool = {*top[:POOL], *(section.id for section in sections)}
        ids = {*top, *pool}
        matching = {*top} | index.those_matching(ids - {*top}, matcher.matching())
        ids = matching | {section.id for section in sections if section.key in self._meaning}
        pages = index.pages(
            scored(all_of([among("id", ids), matcher.allowed()]), scoring), len(ids)
        )
        whole, named = (index.those_matching(ids, q) for q in (matcher.all_words(), name))
        ranked = {p.id: Ranked(index, p, p.id in whole, p.id in pool, p.id in named) for p in pages}
        for section in sections:
            if section.id in ranked:
                ranked[section.id].sections.append(section)
        self.total += index.count(matcher.matching()) + len(ranked.keys() - matching)
        return list(ranked.values())

    def _sections(self, index: CrawlIndex, top: list[int]) -> list[Found]:
        query, scoring = self._matcher.query, self._scoring(index, SECTIONS)
        required = self._matcher.phrases()
        if query.sites or query.excluded_sites or query.excluded:
            required.append(among("id", top))

        def those(*also: Q) -> list[Found]:
            return index.sections(scored(all_of([*required, *also]), scoring), POOL)

        found = those() if required else self._by_words[index.name]
        if self._meaning:
            found += those(among("key", self._meaning))
        names = [
            ("names", name_key(query.text), NAME),
            ("short_names", name_key(query.text), SHORT_NAME),
            ("short_names", spelling_key(query.text), SPELLING),
        ]
        for name, key, bonus in names:
            for section in those(term(name, key)):
                found.append(section)
                place = index.name, section.id, section.number
                self._bonus[place] = self._bonus.get(place, 0) + bonus
        return found

    def _learn_from_the_best(self, indexes: Sequence[CrawlIndex]) -> None:
        first = [(section, index) for index in indexes for section in self._by_words[index.name]]
        first.sort(key=lambda pair: -pair[0].score * pair[0].weight)
        texts = [index.shown(section.address).text for section, index in first[:FIRST]]
        self._matcher.learn_from(texts)

    def _weigh(self, found: list[Ranked]) -> None:
        """Scores are shares of the best in any crawl, so that the crawls can be compared."""
        words = self._matcher.known_share**2 if self._meaning else 1.0
        top_page = max((r.page.score for r in found if r.in_pool), default=0) or 1
        top = max((s.score * s.weight for r in found for s in r.sections), default=0) or 1
        for ranked in found:
            for section in ranked.sections:
                value = words * section.score * section.weight / top
                value += self._meaning.get(section.key, 0) * section.weight
                value += self._bonus.get((ranked.index.name, section.id, section.number), 0)
                if value > ranked.value:
                    ranked.value, ranked.best = value, section
            ranked.value += words * PAGE * ranked.page.score / top_page
            if ranked.in_pool:
                ranked.value += PAGE_NAME * ranked.is_named
                rank = ranked.index.manifest.importance.get(ranked.page.id, 1.0)
                ranked.value *= 1 + IMPORTANCE * min(max(math.log2(rank + 1e-9), 0), 6)
                ranked.value *= 1 if rank else 0.5  # a view of another page


def _scaled(cosines: dict[int, float]) -> dict[int, float]:
    """From 1 for the nearest, to 0 for the last of the pool or for the unrelated."""
    best = sorted(cosines.values(), reverse=True)
    floor = max(UNRELATED, *best[POOL - 1 : POOL], 0)
    return {key: (c - floor) / (best[0] - floor) for key, c in cosines.items() if c > floor}
