"""Judges the URLs found so far again when a rule changes, or a seed moves the scope."""

from dataclasses import dataclass
from typing import Any

from crawler_project.frontier.intake import Intake
from crawler_project.frontier.linker import Linker
from crawler_project.frontier.scoring import BATCH
from crawler_project.model import Edge, Link, Node, Role, State, Via
from crawler_project.reasons import Reason
from crawler_project.store.store import Store
from crawler_project.urls.address import origin_of
from crawler_project.urls.seeds import Seeds

# Refusals made when a URL's turn came, which admission knows nothing of.
_FOUND_LATER = {
    *(Reason.KIND, Reason.ACTION, Reason.LOGIN, Reason.NEEDS_BROWSER, Reason.TOO_MANY_ASSETS),
    *(Reason.ROBOTS, Reason.CRAWL_DELAY, Reason.PRIVATE, Reason.TRAP, Reason.DUPLICATE),
    *(Reason.TOO_LARGE, Reason.TOO_SLOW, Reason.RETRY_AFTER, Reason.DROPPED, Reason.SLOW_PATTERN),
}


# A change to one of these gives the URLs that it turned away another chance.
GUARD_SETTINGS = (
    *("ROBOTSTXT_OBEY", "CRAWL_DELAY_MAX", "ALLOW_PRIVATE_ADDRESSES", "TRAP_PATIENCE"),
    *("TRACKING_PARAMETERS", "DOWNLOAD_MAXSIZE", "DOWNLOAD_TIMEOUT", "PATTERN_TIMEOUT"),
    *("ROBOTS_META_OBEY", "ALLOW_ACTION_LINKS"),
)


@dataclass
class Rules:
    _store: Store
    _linker: Linker
    _seeds: Seeds
    _guards: list[object]  # the settings behind those later refusals
    _sitemaps: Intake | None  # takes each site's, if they are wanted
    are_due: bool = False
    _applied: dict[str, Any] | None = None

    def centre_scope(self) -> None:
        self._linker.admission.scope.centre_on(self._store.urls.seeds())

    def seed_moved(self, url: str) -> None:
        """New links are judged by the new scope at once, and earlier ones at the next `apply`."""
        if self._linker.admission.scope.kind == "prefix":  # the old folder must go at once too
            self.centre_scope()
        self._linker.admission.scope.widen(url)
        self._seeds.origins.add(origin_of(url))
        self.are_due = True

    def catch_up(self) -> None:
        """Another worker may have added or moved a seed, too."""
        ours, theirs = self._applied, self._store.notes.rules
        if self.are_due or (ours and theirs and ours["seeds"][:2] != theirs["seeds"][:2]):
            self.apply()

    def apply(self) -> None:
        scope = self._linker.admission.scope
        with self._store.edit():
            seeds = self._store.urls.seeds()
            scope.centre_on(seeds)
            ends = [seed for seed in seeds if seed.target is None]
            rules = self._described(ends)
            before = self._applied or self._store.notes.rules or rules
        self._judge_again(before, rules)
        self._store.note(rules=rules)
        self._applied, self.are_due = rules, False
        self._seeds.origins = {origin_of(seed.url) for seed in seeds}
        if self._sitemaps:
            origins = dict.fromkeys(origin_of(seed.url) for seed in ends)
            self._sitemaps.add_sitemaps([f"{origin}/robots.txt" for origin in origins], Role.ROBOTS)

    def _described(self, seeds: list[Node]) -> dict[str, Any]:
        admission, scope = self._linker.admission, self._linker.admission.scope
        return {
            "admission": [*admission.describe(), self._linker.scorer.depth_priority],
            "seeds": [len(seeds), sum(seed.id for seed in seeds), scope.kind, *scope.domains],
            "guards": self._guards,
        }

    def _judge_again(self, before: dict[str, Any], now: dict[str, Any]) -> None:
        if before["guards"] != now["guards"]:
            self._readmit(None, everything=True)
        elif before["admission"] != now["admission"]:
            self._readmit(None, everything=False)
        elif before["seeds"] != now["seeds"]:
            has_domains = self._linker.admission.scope.domains
            self._readmit(None if has_domains else Reason.SCOPE.value, everything=False)

    def _readmit(self, reason: str | None, *, everything: bool) -> None:
        last, let_in = 0, set[int]()
        while True:
            with self._store.edit():
                nodes = self._store.urls.unfetched(last, BATCH, reason)
                for node in nodes:
                    if self._may_change(node, everything=everything) and self._lets_in(node):
                        let_in.add(node.id)
            if not nodes:
                break
            last = nodes[-1].id
        if let_in and self._linker.scorer.order.rescores:
            self._give_backlinks(let_in)

    def _may_change(self, node: Node, *, everything: bool) -> bool:
        if node.reason == Reason.PENDING or node.is_dormant:
            return False
        if node.reason == Reason.TRACKING:
            return self._linker.untrack(node.url) == node.url
        return everything or node.reason not in _FOUND_LATER

    def _lets_in(self, node: Node) -> bool:
        """This admits it anew, and says whether it now needs the backlinks that it has missed."""
        was_credited = node.reason == Reason.DEPTH and bool(node.weight or node.memo)
        was_out = node.state == State.REFUSED and node.via != Via.SEED
        self._linker.admit(node)
        needs_backlinks = was_out and node.state == State.QUEUED and not was_credited
        if needs_backlinks:
            node.weight, node.memo = 0.0, None
        self._linker.scorer.rescore(node)
        return needs_backlinks

    def _give_backlinks(self, ids: set[int]) -> None:
        store = self._store
        for page in store.links.pages_linking_to(ids):
            with store.edit():
                (row,) = store.links.of([page])
                nodes = {node.id: node for node in store.urls.by_ids([page, *row.targets])}
                links = zip(map(nodes.get, row.targets), row.anchors, row.roles, strict=True)
                edges = [
                    Edge(Link(target.url, anchor, role), target)
                    for target, anchor, role in links
                    if target and row.followed and target.state != State.REFUSED
                ]
                due = [edge for edge in edges if edge.target.id in ids]
                self._linker.scorer.catch_up(nodes[page], due, len(edges))
