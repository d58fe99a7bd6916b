"""The pages that the topic learner remembers, and the links that they lead to, as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crawler_project.orders.topic.lesson import TERMS, Floats, Ints, Lesson, address_words, terms
from crawler_project.orders.topic.wording import MENTIONS, Wording

Vectors = NDArray[np.float32]
Encoder = Callable[[Sequence[str]], Vectors]

MAX_PAGES, MAX_EDGES = 300, 40_000  # which is why the cost of a page does not grow
PAGE_TERMS, NAME_TERMS = 200, 12
CONTEXT = 10  # tokens on each side of a link


@dataclass(slots=True)
class Target:
    """A URL that a remembered page links to, or that has been fetched."""

    id: int
    name: Ints  # the terms of its address and its first anchor
    facts: tuple[float, float, float]  # topic terms in the address, in its end, and a digit there
    text: str  # for the encoder
    vector: Vectors | None = None


@dataclass(slots=True)
class Page:
    target: Target
    tokens: Ints
    mentions: Floats
    nearby: Ints  # the terms around its mentions of the topic
    vector: Vectors | None
    terms: Ints = field(init=False)
    weights: Floats = field(init=False)  # with `terms`, its unit tf-idf vector
    slots: Ints = field(init=False)  # of its links, in `Memory.targets`
    places: Ints = field(init=False)
    edge_facts: Floats = field(init=False)  # a row a link: see `_edge_facts`
    relevance: float = 0.0
    context: Floats | None = None  # how the words around each link fit the profile


class Memory:
    def __init__(self, topic: str, encoder: Encoder | None) -> None:
        self.wording = Wording(topic)
        self.encoder = encoder
        self.topic_vector = encoder([topic])[0] if encoder else None
        self.pages: list[Page] = []
        self.targets: list[Target] = []
        self.slot_of: dict[int, int] = {}
        self.frequency = np.zeros(TERMS)  # pages that have had each term
        self.seen = 0
        # The same, but mostly of pages that do not name the topic. In a crawl that goes well the
        # topic's own words are common, and must not count as dull for that.
        self._background, self._background_size = np.zeros(TERMS), 0.0
        self.columns = Columns()
        self.similarity = np.zeros((0, 0))  # the cosine of each two pages

    def digest(self, lesson: Lesson) -> Page:
        """A page as it would be remembered, without its links."""
        tokens = np.array(lesson.tokens, dtype=np.intp)
        hits = np.flatnonzero(self.wording.strength[tokens])[:40]
        around = np.unique(hits[:, None] + np.arange(-CONTEXT, CONTEXT + 1))
        nearby = np.unique(tokens[around[(around >= 0) & (around < len(tokens))]])
        target = self._target(lesson.id, lesson.url, lesson.title)
        vector = None if lesson.vector is None else np.array(lesson.vector, dtype=np.float32)
        mentions = self.wording.mentions(tokens, lesson.title, target.facts[0])
        return Page(target, tokens, mentions, nearby, vector)

    def _weigh_terms(self, page: Page) -> None:
        found, counts = np.unique(np.append(page.tokens, page.tokens[:100]), return_counts=True)
        rarity = np.log((self._background_size + 1.5) / (self._background[found] + 1))
        # A word that no other page has cannot show what this one is like.
        weights = np.sqrt(counts) * rarity * np.where(self.frequency[found] > 1, 1, 0.35)
        best = np.argsort(-weights)[:PAGE_TERMS]
        page.terms, page.weights = found[best], weights[best] / (np.linalg.norm(weights[best]) or 1)

    def _compare_pages(self, newcomer: Page) -> None:
        """Early pages were weighed when little was known, so all are weighed again now and then."""
        afresh = self.seen <= 256 and self.seen & (self.seen - 1) == 0
        for page in self.pages if afresh else [newcomer]:
            self._weigh_terms(page)
        self.similarity = np.pad(self.similarity, (0, 1))
        found = np.concatenate([page.terms for page in self.pages])
        weights = np.concatenate([page.weights for page in self.pages])
        owners = np.repeat(np.arange(len(self.pages)), [len(page.terms) for page in self.pages])
        for i in range(len(self.pages)) if afresh else [-1]:
            dense = np.zeros(TERMS)
            dense[self.pages[i].terms] = self.pages[i].weights
            row = np.bincount(owners, dense[found] * weights, len(self.pages))
            self.similarity[i] = self.similarity[:, i] = row

    def _keep_pages(self, kept: Ints) -> None:
        self.pages = [self.pages[i] for i in kept]
        self.similarity = self.similarity[np.ix_(kept, kept)]

    def _target(self, id_: int, url: str, label: str) -> Target:
        if id_ in self.slot_of:
            return self.targets[self.slot_of[id_]]
        address = address_words(url)
        end = address.rstrip("/").rpartition("/")[2].replace("_", " ")
        in_address = terms(address)
        name = list(dict.fromkeys(terms(label)[:6] + in_address[::-1]))[:NAME_TERMS]
        facts = (
            self.wording.share(in_address),
            self.wording.share(terms(end)),
            float(end[:1].isdigit()),
        )
        # An address may be a bare number, and an anchor may be "more".
        text = end if label.lower() in end.lower() else f"{end}: {label[:60]}"
        return Target(id_, np.array(name, dtype=np.intp), facts, text[:120])

    def _slot(self, id_: int, url: str, label: str) -> int:
        if id_ not in self.slot_of:
            self.targets.append(self._target(id_, url, label))
            self.slot_of[id_] = len(self.targets) - 1
        return self.slot_of[id_]

    def learn(self, lesson: Lesson) -> None:
        others = np.flatnonzero([page.target.id != lesson.id for page in self.pages])
        if len(others) < len(self.pages):  # it has been fetched again
            self._keep_pages(others)
        known = len(self.targets)
        self._slot(lesson.id, lesson.url, lesson.title)
        page = self.digest(lesson)
        self.frequency[page.tokens] += 1  # a repeated index counts once
        self.seen += 1
        share = 1 - 0.9 * min(1.0, 1.3 * page.mentions[MENTIONS.index("named at all")])
        self._background[page.tokens] += share
        self._background_size += share
        page.slots = np.array([self._slot(*link[:3]) for link in lesson.links], dtype=np.intp)
        page.places = np.array([link[3] for link in lesson.links], dtype=np.intp)
        page.edge_facts = self._edge_facts(lesson, page)
        self.pages.append(page)
        if self.encoder and (new := self.targets[known:]):
            for target, vector in zip(new, self.encoder([t.text for t in new]), strict=True):
                target.vector = vector
        self.columns.extend(self.targets[known:])
        self._compare_pages(page)

    def _edge_facts(self, lesson: Lesson, page: Page) -> Floats:
        """Topic terms in the anchor and around it; a lower-case anchor; main text; earliness."""
        anchors = [link[2] for link in lesson.links]
        in_text = page.places >= 0
        around = window_sums(self.wording.strength[page.tokens], page.places)
        return np.column_stack(
            [
                [self.wording.share(terms(anchor)) for anchor in anchors],
                np.minimum(around, 2) / 2,
                [anchor.islower() for anchor in anchors],
                in_text,
                in_text * np.exp(-np.abs(page.places) / 100),
            ]
        )

    def is_full(self) -> bool:
        return len(self.pages) > MAX_PAGES or sum(len(p.slots) for p in self.pages) > MAX_EDGES

    def forget_some(self) -> Ints:
        """Lets a quarter of the pages go, old and irrelevant first. Returns the slots kept."""
        worth = np.linspace(0, 1, len(self.pages)) + [0.5 * page.relevance for page in self.pages]
        self._keep_pages(np.sort(np.argsort(worth)[len(worth) // 4 :]))
        own = np.array([self.slot_of[page.target.id] for page in self.pages], dtype=np.intp)
        kept = np.unique(np.concatenate([own, *(page.slots for page in self.pages)]))
        for page in self.pages:
            page.slots = np.searchsorted(kept, page.slots)
        self.targets = [self.targets[slot] for slot in kept]
        self.slot_of = {target.id: slot for slot, target in enumerate(self.targets)}
        self.columns = Columns()
        self.columns.extend(self.targets)
        return kept


class Columns:
    """The targets side by side, so that all are scored at once."""

    def __init__(self) -> None:
        self.size = 0
        self.terms = self.owners = np.zeros(0, dtype=np.intp)
        self.facts = np.zeros((0, 3))
        self._vectors: Vectors | None = None

    def extend(self, targets: list[Target]) -> None:
        if not targets:
            return
        slots = np.arange(self.size, self.size + len(targets))
        owners = np.repeat(slots, [len(target.name) for target in targets])
        self.terms = np.concatenate([self.terms, *(target.name for target in targets)])
        self.owners = np.concatenate([self.owners, owners])
        self.facts = np.vstack([self.facts, [target.facts for target in targets]])
        self.size += len(targets)
        if targets[0].vector is not None:
            if self._vectors is None or len(self._vectors) < self.size:  # room to grow
                old = self._vectors
                self._vectors = np.zeros((2 * self.size, len(targets[0].vector)), dtype=np.float32)
                if old is not None:
                    self._vectors[: len(old)] = old
            self._vectors[slots] = [target.vector for target in targets]

    @property
    def vectors(self) -> Vectors:
        assert self._vectors is not None
        return self._vectors[: self.size]


class Stack:
    """The remembered pages end to end, at one moment."""

    def __init__(self, memory: Memory) -> None:
        self.memory, self.pages, self.similarity = memory, memory.pages, memory.similarity
        self.own = np.array([memory.slot_of[page.target.id] for page in self.pages])
        self.terms, self.term_page = self.joined("terms"), self._owners("terms")
        self.weights = self.joined("weights")
        self.child, self.parent = self.joined("slots"), self._owners("slots")
        page_at = np.full(len(memory.targets), -1)
        page_at[self.own] = np.arange(len(self.pages))
        self.child_page = page_at[self.child]  # -1 where the link has not been followed
        self.followed = np.flatnonzero(self.child_page >= 0)
        self.mentions = np.array([page.mentions for page in self.pages])
        self.names = np.concatenate([page.target.name for page in self.pages])
        self.name_page = np.repeat(range(len(self.pages)), [len(p.target.name) for p in self.pages])

    def joined(self, name: str) -> NDArray[Any]:
        return np.concatenate([getattr(page, name) for page in self.pages])

    def _owners(self, name: str) -> Ints:
        return np.repeat(range(len(self.pages)), [len(getattr(page, name)) for page in self.pages])

    @cached_property
    def name_counts(self) -> Ints:
        counts: Ints = np.bincount(self.names, minlength=1)[self.names]
        return counts

    @cached_property
    def precision(self) -> Floats:
        """The inverse kernel, for ridge regression from a page's words."""
        inverse: Floats = np.linalg.inv(self.similarity + 0.5 * np.eye(len(self.pages)))
        return inverse

    @cached_property
    def vectors(self) -> Vectors:
        return np.array([page.vector for page in self.pages if page.vector is not None])


def window_sums(values: NDArray[Any], places: Ints) -> Floats:
    """The sum of a page's per-token values around each link, and 0 for one outside the text."""
    running = np.append(0.0, np.cumsum(values))
    start = np.clip(places - CONTEXT, 0, len(values))
    end = np.clip(places + CONTEXT + 2, 0, len(values))
    sums: Floats = (running[end] - running[start]) * (places >= 0)
    return sums
