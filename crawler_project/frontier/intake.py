"""Takes in URLs that come from elsewhere than a page's links: seeds, sitemaps and a spider."""

from collections.abc import Sequence
from datetime import datetime

from crawler_project.frontier.linker import Linker
from crawler_project.model import (
    Node,
    OwnRequest,
    PriorityClass,
    Role,
    State,
    StoredRequest,
    Via,
    key_of,
)
from crawler_project.page.sitemaps import Sitemap
from crawler_project.store.store import Store
from crawler_project.urls.seeds import Seed

SITEMAP_LEVELS = 8  # robots.txt, an index, an index in it and a sitemap, each with a redirect
EARLY_SITEMAPS = 20  # of one index; the rest are read when the queue runs dry


class Intake:
    def __init__(self, store: Store, linker: Linker) -> None:
        self._store, self._urls = store, store.urls
        self._linker, self._scorer = linker, linker.scorer

    def add_seeds(self, seeds: Sequence[Seed], priority_class: int = PriorityClass.SEED) -> None:
        urls = [self._linker.untrack(seed.url) for seed in seeds]
        with self._store.edit():
            self._linker.expect(url for url, seed in zip(urls, seeds, strict=True) if not seed.tag)
            for url, seed in zip(urls, seeds, strict=True):
                node = self._start(url, 0, None, Via.SEED, seed.tag)
                is_waiting = node.state == State.QUEUED and not node.is_revisit
                if is_waiting and self._scorer.order.seeds_first:
                    node.priority_class = max(node.priority_class, priority_class)
                    self._urls.changed(node)

    def _start(self, url: str, depth: int, parent: int | None, via: int, tag: str = "") -> Node:
        node, is_new = self._linker.arrive(url, depth, parent, via, _role_for(tag), tag)
        if is_new and node.state == State.QUEUED:
            self._scorer.start(node)
        return node

    def add_request(
        self, url: str, tag: str, parent: Node | None, priority: int, own: OwnRequest
    ) -> bool:
        """This queues a spider's own request, unless its URL is refused or has had its turn."""
        with self._store.edit():
            depth, parent_id = (parent.depth + 1, parent.id) if parent else (0, None)
            node, _ = self._linker.arrive(url, depth, parent_id, Via.LINK, _role_for(tag), tag)
            if node.request == StoredRequest.SENT:  # the spider asks for it anew
                node.request, node.bounces = StoredRequest.NONE, 0
                self._linker.admit(node)
            if node.state == State.QUEUED or (node.state == State.REFUSED and not own.secret):
                if node.via != Via.SEED:
                    node.priority_class, node.priority = PriorityClass.NORMAL, priority
                self._urls.attach(node, *own)
            elif node.state == State.REFUSED:
                self._urls.erase_request(node)
            return node.state == State.QUEUED

    def add_sitemaps(self, urls: list[str], role: Role, parent: Node | None = None) -> None:
        level, parent_id = (parent.hops + 1, parent.id) if parent else (0, None)
        if level >= SITEMAP_LEVELS:
            return
        with self._store.edit():
            self._linker.expect(urls, role)
            for position, url in enumerate(urls):
                node, is_new = self._linker.arrive(url, 0, parent_id, Via.LINK, role)
                if is_new:
                    is_early = position < EARLY_SITEMAPS
                    node.hops = level
                    node.priority_class = PriorityClass.SITEMAP if is_early else PriorityClass.LAST
                    self._urls.changed(node)

    def add_listed(self, source: Node, sitemap: Sitemap, *, private: bool) -> None:
        with self._store.edit():
            self.add_sitemaps(sitemap.sitemaps, Role.SITEMAP, source)
            pages = {self._linker.untrack(url): when for url, when in sitemap.pages.items()}
            known = self._linker.expect(pages)
            for url, changed in pages.items():
                node = self._start(url, source.depth + 1, source.id, Via.LINK)
                if changed and node.is_revisit and node.state == State.QUEUED:
                    self._guide_revisit(node, changed)
            if private:
                listed = [*pages, *(key_of(url, Role.SITEMAP) for url in sitemap.sitemaps)]
                self._store.hosts.trust({known[key].host for key in known.keys() & listed})

    def _guide_revisit(self, node: Node, changed: datetime) -> None:
        """lastmod is often wrong, so it moves a revisit but never cancels it."""
        page = self._store.pages.get(node.id)
        if page:
            is_newer = changed >= datetime.fromisoformat(page.fetch.fetched_at)
            node.priority_class = PriorityClass.CHANGED if is_newer else PriorityClass.LAST
            self._urls.changed(node)


def _role_for(tag: str) -> Role:
    return Role.REQUEST if tag else Role.PAGE
