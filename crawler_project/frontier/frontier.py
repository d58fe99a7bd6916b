"""Hands out the best URL among the hosts that may be asked now, within the budget."""

import heapq
import math
import time
from collections.abc import Callable, Collection
from itertools import count
from typing import Any, NamedTuple

from cachetools import LRUCache

from crawler_project.frontier.budget import Budget, Limits
from crawler_project.frontier.leases import Host, Lease
from crawler_project.frontier.pace import TRANSIT, Pace
from crawler_project.frontier.scoring import Scorer
from crawler_project.guards.guard import Guard
from crawler_project.model import Node, PriorityClass, State
from crawler_project.store.store import Store

HANDOVER = 0.5  # seconds by which a former owner's last request may have left late
FORMER_HOSTS = 50_000
SPARE_LEASES = 4  # a host's other URLs go on while this many wait to be retried

Rank = tuple[float, ...]  # the least goes first


class _Ready(NamedTuple):
    """A host's best choice. It is out of date once the host has another version."""

    rank: Rank
    serial: int
    version: int
    host: Host
    choice: Node | Lease


class Frontier:
    """The queue is in the store. In memory there is only a little for each host."""

    def __init__(
        self,
        store: Store,
        scorer: Scorer,
        limits: Limits,
        guard: Guard,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._store, self._scorer, self.limits = store, scorer, limits
        self.guard, self.clock = guard, clock
        self.wake: Callable[[], None] = lambda: None  # called when `next_alarm` may have moved
        self._by_levels = scorer.depth_priority > 0 and not scorer.order.rescores
        self._serial = count()
        self.hosts: dict[int, Host] = {}
        self._named: dict[str, Host] = {}
        # Of hosts that it gave up, and may get back
        self._former_paces: LRUCache[int, Pace] = LRUCache(FORMER_HOSTS)
        self.leases: set[Lease] = set()
        self.leased = 0  # in this run
        self.budget = Budget(store, limits)
        self._in_flight = 0
        self._dirty: set[Host] = set()
        self._ready: list[_Ready] = []
        self._alarms: list[tuple[float, int, Host]] = []

    def adopt(self, ids: Collection[int]) -> None:
        """Takes charge of hosts."""
        for row in self._store.hosts.by_ids(ids):
            pace = self._former_paces.pop(row.id, None) or self.limits.pace(row.name)
            self.hosts[row.id] = self._named[row.name] = host = Host(row.id, row.name, pace)
            host.problem, host.pace.asked_until = row.problem, self.clock() + row.wait
            host.pace.wait_until(host.pace.asked_until + (HANDOVER if self._store.shared else 0))
            self._store.urls.queue_changes.pop(row.id, None)
            self._dirty.add(host)
        self.guard.load({id_: self.hosts[id_].name for id_ in ids})
        for id_, queued in self._store.hosts.queue_lengths(ids).items():
            self.hosts[id_].queued = queued
        self.budget.is_refusing = False

    def adopt_all(self) -> None:
        """For a store with no other worker."""
        with self._store.edit():
            hosts = self._store.hosts.with_work()
            self._store.urls.put_back(hosts)
        self.adopt(hosts)

    def current_hosts(self) -> Collection[Host]:
        self._absorb_changes()
        return self.hosts.values()

    def host_named(self, name: str) -> Host | None:
        self._absorb_changes()
        host = self._named.get(name)
        return host if host and not host.problem else None

    def set_leaving(self, host: Host, leaving: bool) -> None:
        if host.leaving != leaving:
            host.leaving = leaving
            self._dirty.add(host)

    def drop(self, host: Host) -> None:
        for lease in list(host.leases):
            self.end(lease)
        host.leaving, host.version = True, host.version + 1
        del self.hosts[host.id], self._named[host.name]
        self.guard.forget(host.id)
        self._former_paces[host.id] = host.pace  # its robots.txt may yet bring a Crawl-delay

    def lease_all(self) -> list[Lease]:
        """As many as there are free slots for, in one transaction."""
        if not self._has_choice():
            return []
        with self._store.edit():
            return list(iter(self.lease, None))

    def _has_choice(self) -> bool:
        if self._in_flight >= self.limits.concurrency:
            return False
        self._review_hosts()
        needs_no_budget = bool(self._ready) and self._ready[0].rank[0] <= -PriorityClass.NEW
        return needs_no_budget or (bool(self._ready) and not self.budget.is_refusing)

    def lease(self) -> Lease | None:
        """A parked lease whose time has come, or else a new one."""
        while self._has_choice():
            _, _, version, host, choice = heapq.heappop(self._ready)
            if version != host.version:
                continue
            self._dirty.add(host)
            if isinstance(choice, Lease):
                # It may be for robots.txt, so the host may have a delay that is not yet known.
                self._announce(host, always=self._store.shared)
                host.parked.remove(choice)
                return self._dispatch(choice, host)
            if lease := self._take(choice.key, host):
                host.leases.add(lease)
                self.leases.add(lease)
                self.leased += 1
                return self._dispatch(lease, host)
        return None

    def _take(self, key: str, host: Host) -> Lease | None:
        with self._store.edit():
            node = self._store.urls.find(key)
            if node is None or node.state != State.QUEUED:
                return None
            if not self.guard.lets_go(node):
                self._store.urls.flush()
                return None
            turn = self.budget.take(node, self.leases)
            if turn is None:
                return None
            if host.problem:  # its rest is over
                host.problem = None
                self.save_pace(host)
            self._announce(host)
            return Lease(node, host, turn)

    def _announce(self, host: Host, *, always: bool = False) -> None:
        """Stores that a request is about to go, so that whoever comes next keeps the delay."""
        if host.pace.gap or always:
            self.save_pace(host, self.clock() + TRANSIT + host.pace.gap)

    def start_sending(self, lease: Lease) -> bool:
        """Whether it still may: a worker can be frozen until this last moment."""
        lease.sending_at = self.clock()
        return lease.is_open and self._store.has_lease()

    def save_pace(self, host: Host, not_before: float = 0.0) -> None:
        wait = (
            max(host.pace.ready_at if not host.problem else host.pace.asked_until, not_before)
            - self.clock()
        )
        with self._store.edit():
            self._store.hosts.pace(host.id, wait, host.problem)

    def rest(self, host: Host, problem: str) -> None:
        """The host counts as down, and is left alone for a while."""
        host.problem = problem
        host.pace.rest(self.clock())
        self.save_pace(host)

    def _dispatch(self, lease: Lease, slot_host: Host) -> Lease:
        lease.slot_host, lease.sent_at, lease.contacted = slot_host, None, False
        slot_host.pace.in_flight += 1
        slot_host.pace.unsent += 1
        self._in_flight += 1
        return lease

    def sent(self, lease: Lease) -> None:
        """The lease's request has left, so the host's delay begins."""
        if slot_host := lease.slot_host:
            if lease.sent_at is None:
                slot_host.pace.unsent -= 1
            lease.sent_at = self.clock()
            slot_host.pace.sent(lease.sent_at)
            self._dirty.add(slot_host)
            if slot_host.pace.gap:
                self.wake()

    def received(self, lease: Lease) -> None:
        if lease.slot_host and lease.sent_at is not None:
            lease.slot_host.pace.received(lease.sending_at, self.clock())

    def borrow_turn(self, name: str) -> float:
        """For a request with no lease: 0 if it may go now, or else how long to wait."""
        host = self.host_named(name)
        if host is None or not host.pace.gap:
            return 0.0
        wait = host.pace.ready_at - self.clock()
        if wait > 0 or host.pace.unsent:
            return max(wait - TRANSIT, 0.005)
        host.pace.wait_until(self.clock() + host.pace.gap + 2 * TRANSIT)
        self._dirty.add(host)
        self.wake()
        return 0.0

    def park(
        self, lease: Lease, next_request: Any, wait: float = 0.0, at: Host | None = None
    ) -> None:
        """Keeps the lease's next request until `wait` is over and its host may be asked."""
        self._land(lease)
        lease.next_request, lease.not_before = next_request, self.clock() + wait
        (at or lease.host).parked.append(lease)
        self._dirty.add(at or lease.host)

    def resume(self, host: Host) -> None:
        """Ends a pause, and frees the leases that were parked until then."""
        host.paused_by = None
        for lease in host.parked:
            lease.not_before = 0.0 if lease.not_before == math.inf else lease.not_before
        self._dirty.add(host)

    def end(self, lease: Lease) -> None:
        """Frees the lease's slot, once its outcome has been stored."""
        self._land(lease)
        lease.is_open = self.budget.is_refusing = False
        if lease.host.paused_by is lease:
            self.resume(lease.host)
        lease.host.leases.discard(lease)
        self.leases.discard(lease)
        self._dirty.add(lease.host)

    def _land(self, lease: Lease) -> None:
        slot_host, lease.slot_host = lease.slot_host, None
        if slot_host is None:
            return
        if lease.sent_at is None:
            slot_host.pace.unsent -= 1
        if lease.contacted:
            # The gap follows a failed connection too, and may have grown while the request was out.
            now = self.clock()
            slot_host.pace.wait_until(
                min(now, (lease.sent_at or now) + TRANSIT) + slot_host.pace.gap
            )
        slot_host.pace.in_flight -= 1
        self._in_flight -= 1
        self._dirty.add(slot_host)

    def _absorb_changes(self) -> None:
        changes = self._store.urls.queue_changes
        new = [id_ for id_, gained in changes.items() if gained > 0 and id_ not in self.hosts]
        if new and not self._store.shared:
            self.adopt(new)
        for id_, gained in changes.items():
            if id_ in self.hosts:
                self.hosts[id_].queued += gained
                self._dirty.add(self.hosts[id_])
        changes.clear()

    def _review_hosts(self) -> None:
        self._absorb_changes()
        now = self.clock()
        while self._alarms and self._alarms[0][0] <= now:
            self._dirty.add(heapq.heappop(self._alarms)[2])
        if len(self._ready) > 2 * len(self.hosts) + 64:
            self._ready = sorted(each for each in self._ready if each.version == each.host.version)
        self._store.urls.look_ahead([host.id for host in self._dirty if host.id in self.hosts])
        while self._dirty:
            self._review(self._dirty.pop(), now)

    def _review(self, host: Host, now: float) -> None:
        """Enters the host's best choice among the ready ones, or sets an alarm for later."""
        host.version += 1
        if host.pace.busy:
            return
        host.parked = [lease for lease in host.parked if lease.is_open]
        if now < host.pace.ready_at:
            if host.parked or host.queued:
                self._set_alarm(host, host.pace.ready_at)
            return
        entry = self._parked_choice(host, now) or self._new_choice(host)
        if entry:
            rank, choice = entry
            ready = _Ready(rank, next(self._serial), host.version, host, choice)
            heapq.heappush(self._ready, ready)

    def _parked_choice(self, host: Host, now: float) -> tuple[Rank, Lease] | None:
        lease = min(host.parked, key=lambda parked: parked.not_before, default=None)
        if lease is None or lease.not_before == math.inf:
            return None
        if lease.not_before > now:
            self._set_alarm(host, lease.not_before)
            return None
        return (-math.inf, lease.not_before), lease

    def _new_choice(self, host: Host) -> tuple[Rank, Node] | None:
        if not self._may_take_more(host):
            return None
        head = self._store.urls.next_for(host.id)
        if head is None:
            host.queued = 0
            return None
        if any(self._must_wait_for(lease.node, head) for lease in host.leases):
            return None
        by_size = self._scorer.order.host_score(host.queued)
        return (-head.priority_class, -head.priority, -by_size, -head.score, head.id), head

    def _may_take_more(self, host: Host) -> bool:
        is_full = len(host.leases) >= host.pace.concurrency + SPARE_LEASES
        is_hasty = host.pace.in_flight >= self._scorer.order.choices_at_once()
        return not (host.paused_by or host.leaving or is_full or is_hasty)

    def _must_wait_for(self, unanswered: Node, head: Node) -> bool:
        """A page might still show a shorter way to it, and a sitemap a better turn."""
        if unanswered.is_resource or head.is_resource:  # one answer may serve both
            return unanswered.url == head.url
        if self._by_levels and head.depth > unanswered.depth + 1 and head.goes_by_its_score:
            return True
        return unanswered.is_sitemap and not head.is_sitemap

    def _set_alarm(self, host: Host, moment: float) -> None:
        if host.alarm != moment:
            host.alarm = moment
            heapq.heappush(self._alarms, (moment, next(self._serial), host))

    def next_alarm(self) -> float | None:
        """In how many seconds `lease` may have something new, if nothing else happens."""
        return max(0.0, self._alarms[0][0] - self.clock()) if self._alarms else None

    def is_spent(self) -> bool:
        return self.budget.is_spent(id_ for id_, host in self.hosts.items() if not host.problem)

    def pending(self) -> bool:
        """Whether there is work left. Hosts that are down do not keep a crawl waiting."""
        self._absorb_changes()
        return bool(self.leases) or (
            not self.is_spent() and any(h.queued and not h.problem for h in self.hosts.values())
        )
