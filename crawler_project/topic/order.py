"""Highest predicted relevance first, learnt during the crawl. It is the crawl's judge too."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from crawler_project.errors import UsageError
from crawler_project.guards.yields import JUNK
from crawler_project.model import Edge, Node
from crawler_project.orders.base import ExplainedScores, Graph
from crawler_project.orders.judges import SURE, Judge, Verdict, is_wanted_image
from crawler_project.page.document import Document
from crawler_project.topic import pages
from crawler_project.topic.links import Prospects
from crawler_project.topic.memory import MAX_PAGES, Encoder, Memory
from crawler_project.topic.observation import Observation, read_observation
from crawler_project.topic.profile import Profile

MAX_TOPIC = 500  # characters
STILL_ITSELF = 0.5  # the share of its words with which a changed page keeps its rating
MAX_UNWEIGHED = 8
MAX_RECALLED = 100  # marked pages that are read again, to steer by
SHORTLIST = 24  # the best links, whose scores in the queue are always fresh
UNSCORED = -100.0


class Topic(ExplainedScores, Judge):
    """Each page leaves an observation in the store, for a restart or another worker."""

    name = "topic"
    puts_off_below = JUNK
    min_relevance: float

    def __init__(
        self,
        settings: Mapping[str, Any],
        topic: str,
        encoder: Encoder | None,
        min_relevance: float = 0.5,
    ) -> None:
        super().__init__(settings)
        if len(topic) > MAX_TOPIC:
            raise UsageError(f"topic is too long: at most {MAX_TOPIC} characters.")
        self._memory, self.min_relevance = Memory(topic, encoder), min_relevance
        if topic and not len(self._memory.wording.terms):
            raise UsageError(f"topic={topic!r} has no word that a page could be about.")
        self._unsaved: dict[int, Observation] = {}  # between a page's verdict and its commit
        self._serial = self._unweighed = 0  # observations: the last one, and those not yet weighed
        self._stored = np.zeros(0)  # each link's score in the queue, or -inf once it has left
        self._forgotten: dict[int, float] = {}  # the last relevance of pages out of memory

    def judge(self, node: Node, document: Document) -> Verdict:
        observation = self._unsaved[node.id] = self._read(node.id, document)
        mark = self._memory.marks.get(node.id)
        if mark is not None:
            return Verdict(mark, float(mark))
        if is_wanted_image(node, document):
            relevance = self._relevance().get(node.parent or 0, 0.0)
            return Verdict(relevance >= self.min_relevance, relevance)
        relevance = round(pages.first_look(self._memory, self._memory.digest(observation)), 3)
        profile = relevance, Profile.of(observation).pack()
        return Verdict(relevance >= max(self.min_relevance, SURE), relevance, profile=profile)

    def judge_again(
        self, node: Node, document: Document, before: Document | None, was: float
    ) -> Verdict:
        verdict = self.judge(node, document)
        if node.id in self._memory.marks:
            return verdict
        if before:
            now = set(self._unsaved[node.id].tokens)
            then = set(read_observation(node.id, before, self.selectors).tokens)
            if len(now & then) >= STILL_ITSELF * len(then):
                return Verdict(True, was)
        return verdict._replace(is_relevant=(verdict.relevance or 0) >= self.min_relevance)

    def _read(self, id_: int, document: Document) -> Observation:
        observation = read_observation(id_, document, self.selectors)
        if self._memory.encoder:
            observation.vector = self._memory.encoder([observation.summary])[0].round(4).tolist()
        return observation

    def _relevance(self) -> dict[int, float]:
        return {page.target.id: round(page.relevance, 3) for page in self._memory.pages}

    def reconsider(self, final: bool) -> dict[int, float]:
        if final and self._unweighed:
            pages.rate(self._memory)
        known = {id_: value for id_, value in self._relevance().items() if final or value >= SURE}
        settled, self._forgotten = self._forgotten | known, {}
        return settled

    def visit(self, page: Node, edges: Sequence[Edge], out_degree: int) -> bytes:
        for _, target in edges:
            target.weight = target.weight or UNSCORED
        observation = self._unsaved.pop(page.id)
        observation.take_links(edges, self._memory.wording.share)
        return observation.pack()

    def catch_up(self, page: Node, edges: Sequence[Edge], out_degree: int) -> None:
        for _, target in edges:  # nothing has been learnt of them, so they go by their best parent
            target.weight = max(target.weight or UNSCORED, page.weight - 1)

    def forward(self, source: Node, target: Node) -> None:
        target.weight = max(source.weight, target.weight or UNSCORED)

    def choices_at_once(self) -> float:
        """Early on, each page changes what is worth fetching next, so the crawl waits for it."""
        return 1 + self._serial // 100

    def revise(self, graph: Graph) -> None:
        memory, marks = self._memory, graph.marks()
        has_news, new = marks != memory.marks, marks.keys() - memory.marks.keys()
        memory.marks = dict(marks)
        for serial, data in graph.observations(self._serial, 2 * MAX_PAGES):
            if memory.is_full():
                self._forget_some()
            memory.learn(Observation.unpack(data))
            self._serial, self._unweighed = serial, self._unweighed + 1
        for id_ in sorted(new - self._relevance().keys())[:MAX_RECALLED]:  # fetched long ago
            document = graph.document(id_)
            if document:
                memory.learn(self._read(id_, document))
        # One more page changes little once there are many, and weighing is the main cost.
        is_due = self._unweighed >= min(1 + self._serial // 150, MAX_UNWEIGHED)
        if memory.pages and (has_news or is_due):
            self._store_scores(graph, Prospects(memory, pages.rate(memory)))
            self._unweighed = 0

    def _forget_some(self) -> None:
        pages.rate(self._memory)
        before = self._relevance()
        self._stored = self._padded()[self._memory.forget_some()]
        self._forgotten |= {id_: before[id_] for id_ in before.keys() - self._relevance().keys()}

    def _padded(self) -> np.ndarray:
        missing = len(self._memory.targets) - len(self._stored)
        return np.append(self._stored, np.full(missing, np.nan))

    def _store_scores(self, graph: Graph, now: Prospects) -> None:
        """Writes only what decides the next choices: the best, the new, and the overrated."""
        targets, stored = self._memory.targets, self._padded()
        stored[self._memory.own_slots] = -np.inf
        while True:
            scores = np.where(stored == -np.inf, -np.inf, now.scores)
            bar = np.partition(scores, -SHORTLIST)[-SHORTLIST] if len(scores) > SHORTLIST else -1e9
            due = np.flatnonzero(((scores >= bar) | ~(stored < bar)) & (scores > -np.inf))
            stored[due] = scores[due]
            closed = graph.reweigh(
                (
                    targets.all[slot].id,
                    float(scores[slot]),
                    json.dumps(now.parts(slot)) if scores[slot] >= bar else None,
                )
                for slot in due.tolist()
            )
            stored[[targets.slot[id_] for id_ in closed]] = -np.inf
            if len(closed) <= SHORTLIST // 2:  # or too few of the best were still to be had
                break
        self._stored = stored
