"""Says whether a URL may have a turn. In a refresh, new links have an allowance of their own."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from crawler_project.frontier.leases import Lease
from crawler_project.frontier.pace import Pace
from crawler_project.model import Node, PriorityClass, Turn
from crawler_project.store.store import Store

ALLOWANCE_SHARE, LEAST_ALLOWANCE = 0.1, 10


@dataclass
class Limits:
    max_pages: int | None = None
    concurrency: int = 16
    pace: Callable[[str], Pace] = lambda host: Pace(delay=0.0, concurrency=2)


@dataclass
class Budget:
    _store: Store
    _limits: Limits
    is_refusing: bool = False  # until a lease ends, there is no use in asking again

    def take(self, node: Node, leases: Collection[Lease]) -> Turn | None:
        budget = self._limits.max_pages
        new = (
            sum(lease.node.priority_class == PriorityClass.NEW for lease in leases)
            if self._store.notes.round
            else 0
        )
        if node.priority_class != PriorityClass.NEW:
            turn = self._store.take(node, budget, len(leases) - new)
            self.is_refusing = turn is None
            return turn
        if budget is None or self._store.notes.new_links + new < _allowance(budget):
            return self._store.take(node, None, 0)
        node.priority_class = PriorityClass.NORMAL  # it waits for the revisits, like any other
        self._store.urls.changed(node)
        self._store.urls.flush()
        return None

    def is_spent(self, hosts: Iterable[int]) -> bool:
        budget, notes = self._limits.max_pages, self._store.notes
        if budget is None or notes.budget_used < budget:
            return False
        return not (notes.round and self._store.urls.has_queued_in(PriorityClass.NEW, [*hosts]))


def _allowance(budget: int) -> float:
    return max(LEAST_ALLOWANCE, int(budget * ALLOWANCE_SHARE))
