"""How promising each known link is. docs/topics.md explains the signals."""

from collections.abc import Iterator

import numpy as np

from crawler_project.messages import _
from crawler_project.topic.memory import Memory, totals
from crawler_project.topic.observation import TERMS, Floats, terms

FOUND_AT = 3.0  # relevant pages, from which on the crawl gathers and no longer searches
HUB_WORDS = """list index category contents sitemap overview topics portal archive tags directory
目录 分类 索引 列表 地图 专题 栏目 标签"""

# Points for each signal at its full strength, while searching and while gathering.
WEIGHTS: dict[str, tuple[tuple[float, float], tuple[float, float]]] = {
    #                                          with words,   with a model
    _("topic in its name"): ((4.5, 11.0), (2.0, 2.0)),
    _("topic beside it"): ((4.2, 2.0), (2.3, 0.0)),
    _("name seen near the topic"): ((4.5, 2.0), (0.0, 0.0)),
    _("parents name the topic"): ((2.0, 5.0), (0.0, 0.0)),
    _("parents are relevant"): ((0.0, 7.0), (0.0, 8.0)),
    _("parents have few links"): ((1.0, 3.5), (0.0, 3.5)),
    _("links beside it paid off"): ((0.0, 4.0), (0.0, 3.0)),
    _("such names paid off"): ((0.0, 3.0), (0.0, 1.0)),
    _("name fits the relevant pages"): ((0.0, 8.0), (0.0, 1.0)),
    _("long name"): ((-2.0, 3.7), (0.0, 1.0)),
    _("everyday name"): ((1.2, 0.0), (0.8, -2.5)),
    _("named like a hub"): ((3.0, 0.0), (1.5, 0.0)),
    _("many parents"): ((1.0, 0.0), (0.6, 0.0)),
    _("parents were tried in vain"): ((-1.6, 0.0), (-0.4, 0.0)),
    _("named like the examples"): ((6.0, 6.0), (6.0, 6.0)),
    _("name means the topic"): ((0.0, 0.0), (11.0, 14.0)),
    _("name means what relevant pages do"): ((0.0, 0.0), (0.0, 12.0)),
    _("such meanings paid off"): ((0.0, 0.0), (3.5, 10.5)),
    _("links beside it mean the topic"): ((0.0, 0.0), (0.0, 5.0)),
}

Signals = Iterator[tuple[str, Floats]]


class Prospects:
    """The score of every target in memory, by its slot."""

    def __init__(self, memory: Memory, relevance: Floats) -> None:
        self._memory, self._relevance, self._size = memory, relevance, len(memory.targets)
        self._child, self._parent = memory.joined("slots"), memory.owners("slots")  # of each link
        self._parents = np.maximum(totals(self._child, None, self._size), 1)
        found = min(1.0, float(relevance @ relevance) / FOUND_AT)
        self._points = {}
        for name, signal in (*self._by_parents(), *self._by_name(), *self._by_meaning()):
            searching, gathering = WEIGHTS[name][bool(memory.encoder)]
            self._points[name] = ((1 - found) * searching + found * gathering) * signal
        self.scores: Floats = np.sum(list(self._points.values()), axis=0)

    def parts(self, slot: int) -> dict[str, float]:
        parts = {name: round(float(points[slot]), 3) for name, points in self._points.items()}
        return {name: part for name, part in parts.items() if abs(part) >= 0.05}

    def _sum(self, of_links: Floats) -> Floats:
        return totals(self._child, of_links, self._size)

    def _mean(self, of_links: Floats) -> Floats:
        return self._sum(of_links) / self._parents

    def _by_parents(self) -> Signals:
        memory, relevance, parent = self._memory, self._relevance, self._parent
        in_anchor, beside = memory.joined("edge_facts").T
        yield "topic in its name", np.maximum(self._mean(in_anchor), memory.targets.named)
        yield "topic beside it", np.tanh(self._sum(beside))
        naming = np.array([page.mentions.at_all for page in memory.pages])
        yield "parents name the topic", self._mean(naming[parent])
        good = self._sum(relevance[parent])
        yield "parents are relevant", good / (self._parents + 1)
        yield "many parents", np.log1p(np.maximum(self._parents - good, 0))
        links = totals(parent, None, len(relevance))
        yield "parents have few links", self._mean((3 / np.sqrt(links + 5))[parent])
        results = np.full(self._size, np.nan)
        results[memory.own_slots] = relevance
        results = results[self._child]  # of each link, if it has been followed
        misses = totals(parent, np.nan_to_num(1 - results), len(relevance))
        yield "parents were tried in vain", self._mean(np.log1p(misses)[parent])
        paid = self._sum(_of_neighbours(np.nan_to_num(results - 0.3), [0.2, 0.4, 0.7, 1]))
        yield "links beside it paid off", np.tanh(paid / np.sqrt(self._parents + 1))

    def _by_name(self) -> Signals:
        memory, relevance, size = self._memory, self._relevance, self._size
        named, owners = memory.targets.terms, memory.targets.owners
        # A word that most links share, such as a folder's name, says nothing about one of them.
        telling = np.log(size / np.bincount(named)[named]) + 0.1
        telling /= totals(owners, telling, size)[owners]

        def mean(of_terms: Floats) -> Floats:
            return totals(owners, of_terms * telling, size)

        good, bad = relevance**2, (1 - relevance) ** 2
        mix = (good / (good.sum() + 0.3) - bad / (bad.sum() + 1))[memory.owners("terms")]
        profile = totals(memory.joined("terms"), memory.joined("weights") * mix, TERMS)
        fit = np.maximum(profile[named], 0) / (profile.max() + 1e-6)
        yield "name fits the relevant pages", mean(np.sqrt(fit))
        near, frequency = totals(memory.joined("nearby"), None, TERMS), memory.frequency[named]
        yield "name seen near the topic", mean(near[named] / (frequency + 2))
        yield "everyday name", mean(np.sqrt(frequency / (memory.seen + 1)))
        yield "long name", np.minimum(totals(owners, None, size), 6) / 6
        is_hub = np.isin(named, terms(HUB_WORDS)).astype(float)
        yield "named like a hub", np.minimum(totals(owners, is_hub, size), 1)
        names = [page.target.name for page in memory.pages]
        tried, gain = (
            np.concatenate(names),
            np.repeat(relevance - relevance.mean(), [*map(len, names)]),
        )
        paid = totals(tried, gain, TERMS)[named] / (totals(tried, None, TERMS)[named] + 2)
        yield "such names paid off", np.tanh(totals(owners, paid, size))
        yield "named like the examples", memory.named_like_examples()

    def _by_meaning(self) -> Signals:
        memory, good = self._memory, self._relevance**2
        if not memory.encoder:
            return
        names, usual, examples = memory.targets.vectors, memory.targets.usual, memory.are_examples
        pages = np.array([page.vector for page in memory.pages]) + names[memory.own_slots]
        pages /= np.linalg.norm(pages, axis=1, keepdims=True)
        topic = memory.topic_vector
        topic = examples @ pages / max(examples.sum(), 1) if topic is None else topic
        # Ridge regression from what the fetched pages mean to their relevance.
        known, worth = np.vstack([pages, topic, usual]), np.append(self._relevance, [1, 0])
        slope = np.linalg.solve(known @ known.T + np.eye(len(known)), worth - worth.mean()) @ known
        directions = [topic - usual, good @ (pages - usual) / (good.sum() + 0.5), slope]
        to_topic, to_pages, paid = (names @ np.array(directions, dtype=np.float32).T).T
        yield "name means the topic", to_topic
        yield "name means what relevant pages do", to_pages
        yield "such meanings paid off", paid
        beside = _of_neighbours((to_topic + to_pages)[self._child], [0.1, 0.15, 0.25])
        yield "links beside it mean the topic", self._mean(beside)


def _of_neighbours(of_links: Floats, shares: list[float]) -> Floats:
    """For each link, the values of those before and after it. `shares` ends with the nearest."""
    window, reach = [*shares, 0, *reversed(shares)], len(shares)
    return np.convolve(of_links, window)[reach:-reach] if len(of_links) else of_links
