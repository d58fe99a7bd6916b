"""Turns links into queued or refused URLs. Call it inside the store's transaction."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from crawler_project.details import Detail
from crawler_project.frontier.admission import Admission
from crawler_project.frontier.scoring import Scorer
from crawler_project.model import (
    Edge,
    Link,
    LinkRole,
    Node,
    PriorityClass,
    Role,
    State,
    StoredRequest,
    Via,
    key_of,
)
from crawler_project.reasons import Reason
from crawler_project.store.store import Store
from crawler_project.urls.address import TrackingFilter, host_of

_QUEUED, _REFUSED, _TOO_DEEP = State.QUEUED.value, State.REFUSED.value, Reason.DEPTH.value
_BARRED = Via.OFF_TOPIC.value  # from here on, a link is noted but not followed
_IMAGE_LINK, _VIA_IMAGE = LinkRole.IMAGE.value, Via.IMAGE.value
_EMBEDS = (LinkRole.IMAGE.value, LinkRole.FRAME.value)
_SENT = StoredRequest.SENT.value
# Refusals that a better link to the same URL can undo.
_ROUTE_REASONS = {Reason.DEPTH, Reason.IMAGE, Reason.NOFOLLOW, Reason.OFF_TOPIC, Reason.TRAP}
_ROUTE_REASONS |= {Reason.PENDING}


class _Way(NamedTuple):
    node: Node
    depth: int
    parent: int | None
    via: int


class Linker:
    def __init__(
        self, store: Store, scorer: Scorer, admission: Admission, untrack: TrackingFilter
    ) -> None:
        self._store, self._urls, self.scorer = store, store.urls, scorer
        self.admission, self.untrack = admission, untrack
        self._finds_news = False
        # Passing a shorter path on to what lies behind a fetched page can cost much in a
        # depth-first crawl, so it is done only where depth decides something.
        self._exact_depths = admission.max_depth is not None or scorer.depth_priority > 0

    @contextmanager
    def finding_for(self, source: Node) -> Iterator[None]:
        """In a refresh, a URL is new if a revisit or another new page is the first to name it."""
        self._finds_news = bool(self._store.notes.round and (source.is_revisit or source.is_new))
        try:
            yield
        finally:
            self._finds_news = False

    def storable(self, url: str) -> str:
        """Of a URL that will be refused as too long, enough is kept to show that."""
        limit = self.admission.max_length
        return url[: limit + 1] if 0 < limit < len(url) and len(host_of(url)) < limit - 8 else url

    def tidy(self, page: Node, links: list[Link]) -> list[Link]:
        """The links without tracking parameters, each target once."""
        limit = self.admission.max_length or float("inf")
        doubtful = [link.url for link in links if "?" in link.url or len(link.url) > limit]
        if all(len(url) <= limit and self.untrack(url) == url for url in doubtful):
            return links
        tidied: dict[str, Link] = {}
        tracked: dict[str, str] = {}
        spellings: dict[str, list[tuple[str, str]]] = {}
        for link in links:
            clean = self.untrack(link.url)
            url, written = self.storable(clean), self.storable(link.url)
            if url != written:
                tracked[written] = url
            spellings.setdefault(url, []).append((written, link.anchor))
            tidied.setdefault(url, link if url == link.url else link._replace(url=url))
        self._refuse_tracked(page, tracked)
        for url in tracked.values():
            tidied[url] = tidied[url]._replace(spellings=tuple(spellings[url]))
        tidied.pop(page.url, None)
        return list(tidied.values())

    def _refuse_tracked(self, page: Node, tracked: dict[str, str]) -> None:
        known = self._urls.reserve(tracked)
        for url, clean in tracked.items():
            if url not in known:
                node = self._urls.add(url, page.depth + 1, page.id, Via.LINK)
                self._urls.move(node, _REFUSED, Reason.TRACKING, Detail.ADDRESS.of(address=clean))

    def new_among(self, links: list[Link]) -> list[Link]:
        known = self._urls.reserve([link.url for link in links])
        return [link for link in links if link.url not in known]

    def follow(self, page: Node, links: list[Link], via: int, *, private: bool) -> None:
        self.scorer.visit(page, *self.connect(page, links, via, private=private))

    def connect(
        self, page: Node, links: list[Link], via: int, *, private: bool
    ) -> tuple[list[Edge], int]:
        """This stores a page's links, and gives those for the order, and how many count."""
        known = self._urls.reserve([link.url for link in links])
        rescores = self.scorer.order.rescores
        targets, edges, out_degree = [], [], 0
        for link in links:
            found = known.get(link.url)
            node = self._target_of(page, link, via, found)
            targets.append(node)
            # What is too deep gathers its backlinks too, since a shorter path may let it in.
            if via < _BARRED and (node.state != _REFUSED or node.reason == _TOO_DEEP):
                out_degree += 1
                if node.state <= _REFUSED and (rescores or found is None):
                    edges.append(Edge(link, node))
        ids = [node.id for node in targets]
        self._store.links.put(page.id, ids, links, followed=via < _BARRED)
        if private:
            self._store.hosts.trust({node.host for node in targets} - {page.host})
        return edges, out_degree

    def _target_of(self, page: Node, link: Link, via: int, node: Node | None) -> Node:
        depth = page.depth + 1
        if link.role == _IMAGE_LINK:
            via = max(via, _VIA_IMAGE)
        if node is None:
            node = self._urls.add(link.url, depth, page.id, via)
            self._welcome(node)
        elif via < node.via or depth < node.depth:
            self.reach(node, depth, page.id, via)
        if link.role in _EMBEDS and not node.embedded:
            node.embedded = 1
            self._urls.changed(node)
        return node

    def expect(self, urls: Iterable[str], role: int = Role.PAGE) -> dict[str, Node]:
        """This looks up at once what is about to `arrive`."""
        return self._urls.reserve([key_of(self.storable(url), role) for url in urls])

    def arrive(
        self,
        url: str,
        depth: int,
        parent: int | None,
        via: int,
        role: int = Role.PAGE,
        tag: str = "",
    ) -> tuple[Node, bool]:
        """This adds one URL, or notes another way to it. It also says whether it is new."""
        key = key_of(self.storable(url), role, tag)
        node = self._urls.reserve([key]).get(key)
        if node:
            if node.is_dormant:
                self.admit(node)
            self.reach(node, depth, parent, via)
            return node, False
        node = self._urls.add(key, depth, parent, via, role)
        self._welcome(node)
        self.scorer.rescore(node)
        return node, True

    def _welcome(self, node: Node) -> None:
        self.admit(node)
        if self._finds_news and node.is_page:
            node.is_new = 1
            if node.state == _QUEUED:
                node.priority_class = PriorityClass.NEW
            self._urls.changed(node)

    def admit(self, node: Node) -> None:
        if node.request == _SENT:
            return
        reason = self.admission.refusal(node)
        state = _REFUSED if reason else _QUEUED
        if node.state != state or reason not in (None, node.reason):
            self._urls.move(node, state, reason)

    def reach(self, node: Node, depth: int, parent: int | None, via: int) -> None:
        """This notes a way to a known URL, which may be shorter or better than any before."""
        ways = deque([_Way(node, depth, parent, via)])
        while ways:
            way = ways.popleft()
            if self._take(way) and way.node.state == State.DONE:
                self._store.note(listing=None)  # its line in pages.jsonl is out of date
                ways.extend(self._ways_on_from(way.node))

    def _take(self, way: _Way) -> bool:
        """This says whether the way is shorter."""
        node, depth, parent, via = way
        is_shorter = via < _BARRED and (depth < node.depth or node.via >= _BARRED)
        if not is_shorter and via >= node.via:
            return False
        if node.via == Via.STALE and via < node.via and not node.request:
            node.priority = max(node.priority, 0.0)  # it was put off for want of such a link
        node.via = min(int(via), node.via)
        if is_shorter:
            node.depth, node.parent = depth, parent
        self._judge_again(node, via)
        return is_shorter

    def _judge_again(self, node: Node, via: int) -> None:
        self._urls.changed(node)
        if node.state == _REFUSED and (node.reason in _ROUTE_REASONS or via == Via.SEED):
            self.admit(node)
        if node.state == _QUEUED:
            self.scorer.rescore(node)

    def _ways_on_from(self, page: Node) -> list[_Way]:
        self._urls.flush()
        if page.target is not None:
            targets = self._urls.by_ids([page.target])
            return [_Way(node, page.depth, page.parent, page.via) for node in targets]
        if not self._exact_depths:
            return []
        rows = self._store.links.of([page.id])
        ids = [id_ for row in rows if row.followed for id_ in row.targets]
        return [_Way(node, page.depth + 1, page.id, node.via) for node in self._urls.by_ids(ids)]
