"""URLs that come from elsewhere than a page's links: seeds, sitemaps, redirects and a spider."""

from datetime import datetime

from crawler_project.frontier.linker import Linker
from crawler_project.model import (
    ROBOTS_MARK,
    SITEMAP_MARK,
    Boost,
    Node,
    OwnRequest,
    Revisit,
    State,
    Via,
)
from crawler_project.page.sitemaps import Sitemap
from crawler_project.reasons import Reason
from crawler_project.store.store import Store

SITEMAP_LEVELS = 8  # robots.txt, an index, an index in it and a sitemap, each with a redirect
EARLY_SITEMAPS = 20  # of one index; the rest are read when the queue runs dry
MAX_BOUNCES = 2
_SET_A_COOKIE = "set a cookie"


class Intake:
    def __init__(self, store: Store, linker: Linker, max_hops: int = 20) -> None:
        self._store, self._urls, self._linker = store, store.urls, linker
        self._scorer, self._max_hops = linker.scorer, max_hops

    def add_seeds(self, urls: list[str], boost: float = Boost.SEED) -> None:
        with self._store.edit():
            self._linker.expect(urls := [self._linker.untrack(url) for url in urls])
            for url in urls:
                node = self._start(*self._linker.arrive(url, 0, None, Via.SEED))
                is_waiting = node.standing == State.QUEUED and node.boost < boost
                if is_waiting and self._scorer.order.seeds_first:
                    node.boost = boost
                    self._urls.changed(node)

    def _start(self, node: Node, is_new: bool) -> Node:
        if is_new and node.state == State.QUEUED:
            self._scorer.start(node)
        return node

    def add_request(self, url: str, parent: Node | None, priority: int, own: OwnRequest) -> bool:
        """Queues a spider's own request, unless its URL is refused or has had its turn."""
        with self._store.edit():
            depth, parent_id = (parent.depth + 1, parent.id) if parent else (0, None)
            node, _ = self._linker.arrive(url, depth, parent_id, Via.LINK)
            if node.custom == Node.SENT:  # the spider asks for it anew
                node.custom = node.bounces = 0
                self._linker.admit(node)
            if node.state == State.QUEUED or (node.state == State.REFUSED and not own.secret):
                node.boost = node.boost if node.via == Via.SEED else priority
                self._urls.attach(node, *own)
            elif node.state == State.REFUSED:
                self._urls.erase_request(node)
            return node.state == State.QUEUED

    def add_sitemaps(self, urls: list[str], parent: Node | None = None) -> None:
        level = parent.hops + 1 if parent else 0
        urls = [url + SITEMAP_MARK for url in urls if level < SITEMAP_LEVELS]
        with self._store.edit():
            self._linker.expect(urls)
            for position, url in enumerate(urls):
                node, is_new = self._linker.arrive(url, 0, parent.id if parent else None, Via.LINK)
                if is_new:
                    early = position < EARLY_SITEMAPS
                    node.hops, node.boost = level, Boost.SITEMAP if early else Boost.LAST
                    self._urls.changed(node)

    def add_listed(self, source: Node, sitemap: Sitemap, *, private: bool) -> None:
        with self._store.edit():
            self.add_sitemaps(sitemap.sitemaps, source)
            pages = {self._linker.untrack(url): when for url, when in sitemap.pages.items()}
            known = self._linker.expect(pages)
            for url, changed in pages.items():
                node = self._start(*self._linker.arrive(url, source.depth + 1, source.id, Via.LINK))
                if changed and node.was == State.SAVED and node.state == State.QUEUED:
                    self._guide_revisit(node, changed)
            if private:
                listed = [*pages, *(url + SITEMAP_MARK for url in sitemap.sitemaps)]
                self._store.hosts.trust({known[url].host for url in listed if url in known})

    def _guide_revisit(self, node: Node, changed: datetime) -> None:
        """lastmod is often wrong, so it moves a revisit but never cancels it."""
        if page := self._store.pages.get(node.id):
            is_newer = changed >= datetime.fromisoformat(page.record.fetched_at)
            node.boost = node.boost % 1 + (Boost.CHANGED if is_newer else Boost.LAST)
            self._urls.changed(node)

    def add_redirect(
        self, node: Node, url: str, status: int, saved: Revisit, *, set_cookie: bool
    ) -> Node | Reason:
        """The target joins its own host's queue, ahead of the rest, if it is still to be had."""
        if node.hops >= self._max_hops:
            return Reason.TOO_MANY_REDIRECTS
        clean = self._linker.untrack(url)
        url = url if clean == node.address and url != node.address else clean
        mark, parent = node.url[len(node.address) :], node.parent
        if node.is_robots and url != node.address:
            mark, parent = ROBOTS_MARK, parent or node.id
        target, _ = self._linker.arrive(url + mark, node.depth, parent, node.via)
        in_loop = self._leads_to(target, node)
        if in_loop and target.bounces >= MAX_BOUNCES:
            return Reason.REDIRECT_LOOP
        is_own = bool(node.custom)
        if target is not node:
            self._store.record(
                node,
                State.REDIRECTED,
                None,
                f"HTTP {status}{f', and {_SET_A_COOKIE}' * set_cookie}",
                revisit=saved,
            )
            node.target = target.id
        if is_own and not target.is_page and target.state > State.REFUSED and not in_loop:
            target.custom = 0
            self._linker.admit(target)
        # Many sites send a visitor round once, to give it a cookie.
        if (in_loop or _SET_A_COOKIE in (target.detail or "")) and target.bounces < MAX_BOUNCES:
            target.bounces, target.target = target.bounces + 1, None
            self._urls.move(target, State.QUEUED)
        if target.state == State.QUEUED:
            if target is not node:
                self._scorer.forward(node, target)
            target.hops, target.boost = node.hops + 1, Boost.REDIRECT
            self._urls.changed(target)
        return target

    def detour(self, node: Node, url: str) -> bool:
        """A revisit was sent to a known redirect, as for a cookie. It waits behind that."""
        door = self._urls.find(url)
        if not door or door.standing != State.REDIRECTED or node.bounces >= MAX_BOUNCES:
            return False
        node.bounces, door.boost = node.bounces + 1, Boost.REDIRECT
        for waiting in node, door:
            waiting.was = waiting.standing
            self._urls.move(waiting, State.QUEUED, waiting.reason)
        return True

    def _leads_to(self, start: Node, goal: Node) -> bool:
        for _ in range(self._max_hops + 1):
            if start is goal or start.target is None or start.state != State.REDIRECTED:
                break
            (start,) = self._urls.by_ids([start.target])
        return start is goal
