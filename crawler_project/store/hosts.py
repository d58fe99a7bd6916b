"""The `hosts` table."""

from collections.abc import Collection
from typing import NamedTuple

from crawler_project.model import State
from crawler_project.store.database import Database


class HostRow(NamedTuple):
    id: int
    name: str
    wait: float  # seconds until it may be asked
    problem: str | None  # a `Detail.HOST_PROBLEM`
    trusted: bool  # it may be at a private address, because a private page leads to it


class Hosts:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.forget()

    def forget(self) -> None:
        self._trusted: set[str] = set()
        self._trusted_ids: set[int] = set()

    def all(self) -> list[HostRow]:
        return self._select("")

    def by_ids(self, ids: Collection[int]) -> list[HostRow]:
        return self._select("WHERE id IN ?", self._db.among(ids))

    def is_trusted(self, name: str) -> bool:
        if name not in self._trusted:
            self._trusted.update(
                row.name for row in self._select("WHERE name = ?", name) if row.trusted
            )
        return name in self._trusted

    def _select(self, clause: str, *parameters: object) -> list[HostRow]:
        sql = f"SELECT id, name, ready_at - ?, problem, trusted FROM hosts {clause}"
        return [HostRow(*row) for row in self._db.run(sql, (self._db.now(), *parameters))]

    def with_work(self) -> set[int]:
        sql = f"""SELECT host FROM urls WHERE state = {State.QUEUED}
        UNION SELECT host FROM urls WHERE state = {State.ACTIVE}"""
        return {id_ for (id_,) in self._db.run(sql)}

    def queue_lengths(self, ids: Collection[int]) -> dict[int, int]:
        sql = f"""SELECT host, count(*) FROM urls
        WHERE state = {State.QUEUED} AND host IN ? GROUP BY host"""
        return dict(self._db.run(sql, (self._db.among(ids),)))

    def pace(self, id_: int, wait: float, problem: str | None) -> None:
        sql = "UPDATE hosts SET ready_at = ?, problem = ? WHERE id = ?"
        self._db.run(sql, (self._db.now() + wait, problem, id_))

    def forgive(self, patience: float) -> None:
        """Those that are down no longer count so, unless they asked for a longer wait than this."""
        sql = "UPDATE hosts SET problem = NULL WHERE problem IS NOT NULL AND ready_at <= ?"
        self._db.run(sql, (self._db.now() + patience,))

    def trust(self, ids: Collection[int]) -> None:
        if not self._trusted_ids.issuperset(ids):
            self._trusted_ids.update(ids)
            sql = "UPDATE hosts SET trusted = 1 WHERE trusted = 0 AND id IN ?"
            self._db.run(sql, (self._db.among(ids),))
