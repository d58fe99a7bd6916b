"""Replays a crawl order on a stored link graph, with no network and no database."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass

from crawler_project.model import Edge, Link, Node, State
from crawler_project.orders.base import Order, Weight


@dataclass
class LinkGraph:
    """Only pages that were fetched, since what the others link to is not known."""

    pages: Mapping[int, tuple[str, int]]  # URL and host, by id
    links: Mapping[int, Sequence[int]]  # in each page's own order
    roles: Mapping[int, bytes]
    starts: Sequence[int]  # the seeds, and what sitemaps listed
    seeds: Container[int]


class Replay:
    def __init__(self, graph: LinkGraph, order: Order) -> None:
        self._graph, self._order = graph, order
        self._depth_priority = int(order.name == "bfs")
        self._nodes: dict[int, Node] = {}
        self._found: dict[int, int] = {}  # the order in which they were found
        self._heaps: defaultdict[int, list[tuple[bool, float, int, int]]] = defaultdict(list)
        self._queued: Counter[int] = Counter()
        self._by_host = type(order).host_score is not Order.host_score
        self.fetched: list[int] = []

    def run(self) -> list[int]:
        for id_ in self._graph.starts:
            node = self._node(id_, 0)
            self._order.start(node)
            self._enqueue(node)
        while page := self._next():
            page.state = State.DONE
            self.fetched.append(page.id)
            self._visit(page)
            self._order.revise(self)
        return self.fetched

    def _queue_of(self, host: int) -> int:
        """Unless the order chooses among hosts, all share one queue."""
        return host if self._by_host else 0

    def marks(self) -> dict[int, bool]:
        return {}

    def document(self, id_: int) -> None:
        return None

    def _node(self, id_: int, depth: int) -> Node:
        url, host = self._graph.pages[id_]
        self._found[id_] = len(self._found)
        self._queued[self._queue_of(host)] += 1
        return self._nodes.setdefault(id_, Node(id_, url, host, depth=depth))

    def _visit(self, page: Node) -> None:
        links, edges = self._graph.links.get(page.id, ()), []
        for id_, role in zip(links, self._graph.roles.get(page.id, b""), strict=True):
            known = self._nodes.get(id_)
            if known is None or (known.state == State.QUEUED and self._order.rescores):
                target = known or self._node(id_, page.depth + 1)
                edges.append(Edge(Link(target.url, "", role), target))
        self._order.visit(page, edges, len(links))
        for edge in edges:
            self._enqueue(edge.target)

    def _enqueue(self, node: Node) -> None:
        node.score = self._order.score(node) - self._depth_priority * node.depth
        is_first = self._order.seeds_first and node.id in self._graph.seeds
        entry = not is_first, -node.score, self._found[node.id], node.id
        heapq.heappush(self._heaps[self._queue_of(node.host)], entry)

    def _next(self) -> Node | None:
        hosts = +self._queued
        if not hosts:
            return None
        host = max(hosts, key=lambda host: self._order.host_score(hosts[host]))
        self._queued[host] -= 1
        while True:
            _, score, _, id_ = heapq.heappop(self._heaps[host])
            node = self._nodes[id_]
            if node.state == State.QUEUED and node.score == -score:
                return node

    def out_links(self) -> Iterable[tuple[int, Sequence[int]]]:
        return ((id_, self._graph.links.get(id_, ())) for id_ in self.fetched)

    def waiting(self) -> Sequence[int]:
        return [id_ for id_, node in self._nodes.items() if node.state == State.QUEUED]

    def reweigh(self, weights: Iterable[Weight]) -> list[int]:
        closed = []
        for id_, weight, memo in weights:
            node = self._nodes[id_]
            if node.state == State.QUEUED:
                node.weight, node.memo = weight, memo
                self._enqueue(node)
            else:
                closed.append(id_)
        return closed

    def observations(self, after: int, most: int) -> Iterable[tuple[int, bytes]]:
        return ()
