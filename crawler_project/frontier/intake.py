"""URLs that come from elsewhere than a page's links, and the queue's upkeep between runs."""

from datetime import datetime

from crawler_project.content.sitemaps import Sitemap
from crawler_project.frontier import boosts
from crawler_project.frontier.linker import Linker
from crawler_project.frontier.scoring import BATCH, Scorer
from crawler_project.model import SITEMAP_MARK, Node, State, Via
from crawler_project.reasons import TRANSIENT, Reason
from crawler_project.store.store import Store

SITEMAP_LEVELS = 4  # robots.txt, an index, an index in it, a sitemap
EARLY_SITEMAPS = 20  # of one index; the rest are read when the queue runs dry


class Intake:
    def __init__(self, store: Store, linker: Linker, scorer: Scorer) -> None:
        self._store, self._nodes, self._linker, self._scorer = store, store.nodes, linker, scorer

    def add_seeds(self, urls: list[str]) -> None:
        with self._store.edit():
            for url in urls:
                self._start(*self._linker.arrive(self._linker.untrack(url), 0, None, Via.SEED))

    def _start(self, node: Node, is_new: bool) -> None:
        if is_new and node.state == State.QUEUED:
            self._scorer.order.start(node)
            self._scorer.rescore(node)

    def seeds(self) -> list[Node]:
        self._nodes.flush()
        return [node for node in self._nodes.select("WHERE via = 0 ORDER BY id") if node.is_page]

    def centre_scope(self) -> None:
        self._linker.admission.scope.centre_on(self.seeds())

    def retry_failures(self) -> None:
        """What failed for want of an answer gets its place in the budget back, and goes first."""
        again = (
            f"SET state = 0, reason = NULL, detail = NULL, boost = {boosts.INTERRUPTED}, "
            f"turn = NULL WHERE state IN ({State.REFUSED}, {State.FAILED}) "
            "AND (via = 0 OR reason IN ?) AND turn IS "
        )
        with self._store.edit():
            transient = self._store.db.among([str(reason) for reason in TRANSIENT])
            self._store.update_urls(again + "NULL", transient)
            self._store.count("fetched", -self._store.update_urls(again + "NOT NULL", transient))
            self._store.update_urls("SET bounces = 0 WHERE bounces > 0")
            self._store.db.run("UPDATE hosts SET problem = NULL WHERE problem IS NOT NULL")

    def apply_rules(self, guards: list[object]) -> None:
        """Judges the URLs found so far again if any rule has changed, `guards` included."""
        with self._store.edit():
            self.centre_scope()
            seeds = [seed.id for seed in self.seeds() if seed.target is None]
            rules = {
                "admission": [*self._linker.admission.describe(), self._scorer.depth_priority],
                "seeds": [len(seeds), sum(seeds)],
                "guards": guards,
            }
            before = self._store.meta.get("rules", rules)
        if before["guards"] != guards or before["admission"] != rules["admission"]:
            self._readmit("state IN (0, 2)", everything=before["guards"] != guards)
        elif before["seeds"] != rules["seeds"]:
            self._readmit(f"state = 2 AND reason = '{Reason.SCOPE}'", everything=False)
        with self._store.edit():
            self._store.note("rules", rules)

    def _readmit(self, condition: str, *, everything: bool) -> None:
        last = 0
        while True:
            with self._store.edit():
                nodes = self._nodes.select(
                    f"WHERE id > ? AND {condition} ORDER BY id LIMIT {BATCH}", last
                )
                for node in nodes:
                    still_tracked = (
                        node.reason == Reason.TRACKING
                        and self._linker.untrack(node.url) != node.url
                    )
                    if not still_tracked and (everything or node.reason not in _FOUND_LATER):
                        self._linker.admit(node)
                        self._scorer.rescore(node)
            if not nodes:
                return
            last = nodes[-1].id

    def add_request(self, url: str, parent: Node | None, priority: int, request: bytes) -> bool:
        """Queues a spider's own request, unless its URL is refused or has had its turn."""
        with self._store.edit():
            depth, parent_id = (parent.depth + 1, parent.id) if parent else (0, None)
            node, _ = self._linker.arrive(url, depth, parent_id, Via.LINK)
            if node.state in (State.QUEUED, State.REFUSED):
                node.boost = priority
                self.attach_request(node, request)
            return node.state == State.QUEUED

    def attach_request(self, node: Node, request: bytes) -> None:
        node.custom = 1
        self._nodes.changed(node)
        self._store.db.put("requests", id=node.id, request=request)

    def add_sitemaps(self, urls: list[str], parent: Node | None = None) -> None:
        level = parent.hops + 1 if parent else 0
        with self._store.edit():
            for position, url in enumerate(urls if level < SITEMAP_LEVELS else ()):
                node, is_new = self._linker.arrive(
                    url + SITEMAP_MARK, 0, parent.id if parent else None, Via.LINK
                )
                if is_new:
                    early = position < EARLY_SITEMAPS
                    node.hops, node.boost = level, boosts.SITEMAP if early else boosts.LAST
                    self._nodes.changed(node)

    def add_listed(self, source: Node, sitemap: Sitemap) -> None:
        with self._store.edit():
            self.add_sitemaps(sitemap.sitemaps, source)
            pages = {self._linker.untrack(url): when for url, when in sitemap.pages.items()}
            known = self._nodes.load(pages)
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
            node.boost = node.boost % 1 + (boosts.CHANGED if is_newer else boosts.LAST)
            self._nodes.changed(node)


# Refusals made when a URL's turn came, which admission knows nothing of.
_FOUND_LATER = {
    *(Reason.ROBOTS, Reason.CRAWL_DELAY, Reason.PRIVATE, Reason.TRAP, Reason.DUPLICATE),
    *(Reason.TOO_LARGE, Reason.TOO_SLOW, Reason.RETRY_AFTER, Reason.DROPPED, Reason.SLOW_PATTERN),
}
