"""Joins an order to the store."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from itertools import islice
from numbers import Real

from crawler_project.errors import UserCode
from crawler_project.model import Edge, Node, State
from crawler_project.orders.base import Order, Weight
from crawler_project.page.document import Document
from crawler_project.reasons import Reason
from crawler_project.store.inbox import Credit
from crawler_project.store.store import Store

BATCH = 5000  # rows in one transaction


class Scorer:
    """Applies an order's scores, less DEPTH_PRIORITY for each level. It is the order's `Graph`."""

    def __init__(self, store: Store, order: Order, depth_priority: float = 0) -> None:
        self._store, self.order, self.depth_priority = store, order, depth_priority
        self.marks: Callable[[], dict[int, bool]] = dict
        self.document: Callable[[int], Document | None] = lambda id_: None
        self.blame = UserCode(f"The order {type(order).__name__}")

    def rescore(self, *nodes: Node) -> None:
        with self.blame:
            for node in nodes:
                score = self.order.score(node)
                if not (isinstance(score, float | int | Real) and math.isfinite(score)):
                    raise ValueError(f"score() gave {score!r} for {node.url}, not a number")
                if not (node.memo is None or isinstance(node.memo, str)):
                    raise TypeError(f"the memo of {node.url} is {node.memo!r}, not a string")
                node.score = float(score) - self.depth_priority * node.depth
                node.weight = float(node.weight)
                self._store.urls.rescored(node)

    def start(self, node: Node) -> None:
        if node.is_page:
            with self._order_state():
                self.order.start(node)
        self.rescore(node)

    def catch_up(self, page: Node, edges: list[Edge], out_degree: int) -> None:
        with self._order_state():
            self.order.catch_up(page, edges, out_degree)
        self.rescore(*[edge.target for edge in edges])

    def visit(self, page: Node, edges: list[Edge], out_degree: int) -> None:
        edges, own = (
            self._post_credits(page, edges, out_degree) if self._store.shared else (edges, edges)
        )
        with self._order_state():
            observation = self.order.visit(page, edges, out_degree)
        self.rescore(*[edge.target for edge in own])
        if observation is not None:
            self._store.add_observation(observation)

    def _post_credits(
        self, page: Node, edges: list[Edge], out_degree: int
    ) -> tuple[list[Edge], list[Edge]]:
        """Another host's owner credits its URLs. Returns all with stand-ins, and then the rest."""
        every, own = [], []
        for link, target in edges:
            if self._store.urls.is_own(target.host):
                own.append(Edge(link, target))
                every.append(own[-1])
                continue
            every.append(Edge(link, replace(target)))
            if self.order.rescores:
                credit = Credit(page.id, out_degree, target.id, link.anchor, link.role)
                self._store.inbox.credit(target.host, credit)
        return every, own

    def forward(self, source: Node, target: Node) -> None:
        if source.is_page:
            with self._order_state():
                self.order.forward(source, target)
        self.rescore(target)

    def revise(self) -> None:
        with self._order_state():
            self.order.revise(self)

    @contextmanager
    def _order_state(self) -> Iterator[None]:
        before = self._store.notes.order
        self.order.state = deepcopy(before) if before else {}
        with self.blame:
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
                    if node.state != State.QUEUED and node.reason != Reason.PENDING:
                        closed.append(node.id)
                    elif node.state == State.QUEUED and self._store.urls.is_own(node.host):
                        node.weight, node.memo = batch[node.id]
                        self.rescore(node)
        return closed

    def observations(self, after: int, most: int) -> Iterable[tuple[int, bytes]]:
        return self._store.observations.after(after, most)
