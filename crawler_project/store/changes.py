"""The `changes` table: what the latest refresh found."""

from collections.abc import Iterator
from typing import NamedTuple

from crawler_project.store.database import Database

ELSEWHERE = "elsewhere"  # a new version, with the same main text


class ChangeRow(NamedTuple):
    id: int
    url: str
    change: str
    title: str
    earlier: int | None  # the number of the version before


class Changes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, id_: int, change: str, title: str, earlier: int | None) -> None:
        self._db.put("changes", id=id_, change=change, title=title, earlier=earlier)

    def clear(self) -> None:
        self._db.run("DELETE FROM changes")

    def all(self) -> Iterator[ChangeRow]:
        sql = "SELECT id, key, change, title, earlier FROM changes JOIN urls USING (id) ORDER BY 1"
        return (ChangeRow(*row) for row in self._db.stream(sql))
