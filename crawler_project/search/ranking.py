"""Ranks the pages of several crawls, each by its best section."""

import heapq
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tantivy import Query as Q

from crawler_project.language import words
from crawler_project.search import reordering
from crawler_project.search.analysis import name_key, spelling_key
from crawler_project.search.clauses import in_title
from crawler_project.search.crawl_index import CrawlIndex, Found
from crawler_project.search.matching import PAGE_FIELDS, SECTION_FIELDS, Matcher
from crawler_project.search.schema import PAGES, SECTIONS, all_of, among, any_of, scored, term
from crawler_project.search.shown import Shown
from crawler_project.search.snippets import marked
from crawler_project.search.vocabulary import Vocabulary

POOL = 200  # of each list: pages, sections by words, by name and by meaning
ALL_WORDS = 10_000.0  # puts those pages first, since no BM25 score reaches it
PAGE = 0.43  # the share of a page's own score, beside its best section's 1
PAGE_NAME, NAME, SHORT_NAME, SPELLING = 1.5, 1.3, 0.4, 0.4  # when the query is that
IN_TITLE = 0.3  # when a page's title has all of a short query, which outweighs most importance
SENTENCE = 0.5  # for each word of a long query that it has as a sentence
IMPORTANCE = 0.09  # the gain for each doubling of a page's PageRank
MAX_DOUBLINGS = 6
VIEW = 0.5  # the share that is left to a view of another page
MEANING = {"embeddings": 1.15, "multilingual": 0.6}  # the nearest section's gain, by model
SHORT_MEANING = 0.5  # its share for a few words, which are more often a name than a question
FIRST = 3  # sections, whose words say what else a long query is about
REORDERED = 40  # the best sections by words, whose meaning is looked at
CHANGELOG = 0.7  # the share that is left to a list of changes, unless the query asks for one
MORE, MORE_SHARE = 3, 0.6  # further sections of a hit, and how well they must match beside its best
UNRELATED = 0.18  # a nearness below which a section is no hit

_IS_OF_CHANGES = re.compile(
    r"(?i)what.s.new|change.?log|release.notes|\brelease \d|更新日[志誌]|[发發]行[说說]明"
).search
_ASKS_FOR_CHANGES = re.compile(
    r"(?i)\b(?:new|chang|releas|version|deprecat|removed|added)|\d\.\d"
).search


@dataclass
class Ranked:
    index: CrawlIndex
    page: Found
    has_all: bool
    in_pool: bool
    by_title: float  # its gain
    sections: list[Found] = field(default_factory=list)
    values: dict[int, float] = field(default_factory=dict)  # of its sections, by their numbers
    value: float = 0.0

    @property
    def score(self) -> float:
        return round(self.has_all + (self.value + 0.001) / (self.value + 1), 5)

    def sum_up(self) -> None:
        """This adds its best section, its name and its importance to the page's own value."""
        self.value += max(self.values.values(), default=0)
        if not self.in_pool:
            return
        self.value += self.by_title
        rank = self.index.manifest.importance.get(self.page.id, 1.0)
        if rank:
            self.value *= 1 + IMPORTANCE * min(max(math.log2(rank), 0), MAX_DOUBLINGS)
        else:
            self.value *= VIEW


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
        is_one_name = len(matcher.query.text.split()) == 1  # such as dict.get
        if matcher.is_english and len(matcher.stems) > 1 and not is_one_name:
            self._reorder(found)
        for ranked in found:
            ranked.sum_up()
        self._put_in_order(found)

    def _put_in_order(self, found: list[Ranked]) -> None:
        """A page that several crawls have counts once."""
        found.sort(key=lambda r: (not (r.has_all and self._matcher.is_short), -r.value, r.page.id))
        by_url: dict[int, Ranked] = {}
        for ranked in found:
            by_url.setdefault(ranked.page.key, ranked)
        self.pages = list(by_url.values())
        self.total -= len(found) - len(by_url)

    def best_part(self, ranked: Ranked) -> Shown:
        """This is a section, unless only the page's furniture has what was asked for."""
        index, phrases = ranked.index, self._matcher.phrases()
        if any(ranked.values.values()):
            return index.shown(max(ranked.sections, key=lambda s: ranked.values[s.number]).address)
        wish = [Q.const_score_query(query, ALL_WORDS) for query in phrases]
        scoring = any_of([self._scoring(index, SECTIONS), *wish])
        found = index.sections(scored(term("id", ranked.page.id), scoring), 10)
        best = max(found, key=lambda s: (s.score * s.weight, -s.number), default=None)
        matches = best and best.score > 0 and (not phrases or best.score >= ALL_WORDS)
        furniture = index.furniture_of(ranked.page)
        if furniture and not matches and (best is None or self._is_marked_in(furniture)):
            return furniture
        assert best is not None
        return index.shown(best.address)

    def _is_marked_in(self, shown: Shown) -> bool:
        return bool(marked(shown.text, self._matcher.highlights).marks)

    def good_sections(self, ranked: Ranked) -> list[Found]:
        """These match nearly as well as its best, which comes first."""
        bar = MORE_SHARE * max(ranked.values.values(), default=0)
        good = {s.number: s for s in ranked.sections if s.key and ranked.values[s.number] > bar}
        return sorted(good.values(), key=lambda section: -ranked.values[section.number])

    def _scoring(self, index: CrawlIndex, part: str) -> Q:
        fields = PAGE_FIELDS if part == PAGES else SECTION_FIELDS
        return self._matcher.scoring(fields, index.vocabulary[part], self._everywhere[part])

    def _candidates(self, index: CrawlIndex) -> list[Ranked]:
        matcher, scoring = self._matcher, self._scoring(index, PAGES)
        first = Q.const_score_query(matcher.all_words(), ALL_WORDS * matcher.is_short)
        name = any_of(term("names", name_key(text)) for text in self._names())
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
        whole, gains = (
            index.those_matching(ids, matcher.all_words()),
            self._by_title(index, ids, name),
        )
        ranked = {
            p.id: Ranked(index, p, p.id in whole, p.id in pool, gains.get(p.id, 0)) for p in pages
        }
        for section in sections:
            if section.id in ranked:
                ranked[section.id].sections.append(section)
        self.total += index.vocabulary[PAGES].count_matching(matcher.matching())
        self.total += len(ranked.keys() - matching)
        return list(ranked.values())

    def _by_title(self, index: CrawlIndex, ids: set[int], name: Q) -> dict[int, float]:
        gains = {}
        if self._matcher.is_short and not self._matcher.is_commonplace:
            titled = index.those_matching(ids, in_title(self._matcher.query.text))
            gains = dict.fromkeys(titled, IN_TITLE)
        return gains | dict.fromkeys(index.those_matching(ids, name), PAGE_NAME)

    def _names(self) -> list[str]:
        matcher = self._matcher
        is_one_run = len(matcher.query.plain) == 1 and words.is_cjk(matcher.query.text)
        return [matcher.query.text, *(matcher.names if is_one_run and matcher.is_short else ())]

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
            *(("names", name_key(text), NAME) for text in self._names()),
            ("short_names", name_key(query.text), SHORT_NAME),
            ("short_names", spelling_key(query.text), SPELLING),
        ]
        gains = [] if self._matcher.is_commonplace else [(term(f, k), b) for f, k, b in names]
        if not self._matcher.is_short:
            gain = SENTENCE * len(query.text.split())
            gains += [(sentence, gain) for sentence in self._matcher.as_a_sentence()]
        for match, bonus in gains:
            for section in those(match):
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
        share = self._matcher.known_share**2 if self._meaning else 1.0
        top_page = max((r.page.score for r in found if r.in_pool), default=0) or 1
        top = max((s.score * s.weight for r in found for s in r.sections), default=0) or 1
        for ranked in found:
            for section in ranked.sections:
                value = share * section.score * section.weight / top
                value += self._meaning.get(section.key, 0) * section.weight
                value += self._bonus.get((ranked.index.name, section.id, section.number), 0)
                ranked.values[section.number] = value
            ranked.value = share * PAGE * ranked.page.score / top_page

    def _reorder(self, found: list[Ranked]) -> None:
        every = {(id(r), s.number): (r, s) for r in found for s in r.sections}.values()
        best = heapq.nlargest(REORDERED, every, lambda p: p[0].value + p[0].values[p[1].number])
        shown = [ranked.index.shown(section.address) for ranked, section in best]
        gains = reordering.gains(self._matcher, shown) if best else []
        # What they all gain tells nothing, and a page's importance would multiply it.
        common = min(gains, default=0)
        wants_changes = bool(_ASKS_FOR_CHANGES(self._matcher.query.text))
        for (ranked, section), text, gain in zip(best, shown, gains, strict=True):
            ranked.values[section.number] += (gain - common) * bool(section.key)
            if _IS_OF_CHANGES(text.title) and not wants_changes:
                ranked.values[section.number] *= CHANGELOG


def _scaled(cosines: dict[int, float]) -> dict[int, float]:
    """From 1 for the nearest, to 0 for the last of the pool or for the unrelated."""
    best = sorted(cosines.values(), reverse=True)
    floor = max(UNRELATED, *best[POOL - 1 : POOL], 0)
    return {key: (c - floor) / (best[0] - floor) for key, c in cosines.items() if c > floor}
