"""The `changes` table: what the latest refresh found, with each page as it was before."""

import json
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from crawler_project.model import Headers, Record
from crawler_project.store.database import Database


class ChangeRow(NamedTuple):
    id: int
    url: str
    change: str
    title: str


class Changes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, id_: int, change: str, title: str, before: tuple[Record, bytes] | None) -> None:
        headers = before and json.dumps(before[0].headers)
        body = before and zlib.compress(before[1], 1)
        self._db.put("changes", id=id_, change=change, title=title, headers=headers, body=body)

    def all(self) -> Iterator[ChangeRow]:
        sql = "SELECT c.id, url, change, title FROM changes c JOIN urls u ON u.id = c.id ORDER BY 1"
        return (ChangeRow(*row) for row in self._db.stream(sql))

    def before(self, id_: int) -> tuple[Headers, bytes] | None:
        sql = "SELECT headers, body FROM changes WHERE id = ? AND body IS NOT NULL"
        for headers, body in self._db.run(sql, (id_,)):
            return [(name, value) for name, value in json.loads(headers)], zlib.decompress(body)
        return None
