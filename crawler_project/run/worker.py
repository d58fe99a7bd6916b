"""The backend of one worker among those that share a crawl in PostgreSQL."""

import math
import os
import socket
from contextlib import suppress

from crawler_project.errors import StoreLostError
from crawler_project.frontier.frontier import Frontier
from crawler_project.job.job import Job
from crawler_project.run.backends import Backend
from crawler_project.store.mirror import check_destination, copy_crawl
from crawler_project.store.workers import SharedStore


class Worker(Backend):
    """There is no coordinator: each takes or gives hosts until all have about as many."""

    store: SharedStore

    def __init__(self, job: Job, url: str, *, copy: bool) -> None:
        super().__init__(job)
        self.store, self._copy = SharedStore(url, job.name, create=True), copy
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._claim(job, f"The name {job.name!r} in {self.store.where}")
        if copy:
            check_destination(self.store, self._folder)

    def begin(self, frontier: Frontier) -> None:
        super().begin(frontier)
        self.store.join(self._name)
        self.tick(0, connected=True)

    def has_work(self) -> bool:
        return super().has_work() or (self.store.has_work() and not self._frontier.is_spent())

    def tick(self, pages: int, *, connected: bool) -> None:
        if not connected:
            self.store.reconnect()
            self.store.join(self._name)
        with self.store.edit():
            roll = self.store.beat(pages)
            share = math.ceil(roll.share)
            self._give_up(keep={*roll.mine[:share], *roll.resting})
            self.store.own(taken := roll.free[: max(0, share - len(roll.mine))], mine=True)
            self._frontier.adopt(taken)
        self._frontier.recount(list(self._frontier.hosts))

    def _give_up(self, keep: set[int]) -> None:
        """A host goes only when nothing of it is in flight, and with its delay stored."""
        for host in list(self._frontier.hosts.values()):
            host.leaving = host.id not in keep
            if host.leaving and not (host.leases or host.parked or host.pace.in_flight):
                self._frontier.save_pace(host)
                self._frontier.lookout.save()
                self.store.own([host.id], mine=False)
                self._frontier.drop(host)

    def let_go(self) -> None:
        for host in list(self._frontier.hosts.values()):
            self._frontier.drop(host)

    def end(self, *, complete: bool) -> bool:
        with suppress(StoreLostError), self.store.edit():  # or the lease runs out by itself
            for host in self._frontier.hosts.values():
                self._frontier.save_pace(host)
            self.store.leave()
        if complete and self._copy:
            copy_crawl(self.store, self._folder)
        return complete and self._copy
