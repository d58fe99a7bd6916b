"""Turns links into queued or refused URLs. Call it inside the store's transaction."""

from collections import deque
from collections.abc import Iterable

from crawler_project.frontier.admission import Admission
from crawler_project.frontier.scoring import Scorer
from crawler_project.model import Edge, Link, LinkKind, Node, State, Via
from crawler_project.reasons import Reason
from crawler_project.store.store import Store
from crawler_project.urls.address import TrackingFilter, host_of

_QUEUED, _REFUSED, _TOO_DEEP = State.QUEUED.value, State.REFUSED.value, Reason.DEPTH.value
_BARRED = Via.OFF_TOPIC.value  # from here on, a link is noted but not followed
_IMAGE_LINK, _VIA_IMAGE = LinkKind.IMAGE.value, Via.IMAGE.value
_FRAME = LinkKind.FRAME.value
# Refusals that a better link to the same URL can undo.
_ROUTE_REASONS = {Reason.DEPTH, Reason.IMAGE, Reason.NOFOLLOW, Reason.OFF_TOPIC, Reason.TRAP}
_ROUTE_REASONS |= {Reason.PENDING}


class Linker:
    def __init__(
        self, store: Store, scorer: Scorer, admission: Admission, untrack: TrackingFilter
    ) -> None:
        self._store, self._urls, self.scorer = store, store.urls, scorer
        self.admission, self.untrack = admission, untrack
        # Passing a shorter path on to what lies behind a fetched page can cost much in a
        # depth-first crawl, so it is done only where depth decides something.
        self._exact_depths = admission.max_depth is not None or scorer.depth_priority > 0

    def storable(self, url: str) -> str:
        """Of a URL that will be refused as too long, enough is kept to show that."""
        limit = self.admission.max_length
        return url[: limit + 1] if 0 < limit < len(url) and len(host_of(url)) < limit - 8 else url

    def tidy(self, page: Node, links: list[Link]) -> list[Link]:
        """The links without tracking parameters, each target once."""
        limit = self.admission.max_length or float("inf")
        if not any("?" in link.url or len(link.url) > limit for link in links):
            return links
        tidied: dict[str, Link] = {}
        tracked: dict[str, str] = {}
        for link in links:
            url = self.storable(clean := self.untrack(link.url))
            if clean != link.url:
                tracked[self.storable(link.url)] = url
            tidied.setdefault(url, link if url == link.url else link._replace(url=url))
        known = self._urls.reserve([url for url, clean in tracked.items() if url != clean])
        for url, clean in tracked.items():
            if url not in known and url != clean:
                node = self._urls.add(url, page.depth + 1, page.id, Via.LINK)
                self._urls.move(node, _REFUSED, Reason.TRACKING, clean)
        tidied.pop(page.url, None)
        return list(tidied.values())

    def new_among(self, links: list[Link]) -> list[Link]:
        known = self._urls.reserve([link.url for link in links])
        return [link for link in links if link.url not in known]

    def follow(self, page: Node, links: list[Link], via: int, *, private: bool) -> None:
        self.scorer.visit(page, *self.connect(page, links, via, private=private))

    def connect(
        self, page: Node, links: list[Link], via: int, *, private: bool
    ) -> tuple[list[Edge], int]:
        """Stores a page's links. Returns those that the order is to hear of, and how many count."""
        known = self._urls.reserve([link.url for link in links])
        depth, rescores = page.depth + 1, self.scorer.order.rescores
        ids, edges, out_degree = [], [], 0
        for link in links:
            route = max(via, _VIA_IMAGE) if link.kind == _IMAGE_LINK else via
            node = known.get(link.url)
            is_new = node is None
            if node is None:
                node = self._urls.add(link.url, depth, page.id, route)
                self.admit(node)
            elif route < node.via or depth < node.depth:
                self.reach(node, depth, page.id, route)
            ids.append(node.id)
            if link.kind == _FRAME and node.state == _QUEUED and not self._store.notes.has_frames:
                self._store.note(has_frames=True)
            # What is too deep gathers its backlinks too, since a shorter path may let it in.
            if route < _BARRED and (node.state != _REFUSED or node.reason == _TOO_DEEP):
                out_degree += 1
                if node.state <= _REFUSED and (rescores or is_new):
                    edges.append(Edge(link, node))
        self._store.links.put(page.id, ids, links, followed=via < _BARRED)
        if private:
            self._store.hosts.trust({known[link.url].host for link in links} - {page.host})
        return edges, out_degree

    def expect(self, urls: Iterable[str]) -> dict[str, Node]:
        """Looks up at once what is about to `arrive`."""
        return self._urls.reserve([self.storable(url) for url in urls])

    def arrive(self, url: str, depth: int, parent: int | None, via: int) -> tuple[Node, bool]:
        """Adds one URL, or notes another way to it. Also says whether it is new."""
        if node := self._urls.reserve([url := self.storable(url)]).get(url):
            self.reach(node, depth, parent, via)
            return node, False
        node = self._urls.add(url, depth, parent, via)
        self.admit(node)
        self.scorer.rescore(node)
        return node, True

    def admit(self, node: Node) -> None:
        if node.custom == Node.SENT:
            return
        reason = self.admission.refusal(node)
        if node.state != (state := _REFUSED if reason else _QUEUED) or reason not in (
            None,
            node.reason,
        ):
            self._urls.move(node, state, reason)

    def reach(self, node: Node, depth: int, parent: int | None, via: int) -> None:
        """Notes a way to a known URL, which may be shorter or better than any before."""
        ways = deque([(node, depth, parent, via)])
        while ways:
            node, depth, parent, via = ways.popleft()
            shorter = via < _BARRED and (depth < node.depth or node.via >= _BARRED)
            if not shorter and via >= node.via:
                continue
            node.via = min(int(via), node.via)
            if shorter:
                node.depth, node.parent = depth, parent
            self._urls.changed(node)
            if node.state == _REFUSED and (node.reason in _ROUTE_REASONS or via == Via.SEED):
                self.admit(node)
            if node.state == _QUEUED:
                self.scorer.rescore(node)
            elif node.state > _REFUSED and shorter:
                self._store.note(listing=None)  # its line in pages.jsonl is out of date
                ways.extend(self._ways_on_from(node))

    def _ways_on_from(self, page: Node) -> list[tuple[Node, int, int | None, int]]:
        self._urls.flush()
        if page.target is not None:
            return [
                (n, page.depth, page.parent, page.via) for n in self._urls.by_ids([page.target])
            ]
        if not self._exact_depths:
            return []
        rows = self._store.links.of([page.id])
        ids = [id_ for row in rows if row.followed for id_ in row.targets]
        return [(node, page.depth + 1, page.id, node.via) for node in self._urls.by_ids(ids)]
