"""The pages that the topic learner remembers, and the links that they lead to, as arrays."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crawler_project.language import words
from crawler_project.topic.observation import TERMS, Floats, Ints, Observation, address_words, terms
from crawler_project.topic.wording import Mentions, Wording

Vectors = NDArray[np.float32]
Encoder = Callable[[Sequence[str]], Vectors]

REWEIGH_UNTIL = 256  # pages; all are weighed again at each power of two up to this
# A page that names the topic counts for little among those that show how words are usually used.
MENTION, OUT_OF_THE_BACKGROUND = 1.3, 0.9
MAX_PAGES, MAX_EDGES = 300, 40_000  # which is why the cost of a page does not grow
PAGE_TERMS, NAME_TERMS = 200, 12
CONTEXT = 10  # words on each side of a link, or of a mention


@dataclass(slots=True)
class Target:
    """A URL that a remembered page links to, or that has been fetched."""

    id: int
    name: Ints  # the terms of its address and its first anchor
    named: float  # the topic's share of its address
    text: str  # for the encoder
    vector: Vectors | None = None


@dataclass(slots=True)
class Page:
    target: Target
    tokens: Ints
    mentions: Mentions
    nearby: Ints  # the terms around its mentions of the topic
    vector: Vectors | None
    is_foreign: bool  # in another script than the topic
    relevance: float = 0.0
    terms: Ints = field(init=False)
    weights: Floats = field(init=False)  # with `terms`, its unit tf-idf vector
    slots: Ints = field(init=False)  # of its links, in `Memory.targets`
    edge_facts: Floats = field(init=False)  # a row a link: see `_edge_facts`


class Memory:
    def __init__(self, topic: str, encoder: Encoder | None) -> None:
        self.wording, self.encoder = Wording(topic), encoder
        self.topic_vector = encoder([topic])[0] if encoder and topic else None
        self.pages: list[Page] = []
        self.marks: dict[int, bool] = {}  # by id: whether the user says that a page is relevant
        self.targets = Targets([])
        self.frequency = np.zeros(TERMS)  # pages that have had each term
        self.seen = 0
        # The same, but mostly of pages that do not name the topic. In a crawl that goes well the
        # topic's own words are common, and must not count as dull for that.
        self._background, self._background_size = np.zeros(TERMS), 0.0
        self.similarity = np.zeros((0, 0))  # the cosine of each two pages, and 0 with itself

    @property
    def examples(self) -> set[int]:
        return {id_ for id_, is_relevant in self.marks.items() if is_relevant}

    def digest(self, observation: Observation) -> Page:
        """A page as it would be remembered, without its links."""
        tokens = np.array(observation.tokens, dtype=np.intp)
        hits = np.flatnonzero(self.wording.strength[tokens])[:40]
        around = np.unique(hits[:, None] + np.arange(-CONTEXT, CONTEXT + 1))
        nearby = np.unique(tokens[around[(around >= 0) & (around < len(tokens))]])
        target = self._target(observation.id, observation.url, observation.title)
        vector = (
            None if observation.vector is None else np.array(observation.vector, dtype=np.float32)
        )
        is_chinese = 10 * sum(map(len, filter(words.is_cjk, words.split(observation.lead)))) > len(
            observation.lead
        )
        mentions = self.wording.mentions(tokens, observation.title, target.named)
        return Page(target, tokens, mentions, nearby, vector, is_chinese != self.wording.is_chinese)

    def learn(self, observation: Observation) -> None:
        others = np.flatnonzero([page.target.id != observation.id for page in self.pages])
        if len(others) < len(self.pages):  # it has been fetched again
            self._keep_pages(others)
        page = self.digest(observation)
        linked = [self._target(*link[:3]) for link in observation.links]
        new = list(
            {t.id: t for t in [*linked, page.target] if t.id not in self.targets.slot}.values()
        )
        if self.encoder and new:
            for target, vector in zip(new, self.encoder([t.text for t in new]), strict=True):
                target.vector = vector
        self.targets.extend(new)
        self.frequency[page.tokens] += 1  # a repeated index counts once
        self.seen += 1
        is_an_example = observation.id in self.examples
        on_topic = 1.0 if is_an_example else min(1.0, MENTION * page.mentions.at_all)
        share = 1 - OUT_OF_THE_BACKGROUND * on_topic
        self._background[page.tokens] += share
        self._background_size += share
        page.slots = np.array([self.targets.slot[target.id] for target in linked], dtype=np.intp)
        page.edge_facts = self._edge_facts(observation, page)
        self.pages.append(page)
        self._compare_pages(page)

    def _target(self, id_: int, url: str, label: str) -> Target:
        slot = self.targets.slot.get(id_)
        if slot is not None:
            return self.targets.all[slot]
        address = address_words(url)
        end = address.rstrip("/").rpartition("/")[2].replace("_", " ")
        in_address = terms(address)
        name = list(dict.fromkeys(terms(label)[:6] + in_address[::-1]))[:NAME_TERMS]
        # An address may be a bare number, and an anchor may be "more".
        text = end if label.lower() in end.lower() else f"{end}: {label[:60]}"
        return Target(id_, np.array(name, np.intp), self.wording.share(in_address), text[:120])

    def _edge_facts(self, observation: Observation, page: Page) -> Floats:
        """The topic in the anchor, and the topic around it."""
        places = np.array([link[3] for link in observation.links], dtype=np.intp)
        running = np.append(0.0, np.cumsum(self.wording.strength[page.tokens]))
        start, end = (np.clip(places + by, 0, len(page.tokens)) for by in (-CONTEXT, CONTEXT + 2))
        return np.column_stack(
            [
                [self.wording.share(terms(link[2])) for link in observation.links],
                np.minimum(running[end] - running[start], 2) / 2 * (places >= 0),
            ]
        )

    def _weigh_terms(self, page: Page) -> None:
        found, counts = np.unique(np.append(page.tokens, page.tokens[:100]), return_counts=True)
        rarity = np.log((self._background_size + 1.5) / (self._background[found] + 1))
        # A word that no other page has cannot show what this one is like.
        weights = np.sqrt(counts) * rarity * np.where(self.frequency[found] > 1, 1, 0.35)
        weights *= 1 - self.wording.strength[found]  # naming the topic is counted elsewhere
        best = np.argsort(-weights)[:PAGE_TERMS]
        page.terms, page.weights = found[best], weights[best] / (np.linalg.norm(weights[best]) or 1)

    def _compare_pages(self, newcomer: Page) -> None:
        """Early pages were weighed when little was known, so all are weighed again now and then."""
        afresh = self.seen <= REWEIGH_UNTIL and self.seen.bit_count() == 1
        for page in self.pages if afresh else [newcomer]:
            self._weigh_terms(page)
        self.similarity = np.pad(self.similarity, (0, 1))
        found, weights, owners = self.joined("terms"), self.joined("weights"), self.owners("terms")
        dense = np.zeros(TERMS)
        for i in range(len(self.pages)) if afresh else [-1]:
            dense[self.pages[i].terms] = self.pages[i].weights
            row = np.bincount(owners, dense[found] * weights, len(self.pages))
            dense[self.pages[i].terms] = row[i] = 0
            self.similarity[i] = self.similarity[:, i] = row

    def joined(self, name: str) -> NDArray[Any]:
        """An array of each page, end to end."""
        return np.concatenate([getattr(page, name) for page in self.pages])

    def owners(self, name: str) -> Ints:
        """For each place in `joined`, its page."""
        return np.repeat(np.arange(len(self.pages)), [len(getattr(p, name)) for p in self.pages])

    @property
    def own_slots(self) -> Ints:
        return np.array([self.targets.slot[page.target.id] for page in self.pages], dtype=np.intp)

    @property
    def are_examples(self) -> Floats:
        return np.array([self.marks.get(page.target.id, False) for page in self.pages], float)

    def named_like_examples(self) -> Floats:
        """For each target, its share of the words that the examples' names have and few others."""
        targets = self.targets
        names = [page.target.name for page in self.pages if self.marks.get(page.target.id)]
        if not names:
            return np.zeros(len(targets))
        found, counts = np.unique(np.concatenate(names), return_counts=True)
        worth = np.zeros(TERMS)
        rarity = np.log(len(targets) / np.bincount(targets.terms)[found])
        worth[found] = (counts / len(names)) ** 3 * rarity
        most = np.mean([worth[name].sum() for name in names]) + 0.3
        share: Floats = np.minimum(
            totals(targets.owners, worth[targets.terms], len(targets)) / most, 1
        )
        return share

    def _keep_pages(self, kept: Ints) -> None:
        self.pages = [self.pages[i] for i in kept]
        self.similarity = self.similarity[np.ix_(kept, kept)]

    def is_full(self) -> bool:
        return len(self.pages) > MAX_PAGES or sum(len(p.slots) for p in self.pages) > MAX_EDGES

    def forget_some(self) -> Ints:
        """Lets a quarter of the pages go, old and irrelevant first. Returns the slots kept."""
        worth = self.are_examples + [0.5 * page.relevance for page in self.pages]
        ranked = np.argsort(np.linspace(0, 1, len(worth)) + worth)
        self._keep_pages(np.sort(ranked[len(worth) // 4 :]))
        kept = np.unique(np.append(self.own_slots, self.joined("slots")))
        for page in self.pages:
            page.slots = np.searchsorted(kept, page.slots)
        self.targets = Targets([self.targets.all[slot] for slot in kept])
        return kept


class Targets:
    """Side by side, each in its slot, so that all are scored at once."""

    def __init__(self, targets: list[Target]) -> None:
        self.all: list[Target] = []
        self.slot: dict[int, int] = {}  # by id
        self.terms = self.owners = np.zeros(0, dtype=np.intp)  # their names, and whose each term is
        self.named = np.zeros(0)
        self._vectors: Vectors = np.zeros((0, 0), dtype=np.float32)
        self._total: Vectors | float = 0.0
        self.extend(targets)

    def __len__(self) -> int:
        return len(self.all)

    def extend(self, new: list[Target]) -> None:
        slots = np.arange(len(self), len(self) + len(new))
        self.all += new
        self.slot.update(zip((target.id for target in new), slots.tolist(), strict=True))
        self.terms = np.concatenate([self.terms, *(target.name for target in new)])
        self.owners = np.append(self.owners, np.repeat(slots, [len(t.name) for t in new]))
        self.named = np.append(self.named, [target.named for target in new])
        if new and new[0].vector is not None:
            if len(self._vectors) < len(self):  # with room to grow
                self._vectors = np.resize(self._vectors, (2 * len(self), len(new[0].vector)))
            self._vectors[slots] = [target.vector for target in new]
            self._total = self._total + self._vectors[slots].sum(axis=0)

    @property
    def vectors(self) -> Vectors:
        return self._vectors[: len(self)]

    @property
    def usual(self) -> Floats | float:
        """The mean of their vectors: what any name on this site means."""
        return self._total / max(len(self), 1)


def totals(groups: Ints, values: Floats | None, size: int) -> Floats:
    """The sum of the values in each group, or else their number."""
    return np.bincount(groups, values, size).astype(float, copy=False)
