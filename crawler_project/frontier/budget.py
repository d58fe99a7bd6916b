"""Says whether a URL may have a turn.

Assets and probes need no place in the budget. In a refresh, new links have an allowance.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from crawler_project.frontier.leases import Lease
from crawler_project.frontier.pace import Pace
from crawler_project.model import Node, PriorityClass, Role, Turn
from crawler_project.reasons import Reason
from crawler_project.store import turns
from crawler_project.store.store import Store

ALLOWANCE_SHARE, LEAST_ALLOWANCE = 0.1, 10


@dataclass
class Limits:
    max_pages: int | None = None
    concurrency: int = 16
    pace: Callable[[str], Pace] = lambda host: Pace(delay=0.0, concurrency=2)
    max_assets: int = 0  # 0 is no limit


@dataclass
class Budget:
    _store: Store
    _limits: Limits
    is_refusing: bool = False  # until a lease ends, there is no use in asking again

    def take(self, node: Node, leases: Collection[Lease]) -> Turn | None:
        if node.is_resource:
            return self._take_resource(node)
        budget = self._limits.max_pages
        if node.priority_class != PriorityClass.NEW:
            turn = self._store.take(node, budget, places_held_by(leases))
            self.is_refusing = turn is None
            return turn
        new = sum(lease.node.priority_class == PriorityClass.NEW for lease in leases)
        if budget is None or self._store.notes.new_links + new < _allowance(budget):
            return self._store.take(node, None, 0)
        node.priority_class = PriorityClass.NORMAL  # it waits for the revisits, like any other
        self._store.urls.changed(node)
        self._store.urls.flush()
        return None

    def _take_resource(self, node: Node) -> Turn | None:
        store = self._store
        # An asset counts once, with its redirects, however often it is asked for.
        if node.role == Role.ASSET and not (node.fetches or node.hops):
            if 0 < self._limits.max_assets <= store.notes.assets:
                turns.refuse(store, node, Reason.TOO_MANY_ASSETS, None, counted=False)
                store.urls.flush()
                return None
            store.count("assets")
        return store.take(node, None, 0)

    def is_spent(self, hosts: Iterable[int]) -> bool:
        budget, notes = self._limits.max_pages, self._store.notes
        if budget is None or notes.budget_used < budget:
            return False
        return not self._store.urls.has_queued_from(PriorityClass.NEW, [*hosts])


def places_held_by(leases: Iterable[Lease]) -> int:
    return sum(lease.node.priority_class < PriorityClass.NEW for lease in leases)


def _allowance(budget: int) -> float:
    return max(LEAST_ALLOWANCE, int(budget * ALLOWANCE_SHARE))
