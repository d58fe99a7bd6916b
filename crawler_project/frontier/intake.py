"""URLs that come from elsewhere than a page's links: seeds, sitemaps, redirects and a spider."""

from datetime import datetime

from crawler_project.content.sitemaps import Sitemap
from crawler_project.frontier.linker import Linker
from crawler_project.model import SITEMAP_MARK, Boost, Node, State, Via
from crawler_project.reasons import Reason
from crawler_project.store.store import Store

SITEMAP_LEVELS = 4  # robots.txt, an index, an index in it, a sitemap
EARLY_SITEMAPS = 20  # of one index; the rest are read when the queue runs dry
MAX_BOUNCES = 2
_SET_A_COOKIE = "set a cookie"


class Intake:
    def __init__(self, store: Store, linker: Linker, max_hops: int = 20) -> None:
        self._store, self._urls, self._linker = store, store.urls, linker
        self._scorer, self._max_hops = linker.scorer, max_hops

    def add_seeds(self, urls: list[str]) -> None:
        with self._store.edit():
            for url in urls:
                self._start(*self._linker.arrive(self._linker.untrack(url), 0, None, Via.SEED))

    def _start(self, node: Node, is_new: bool) -> None:
        if is_new and node.state == State.QUEUED:
            self._scorer.order.start(node)
            self._scorer.rescore(node)

    def add_request(self, url: str, parent: Node | None, priority: int, request: bytes) -> bool:
        """Queues a spider's own request, unless its URL is refused or has had its turn."""
        with self._store.edit():
            depth, parent_id = (parent.depth + 1, parent.id) if parent else (0, None)
            node, _ = self._linker.arrive(url, depth, parent_id, Via.LINK)
            if node.state in (State.QUEUED, State.REFUSED):
                node.boost = priority
                self._urls.attach(node, request)
            return node.state == State.QUEUED

    def add_sitemaps(self, urls: list[str], parent: Node | None = None) -> None:
        level = parent.hops + 1 if parent else 0
        with self._store.edit():
            for position, url in enumerate(urls if level < SITEMAP_LEVELS else ()):
                node, is_new = self._linker.arrive(
                    url + SITEMAP_MARK, 0, parent.id if parent else None, Via.LINK
                )
                if is_new:
                    early = position < EARLY_SITEMAPS
                    node.hops, node.boost = level, Boost.SITEMAP if early else Boost.LAST
                    self._urls.changed(node)

    def add_listed(self, source: Node, sitemap: Sitemap) -> None:
        with self._store.edit():
            self.add_sitemaps(sitemap.sitemaps, source)
            pages = {self._linker.untrack(url): when for url, when in sitemap.pages.items()}
            known = self._urls.load(pages)
            for url, changed in pages.items():
                if url in known:
                    node, _ = self._linker.arrive(url, source.depth + 1, source.id, Via.LINK)
                    if changed and node.was == State.SAVED and node.state == State.QUEUED:
                        self._guide_revisit(node, changed)
                else:
                    self._start(*self._linker.arrive(url, source.depth + 1, source.id, Via.LINK))

    def _guide_revisit(self, node: Node, changed: datetime) -> None:
        """lastmod is often wrong, so it moves a revisit but never cancels it."""
        if page := self._store.pages.get(node.id):
            is_newer = changed >= datetime.fromisoformat(page.record.fetched_at)
            node.boost = node.boost % 1 + (Boost.CHANGED if is_newer else Boost.LAST)
            self._urls.changed(node)

    def add_redirect(self, node: Node, url: str, *, set_cookie: bool) -> Node | Reason:
        """The target joins its own host's queue, ahead of the rest, if it is still to be had."""
        if node.hops >= self._max_hops:
            return Reason.TOO_MANY_REDIRECTS
        clean = self._linker.untrack(url)
        url = url if clean == node.address and url != node.address else clean
        mark = node.url[len(node.address) :]
        target, _ = self._linker.arrive(url + mark, node.depth, node.parent, node.via)
        in_loop = self._leads_to(target, node)
        if in_loop and target.bounces >= MAX_BOUNCES:
            return Reason.REDIRECT_LOOP
        if target is not node:
            self._store.record(node, State.REDIRECTED, None, _SET_A_COOKIE if set_cookie else None)
            node.target = target.id
        # Many sites send a visitor round once, to give it a cookie.
        if (in_loop or target.detail == _SET_A_COOKIE) and target.bounces < MAX_BOUNCES:
            target.bounces, target.target = target.bounces + 1, None
            self._urls.move(target, State.QUEUED)
        if target.state == State.QUEUED:
            if target is not node:
                self._scorer.forward(node, target)
            target.hops, target.boost = node.hops + 1, Boost.REDIRECT
            self._urls.changed(target)
        return target

    def _leads_to(self, start: Node, goal: Node) -> bool:
        for _ in range(self._max_hops + 1):
            if start is goal or start.target is None or start.state != State.REDIRECTED:
                break
            (start,) = self._urls.by_ids([start.target])
        return start is goal
