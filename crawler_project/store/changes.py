"""The `refreshes` and `changes` tables: what each refresh found."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from crawler_project.model import timestamp
from crawler_project.store.database import Database

ELSEWHERE = "elsewhere"  # a new version that reads the same


class Refresh(NamedTuple):
    number: int
    started_at: str
    selectors: dict[str, Any]
    report: dict[str, Any] | None  # once it has ended: its tally, and `oldest_copy`

    @property
    def reached(self) -> int:
        """This counts the pages that it has checked."""
        return sum(
            (self.report or {}).get(key, 0) for key in ("new", "changed", "unchanged", "gone")
        )


class ChangeRow(NamedTuple):
    id: int
    url: str
    change: str
    title: str
    found_at: str
    refresh: int


class Changes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def begin_refresh(self, selectors: dict[str, Any]) -> None:
        self._db.run(
            "INSERT INTO refreshes SELECT coalesce(max(number), 0) + 1, ?, ?, NULL FROM refreshes",
            (timestamp(), json.dumps(selectors)),
        )

    def end_refresh(self, report: dict[str, Any]) -> None:
        self._db.run("UPDATE refreshes SET report = ? WHERE report IS NULL", (json.dumps(report),))

    def refreshes(self) -> list[Refresh]:
        """The oldest comes first."""
        rows = self._db.run(
            "SELECT number, started_at, selectors, report FROM refreshes ORDER BY 1"
        )
        return [
            Refresh(number, started_at, json.loads(selectors), json.loads(report or "null"))
            for number, started_at, selectors, report in rows
        ]

    def put(self, id_: int, change: str, title: str, found_at: str) -> None:
        self._db.run(
            "INSERT INTO changes VALUES ((SELECT max(number) FROM refreshes), ?, ?, ?, ?) "
            "ON CONFLICT DO NOTHING",
            (id_, change, title, found_at),
        )

    def of_refresh(self, number: int) -> Iterator[ChangeRow]:
        return self._select("refresh = ?", number)

    def since(self, moment: str) -> Iterator[ChangeRow]:
        return self._select("found_at > ?", moment)

    def _select(self, which: str, value: object) -> Iterator[ChangeRow]:
        """Each page's come together, the oldest first."""
        sql = f"""SELECT id, key, change, title, found_at, refresh FROM changes JOIN urls USING (id)
        WHERE {which} ORDER BY id, refresh, found_at"""
        return (ChangeRow(*row) for row in self._db.stream(sql, (value,)))

    def counts(self) -> dict[int, int]:
        """This tells how often each page has changed."""
        sql = "SELECT id, count(*) FROM changes WHERE change = 'changed' GROUP BY id"
        return dict(self._db.run(sql))
