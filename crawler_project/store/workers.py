"""A crawl that several workers share, and which of them owns each host."""

import uuid
from collections.abc import Collection
from typing import NamedTuple

from crawler_project.store.postgres import PostgresDatabase
from crawler_project.store.store import Store

LEASE_SECONDS = 15  # of silence, after which a worker's hosts go to the others

_WITH_WORK = """
SELECT id, worker, problem FROM hosts h
WHERE (SELECT 1 FROM urls WHERE host = h.id AND state = 0 LIMIT 1) = 1
   OR (SELECT 1 FROM urls WHERE host = h.id AND state = 1 LIMIT 1) = 1
ORDER BY id
"""


class Roll(NamedTuple):
    """The hosts with work, as one worker sees them."""

    share: float  # of those that are up, for each worker
    mine: list[int]
    free: list[int]
    resting: list[int]


class SharedStore(Store):
    """A worker's row in `workers` is its lease: every write checks that it is still there."""

    _db: PostgresDatabase

    def __init__(self, url: str, name: str | None, *, create: bool = False) -> None:
        super().__init__(PostgresDatabase(url, name, create=create))
        self.where, self.name = self._db.where, self._db.name

    def reconnect(self) -> None:
        self._db.close()
        self._db.connect()

    def join(self, name: str) -> None:
        former, self._db.worker, worker = self._db.worker, None, uuid.uuid4().hex
        with self.edit():
            self._db.run("DELETE FROM workers WHERE id = ?", (former,))
            self._db.put("workers", id=worker, name=name, seen_at=self._db.now(), pages=0)
        self._db.worker = worker

    def beat(self, pages: int) -> Roll:
        """Renews this worker's lease, and frees the hosts of the dead."""
        db = self._db
        now = db.one("SELECT extract(epoch FROM clock_timestamp())::float8")
        db.run("UPDATE workers SET seen_at = ?, pages = ? WHERE id = ?", (now, pages, db.worker))
        self._dismiss("seen_at < ?", now - LEASE_SECONDS)
        hosts = db.run(_WITH_WORK)
        live = [(id_, owner) for id_, owner, problem in hosts if not problem]
        return Roll(
            len(live) / db.one("SELECT count(*) FROM workers"),
            [id_ for id_, owner in live if owner == db.worker],
            [id_ for id_, owner in live if owner is None],
            [id_ for id_, _, problem in hosts if problem],
        )

    def own(self, hosts: Collection[int], *, mine: bool) -> None:
        owner = self._db.worker if mine else None
        self._db.run("UPDATE hosts SET worker = ? WHERE id IN ?", (owner, list(hosts)))

    def leave(self) -> None:
        with self.edit():
            self._dismiss("id = ?", self._db.worker)
        self._db.worker = None

    def _dismiss(self, condition: str, value: object) -> None:
        self._db.run(f"DELETE FROM workers WHERE {condition}", (value,))
        freed = self._db.run(
            "UPDATE hosts SET worker = NULL WHERE worker IS NOT NULL "
            "AND worker NOT IN (SELECT id FROM workers) RETURNING id"
        )
        self.urls.put_back([id_ for (id_,) in freed])

    def has_work(self) -> bool:
        """Whether any URL is in flight, or queued at a host that is up, for any worker."""
        return bool(self._db.one(f"SELECT 1 FROM ({_WITH_WORK}) h WHERE problem IS NULL LIMIT 1"))
