"""The backend of one worker among those that share a crawl in PostgreSQL."""

import os
import socket
from collections import Counter
from contextlib import suppress

from crawler_project.config.config import Config
from crawler_project.errors import StoreLostError
from crawler_project.frontier.budget import places_held_by
from crawler_project.frontier.delivery import Delivery
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.leases import Host
from crawler_project.run.backends import Backend
from crawler_project.store.postgres.mirror import check_destination, copy_crawl
from crawler_project.store.postgres.store import Report, SharedStore

IDLE_TICKS = 10  # for which a host with nothing queued is kept, with its cookies and robots.txt

# A worker holds enough places in the budget that a late beat does not leave it idle.
SPARE_FOR_A_SLOT, SECONDS_AHEAD = 4, 3


class Worker(Backend):
    """There is no coordinator: each takes or gives hosts until all have about as many."""

    store: SharedStore

    def __init__(self, config: Config, url: str, *, copy: bool) -> None:
        super().__init__(config)
        self.store, self._url, self._copy = SharedStore(url, config.name), url, copy
        self._name = f"{socket.gethostname()}:{os.getpid()}"
        self._idle, self._leased = Counter[Host](), 0
        self._claim(config, f"The name {config.name!r} in {self.store.where}")
        if copy:
            check_destination(self.store, self._folder)

    def begin(self, frontier: Frontier, delivery: Delivery) -> None:
        self._frontier, self._delivery = frontier, delivery
        self.store.join(self._name)
        self.tick(0, connected=True)

    def has_work(self) -> bool:
        return super().has_work() or self.store.has_work(
            within_budget=not self._frontier.is_spent()
        )

    def tick(self, pages: int, *, connected: bool) -> None:
        frontier = self._frontier
        if not connected:
            self.store.reconnect()
            self.store.join(self._name)
        lately, self._leased = frontier.leased - self._leased, frontier.leased
        spare = SPARE_FOR_A_SLOT * frontier.limits.concurrency + SECONDS_AHEAD * lately
        had_work = bool(self._busy())
        share = self._beat(pages, spare if had_work else 0)
        if self._busy() and not had_work:
            share = self._beat(pages, spare)
        self._give_up(keep=share)

    def _busy(self) -> list[Host]:
        hosts = self._frontier.current_hosts()
        return [host for host in hosts if (host.queued or host.leases) and not host.problem]

    def _beat(self, pages: int, spare: int) -> int:
        frontier = self._frontier
        busy, budget = len(self._busy()), frontier.limits.max_pages
        news = self.store.beat(Report(pages, busy, places_held_by(frontier.leases), spare, budget))
        frontier.budget.is_refusing = False
        if news.claimed:
            frontier.adopt(news.claimed)
        self._delivery.deliver(news.messages)
        return news.share

    def _give_up(self, keep: int) -> None:
        """A host goes only when nothing of it is in flight, and with its delay stored."""
        for place, host in enumerate(sorted(self._busy(), key=lambda host: host.leaving)):
            self._frontier.set_leaving(host, place >= keep)
        quiet = [host for host in self._frontier.hosts.values() if host.is_quiet]
        self._idle = Counter({host: self._idle[host] + 1 for host in quiet if not host.queued})
        spent = [host for host, ticks in self._idle.items() if ticks >= IDLE_TICKS]
        self._release(spent, surplus=[host for host in quiet if host.leaving and host.queued])

    def _release(self, spent: list[Host], surplus: list[Host]) -> None:
        if not (spent or surplus):
            return
        with self.store.edit():
            self._frontier.guard.save()
            for host in *spent, *surplus:
                self._frontier.save_pace(host)
                self._frontier.drop(host)
            self.store.release([host.id for host in spent], waiting=False)
            self.store.release([host.id for host in surplus], waiting=True)

    def let_go(self) -> None:
        for host in list(self._frontier.hosts.values()):
            self._frontier.drop(host)

    def end(self, *, complete: bool) -> bool:
        with suppress(StoreLostError), self.store.edit():  # or the lease runs out by itself
            for host in self._frontier.hosts.values():
                self._frontier.save_pace(host)
        with suppress(StoreLostError):
            self.store.leave()
        if complete and self._copy:
            copy_crawl(self._url, self.store.name, self._folder)
        return complete and self._copy
