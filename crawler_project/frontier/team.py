"""Shares a crawl's hosts among the workers on one database. There is no coordinator."""

import math
import os
import socket
import uuid

from crawler_project.frontier.frontier import Frontier
from crawler_project.store.postgres import PostgresDatabase
from crawler_project.store.store import Store

LEASE_SECONDS = 15  # of silence, after which a worker's hosts go to the others

_WITH_WORK = """
SELECT id, worker, problem FROM hosts h
WHERE (SELECT 1 FROM urls WHERE host = h.id AND state = 0 LIMIT 1) = 1
   OR (SELECT 1 FROM urls WHERE host = h.id AND state = 1 LIMIT 1) = 1
ORDER BY id
"""


class Team:
    """A worker's row in `workers` is its lease: every write checks that it is still there."""

    def __init__(self, store: Store, db: PostgresDatabase, frontier: Frontier) -> None:
        self._store, self._db, self._frontier = store, db, frontier
        self._name = f"{socket.gethostname()}:{os.getpid()}"

    def has_work(self) -> bool:
        """Whether any URL is in flight, or queued at a host that is up, for any worker."""
        return bool(self._db.one(f"SELECT 1 FROM ({_WITH_WORK}) h WHERE problem IS NULL LIMIT 1"))

    def join(self) -> None:
        former, self._db.worker = self._db.worker, None
        worker = uuid.uuid4().hex
        with self._store.edit():
            self._db.run("DELETE FROM workers WHERE id = ?", (former,))
            self._db.put("workers", id=worker, name=self._name, seen_at=self._db.now(), pages=0)
        self._db.worker = worker

    def let_go(self) -> None:
        """Forgets every host, after the connection or the lease has been lost."""
        for host in list(self._frontier.hosts.values()):
            self._frontier.drop(host)

    def rejoin(self) -> None:
        self._db.close()
        self._db.connect()
        self.join()

    def leave(self) -> None:
        with self._store.edit():
            for host in self._frontier.hosts.values():
                self._frontier.save_pace(host)
            self._db.run("DELETE FROM workers WHERE id = ?", (self._db.worker,))
            self._free_orphans()
        self._db.worker = None

    def beat(self, pages: int) -> None:
        """Renews the lease, frees the hosts of the dead, and takes or gives to be even."""
        db, frontier = self._db, self._frontier
        with self._store.edit():
            now = db.one("SELECT extract(epoch FROM clock_timestamp())::float8")
            db.run(
                "UPDATE workers SET seen_at = ?, pages = ? WHERE id = ?", (now, pages, db.worker)
            )
            db.run("DELETE FROM workers WHERE seen_at < ?", (now - LEASE_SECONDS,))
            self._free_orphans()
            hosts = db.run(_WITH_WORK)
            live = [(id_, owner) for id_, owner, problem in hosts if not problem]
            share = math.ceil(len(live) / db.one("SELECT count(*) FROM workers"))
            mine = [id_ for id_, owner in live if owner == db.worker]
            resting = {id_ for id_, _, problem in hosts if problem}
            self._give_up(keep=set(mine[:share]) | resting)
            taken = [id_ for id_, owner in live if owner is None][: max(0, share - len(mine))]
            db.run("UPDATE hosts SET worker = ? WHERE id IN ?", (db.worker, taken))
            frontier.adopt(taken)
        frontier.recount(list(frontier.hosts))

    def _give_up(self, keep: set[int]) -> None:
        """A host goes only when nothing of it is in flight, and with its delay stored."""
        for host in list(self._frontier.hosts.values()):
            host.leaving = host.id not in keep
            if host.leaving and not (host.leases or host.parked or host.pace.in_flight):
                self._frontier.save_pace(host)
                self._db.run("UPDATE hosts SET worker = NULL WHERE id = ?", (host.id,))
                self._frontier.drop(host)

    def _free_orphans(self) -> None:
        freed = self._db.run(
            "UPDATE hosts SET worker = NULL WHERE worker IS NOT NULL "
            "AND worker NOT IN (SELECT id FROM workers) RETURNING id"
        )
        self._frontier.requeue_interrupted([id_ for (id_,) in freed])
