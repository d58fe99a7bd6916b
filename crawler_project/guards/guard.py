"""Has the last word on each URL before it is fetched, and learns from each that was."""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from crawler_project.guards.junk import Finding, JunkFilter, Visit, trails_from
from crawler_project.guards.seen import Recent, Seen
from crawler_project.guards.stops import Stop
from crawler_project.model import Link, Node, PriorityClass, State, Via
from crawler_project.reasons import Reason
from crawler_project.store import turns
from crawler_project.store.store import Store
from crawler_project.urls.address import host_of, path_of

SWEEP = 200  # URLs are judged at once, since junk seldom comes alone
LIFTS_FOR_A_PAGE = 100  # URLs that may be sorted again, for each page that is fetched
ANCESTORS = 3  # of a novel page, whose trails it proves to be of use
SAVE_EVERY = 1.0  # seconds

_IS_A_STATIC_FILE = re.compile(
    r"(?i)\.(?:css|m?js|a?png|avif|gif|ico|jpe?g|svg|webp|eot|[ot]tf|woff2?|mp[34]|og[gv]|webm)$"
).search


@dataclass(frozen=True)
class Policy:
    patience: int = 0  # with 0, nothing is taken for junk
    skips: bool = True
    puts_off_below: float = 0.0  # an expected yield
    is_logged_in: Callable[[str], bool] = lambda url: False


@dataclass
class _Site:
    junk: JunkFilter
    samples: set[int] = field(default_factory=set)  # URLs that are let through a stop
    has_put_off: bool = False
    lift_debt: int = 0  # URLs that were sorted again, and are not yet paid for with pages


class Guard:
    """It is called inside the store's transaction."""

    def __init__(self, store: Store, policy: Policy) -> None:
        self._store, self._policy = store, policy
        self._recent = Recent()
        self._sites: dict[int, _Site] = {}
        self._unsaved: set[int] = set()
        self._saved_at = time.monotonic()

    def load(self, hosts: dict[int, str]) -> None:
        learnt = self._store.learning.of(hosts)
        for id_, name in hosts.items():
            state, keys = learnt.get(id_, ({}, []))
            self._recent.add(keys)
            junk = JunkFilter(name, self._policy.patience, Seen(id_, self._recent), state)
            self._sites[id_] = _Site(junk, has_put_off=bool(state))

    def forget(self, host: int) -> None:
        self._sites.pop(host, None)

    def save(self) -> None:
        for host in self._unsaved & self._sites.keys():
            junk = self._sites[host].junk
            self._store.learning.put(host, junk.state(), junk.seen.unsaved)
            junk.seen.unsaved = []
        self._unsaved, self._saved_at = set(), time.monotonic()

    def _site_of(self, node: Node) -> _Site:
        if node.host not in self._sites:
            self.load({node.host: host_of(node.url)})
        return self._sites[node.host]

    def lets_go(self, node: Node) -> bool:
        """False means that it has refused the URL, or put it behind others."""
        if not (_is_a_found_page(node) or node.is_resource):
            return True
        sign = self._policy.is_logged_in(node.url) and self._sign_of_action(node)
        if sign:
            turns.refuse(self._store, node, Reason.ACTION, sign, counted=False)
            return False
        if not self._holds_back(node):
            return True
        self._store.urls.flush()
        for other in self._store.urls.best_of(node.host, SWEEP):
            self._holds_back(other)
        return False

    def _sign_of_action(self, node: Node) -> str | None:
        from crawler_project.guards.actions import sign_of_action  # only a login needs it

        if node.is_resource and node.embedded and _IS_A_STATIC_FILE(path_of(node.url)):
            return None  # a browser loads it at each visit, so delete.png?v=2 deletes nothing
        page, link, others = self._store.links.leading_to(node)
        return sign_of_action(link or Link(node.url), page, others)

    def _holds_back(self, node: Node) -> bool:
        if not self._may_be_junk(node):
            return False
        site = self._site_of(node)
        if node.id in site.samples:
            return self._put_off(node, site)
        return self._skip(node, site) or self._put_off(node, site)

    def _may_be_junk(self, node: Node) -> bool:
        is_under_way = node.is_revisit or node.priority_class == PriorityClass.REDIRECT
        return bool(self._policy.patience) and _is_a_found_page(node) and not is_under_way

    def _skip(self, node: Node, site: _Site) -> bool:
        found = self._policy.skips and site.junk.reason_to_skip(node, self._store.urls.parent_of)
        if not found:
            return False
        stop, evidence = found
        self._unsaved.add(node.host)
        if evidence.is_sample():
            site.samples.add(node.id)
            return False
        turns.refuse(self._store, node, *stop, counted=False)
        return True

    def _put_off(self, node: Node, site: _Site) -> bool:
        if not self._policy.puts_off_below or node.priority_class != PriorityClass.NORMAL:
            return False
        expected = site.junk.expected_yield(node)
        if expected >= self._policy.puts_off_below or _priority_for(expected) >= node.priority:
            return False
        node.priority, site.has_put_off = _priority_for(expected), True
        self._store.urls.changed(node)
        return True

    def sort_in(self, arrivals: Iterable[Node]) -> None:
        """This puts URLs off at once. Finding each at the head of a shared queue is slow."""
        for node in arrivals:
            site = self._sites.get(node.host)
            if site and site.has_put_off and node.state == State.QUEUED and self._may_be_junk(node):
                self._put_off(node, site)

    def observe(self, visit: Visit) -> Finding:
        node = visit.node
        if not self._policy.patience or not node.is_page:
            return Finding(is_novel=True)
        site = self._site_of(node)
        site.samples.discard(node.id)
        if node.is_revisit:
            finding = Finding(site.junk.measure(node.url, visit.content).is_novel)
        else:
            finding = self._learn(visit, site)
        self._unsaved.add(node.host)
        if time.monotonic() > self._saved_at + SAVE_EVERY:
            self.save()
        return finding

    def _learn(self, visit: Visit, site: _Site) -> Finding:
        node = visit.node
        finding = site.junk.observe(visit)
        self._reopen(node.host, finding.lifted)
        if finding.is_novel and node.via == Via.STALE:
            self._reopen(node.host, site.junk.excuse_trails(self._ancestors(node)))
        site.lift_debt = max(0, site.lift_debt - LIFTS_FOR_A_PAGE)
        if site.has_put_off and not site.lift_debt and _has_done_better(node, site):
            site.lift_debt, site.has_put_off = self._store.urls.lift(node.host), False
        return finding

    def _reopen(self, host: int, stops: Iterable[Stop]) -> None:
        for stop in stops:
            self._store.urls.reopen(host, *stop)

    def _ancestors(self, node: Node) -> list[Node]:
        line = [node]
        while len(line) <= ANCESTORS and line[-1].via == Via.STALE and line[-1].parent:
            line += self._store.urls.by_ids([line[-1].parent])
        return [ancestor for ancestor in line[1:] if ancestor.host == node.host]

    def mark_trails(self, page: Node, targets: list[Node]) -> None:
        """These URLs have been found first on a page that brought nothing new."""
        trails = trails_from(page, (target.url for target in targets))
        for target, trail in zip(targets, trails, strict=True):
            self._store.urls.set_trail(target, trail)


def _is_a_found_page(node: Node) -> bool:
    """What the user or a spider has asked for is never judged."""
    return node.is_page and node.via != Via.SEED and not node.request


def _priority_for(expected_yield: float) -> float:
    """It is negative, so that the URL goes after all that have not been put off."""
    return expected_yield - 1


def _has_done_better(node: Node, site: _Site) -> bool:
    """It had been put off, and now its pattern deserves an earlier place."""
    return node.priority < 0 and _priority_for(site.junk.expected_yield(node)) > node.priority
