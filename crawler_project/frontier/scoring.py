"""Joins an order to the store."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import islice

from crawler_project.model import Edge, Node, State
from crawler_project.orders.base import Order, Weight
from crawler_project.store.store import Store

BATCH = 5000  # rows in one transaction, so that other workers get their turn


class Scorer:
    """Applies an order's scores, less DEPTH_PRIORITY for each level. It is the order's `Graph`."""

    def __init__(self, store: Store, order: Order, depth_priority: float = 0) -> None:
        self._store, self.order, self.depth_priority = store, order, depth_priority

    def rescore(self, node: Node) -> None:
        node.score = self.order.score(node) - self.depth_priority * node.depth
        self._store.urls.rescored(node)

    def visit(self, page: Node, edges: list[Edge], out_degree: int) -> None:
        with self._order_state():
            lesson = self.order.visit(page, edges, out_degree)
        for edge in edges:
            self.rescore(edge.target)
        if lesson is not None:
            self._store.add_lesson(lesson)

    def forward(self, source: Node, target: Node) -> None:
        with self._order_state():
            self.order.forward(source, target)
        self.rescore(target)

    def revise(self) -> None:
        with self._order_state():
            self.order.revise(self)

    @contextmanager
    def _order_state(self) -> Iterator[None]:
        before, self.order.state = self._store.notes.order, deepcopy(self._store.notes.order)
        yield
        if self.order.state != before:
            self._store.note(order=self.order.state)

    def out_links(self) -> Iterable[tuple[int, Sequence[int]]]:
        return self._store.links.graph()

    def waiting(self) -> Sequence[int]:
        return self._store.urls.queued()

    def reweigh(self, weights: Iterable[Weight]) -> list[int]:
        closed, rest = [], iter(weights)
        while batch := {id_: (weight, memo) for id_, weight, memo in islice(rest, BATCH)}:
            with self._store.edit():
                for node in self._store.urls.by_ids(batch):
                    if node.state == State.QUEUED:
                        node.weight, node.memo = batch[node.id]
                        self.rescore(node)
                    else:
                        closed.append(node.id)
        return closed

    def lessons(self, after: int, most: int) -> Iterable[tuple[int, bytes]]:
        return self._store.lessons(after, most)
