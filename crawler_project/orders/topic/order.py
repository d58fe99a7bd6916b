"""Highest predicted relevance first, learnt during the crawl. It is the crawl's judge too."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from crawler_project.content.document import Document
from crawler_project.errors import UsageError
from crawler_project.model import Edge, Node, State, Via
from crawler_project.orders.base import ExplainedScores, Graph
from crawler_project.orders.judges import Judge, Verdict, is_wanted_image
from crawler_project.orders.topic import model
from crawler_project.orders.topic.features import own_features
from crawler_project.orders.topic.lesson import Lesson, read_lesson
from crawler_project.orders.topic.memory import MAX_PAGES, Encoder, Memory

MAX_TOPIC = 500  # characters
RELEVANT, SURE = 0.5, 0.9  # a page between the two is held until the crawl ends
MAX_UNWEIGHED = 8
SHORTLIST = 24  # the best links, whose scores in the queue are always fresh
UNSCORED = -100.0


class Topic(ExplainedScores, Judge):
    """Each page leaves a lesson in the store, so a restart or another worker learns the same."""

    name = "topic"
    prefers_content = True

    def __init__(self, settings: Mapping[str, Any], topic: str, encoder: Encoder | None) -> None:
        super().__init__(settings)
        if len(topic) > MAX_TOPIC:
            raise UsageError(f"topic is too long: at most {MAX_TOPIC} characters.")
        self._memory = Memory(topic, encoder)
        if not len(self._memory.wording.terms):
            raise UsageError(f"topic={topic!r} has no word that a page could be about.")
        self._weights = model.load_weights("embeddings" if encoder else "words")
        self._unsaved: dict[int, Lesson] = {}  # between a page's verdict and its commit
        self._serial = self._unweighed = 0  # lessons: the last one, and those not yet weighed
        self._stored = np.zeros(0)  # each link's score in the queue, or -inf once it has left
        self._forgotten: dict[int, float] = {}  # the last relevance of pages out of memory

    def judge(self, node: Node, document: Document) -> Verdict:
        lesson = self._unsaved[node.id] = read_lesson(node.id, document)
        if self._memory.encoder:
            lesson.vector = self._memory.encoder([lesson.summary])[0].round(4).tolist()
        is_revisit = node.was == State.SAVED
        known = self._relevance() if is_revisit or node.via == Via.IMAGE else {}
        if is_wanted_image(node, document):
            relevance = known.get(node.parent or 0, 0.0)
            return Verdict(State.SAVED if relevance >= RELEVANT else State.PASSED, relevance)
        features = own_features(self._memory, [self._memory.digest(lesson)])
        relevance = round(float(model.relevance_by(features, self._weights["first look"])[0]), 3)
        if is_revisit:  # changed, but its standing among the others still counts
            relevance = max(relevance, known.get(node.id, 0.0) if relevance > 0.1 else 0.0)
        bar = RELEVANT if is_revisit else SURE
        return Verdict(State.SAVED if relevance >= bar else State.HELD, relevance)

    def _relevance(self) -> dict[int, float]:
        return {page.target.id: round(page.relevance, 3) for page in self._memory.pages}

    def reconsider(self, held: dict[int, float], final: bool) -> dict[int, Verdict]:
        if final and self._unweighed:
            model.assess(self._memory, self._weights)
        known, verdicts = self._relevance(), {}
        self._forgotten = {id_: value for id_, value in self._forgotten.items() if id_ in held}
        for id_, first in held.items():
            relevance = known.get(id_, self._forgotten.get(id_, first))
            is_last_word = id_ in self._forgotten
            if relevance >= (RELEVANT if final or is_last_word else SURE):
                verdicts[id_] = Verdict(State.SAVED, relevance)
            elif is_last_word:
                verdicts[id_] = Verdict(State.PASSED, relevance)
        return verdicts

    def visit(self, page: Node, edges: Sequence[Edge], out_degree: int) -> bytes:
        for _, target in edges:
            target.weight = target.weight or UNSCORED
        lesson = self._unsaved.pop(page.id)
        lesson.take_links(edges, self._memory.wording.share)
        return lesson.pack()

    def catch_up(self, page: Node, edges: Sequence[Edge], out_degree: int) -> None:
        for _, target in edges:  # nothing has been learnt of them, so they go by their best parent
            target.weight = max(target.weight or UNSCORED, page.weight - 1)

    def forward(self, source: Node, target: Node) -> None:
        target.weight = max(source.weight, target.weight or UNSCORED)

    def choices_at_once(self) -> float:
        return model.choices_at_once(self._serial)

    def revise(self, graph: Graph) -> None:
        memory = self._memory
        for serial, data in graph.lessons(self._serial, 2 * MAX_PAGES):
            if memory.is_full():
                self._forget_some()
            memory.learn(Lesson.unpack(data))
            self._serial, self._unweighed = serial, self._unweighed + 1
        # One more page changes little once there are many, and weighing is the main cost.
        if self._unweighed >= min(1 + self._serial // 150, MAX_UNWEIGHED):
            self._store_scores(graph, model.assess(memory, self._weights))
            self._unweighed = 0

    def _forget_some(self) -> None:
        model.assess(self._memory, self._weights)
        before = self._relevance()
        self._stored = self._padded()[self._memory.forget_some()]
        self._forgotten |= {id_: before[id_] for id_ in before.keys() - self._relevance().keys()}

    def _padded(self) -> np.ndarray:
        missing = len(self._memory.targets) - len(self._stored)
        return np.append(self._stored, np.full(missing, np.nan))

    def _store_scores(self, graph: Graph, now: model.Assessment) -> None:
        """Writes only what decides the next choices: the best, the new, and the overrated."""
        memory, stored = self._memory, self._padded()
        stored[[memory.slot_of[page.target.id] for page in memory.pages]] = -np.inf
        while True:
            scores = np.where(stored == -np.inf, -np.inf, now.scores)
            bar = np.partition(scores, -SHORTLIST)[-SHORTLIST] if len(scores) > SHORTLIST else -1e9
            due = np.flatnonzero(((scores >= bar) | ~(stored < bar)) & (scores > -np.inf))
            stored[due] = scores[due]
            closed = graph.reweigh(
                (
                    memory.targets[slot].id,
                    float(scores[slot]),
                    json.dumps(now.parts(slot)) if scores[slot] >= bar else None,
                )
                for slot in due.tolist()
            )
            stored[[memory.slot_of[id_] for id_ in closed]] = -np.inf
            if len(closed) <= SHORTLIST // 2:  # or too few of the best were still to be had
                break
        self._stored = stored
