"""The `pages` and `bodies` tables."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import Any

from crawler_project.model import Headers, Record, State, StoredPage
from crawler_project.store.database import Database

_NAMES = [field.name for field in fields(Record)]
_SELECT = (
    f"SELECT u.id, u.url, u.depth, parent.url, {', '.join(f'p.{name}' for name in _NAMES)} "
    "FROM pages p JOIN urls u ON u.id = p.id LEFT JOIN urls parent ON parent.id = u.parent"
)


class Pages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def saved(self) -> Iterator[StoredPage]:
        return map(_stored, self._db.stream(f"{_SELECT} WHERE held = 0 ORDER BY u.turn, u.id"))

    def count(self) -> int:
        return int(self._db.run("SELECT count(*) FROM pages WHERE held = 0")[0][0])

    def ids_at(self, urls: Collection[str]) -> dict[str, int]:
        """The saved pages that these URLs are, or redirect to."""
        sql = """WITH RECURSIVE hop(url, id, target) AS (
            SELECT url, id, target FROM urls WHERE url IN ?
            UNION SELECT hop.url, u.id, u.target FROM hop JOIN urls u ON u.id = hop.target)
            SELECT hop.url, p.id FROM hop JOIN pages p ON p.id = hop.id WHERE held = 0"""
        return dict(self._db.run(sql, (self._db.among(urls),)))

    def get(self, id_: int, *, held: bool = False) -> StoredPage | None:
        rows = self._db.run(f"{_SELECT} WHERE p.id = ? AND held = ?", (id_, int(held)))
        return _stored(rows[0]) if rows else None

    def put(self, id_: int, record: Record, body: bytes | None, *, held: bool) -> None:
        row = {name: getattr(record, name) for name in _NAMES} | {
            "noindex": int(record.noindex),
            "headers": json.dumps(_public(record.headers)),
            "fields": json.dumps(record.fields, default=str) if record.fields else "{}",
        }
        self._db.put("pages", id=id_, held=int(held), **row)
        if body is not None:
            self._db.put("bodies", id=id_, body=body)

    def remove(self, id_: int) -> None:
        for table in "pages", "bodies":
            self._db.run(f"DELETE FROM {table} WHERE id = ?", (id_,))

    def held(self) -> list[tuple[int, int, float]]:
        """Id, size and relevance of each page that waits for a second judgement, best first."""
        return self._db.run(
            "SELECT p.id, bytes, relevance FROM pages p JOIN urls u ON u.id = p.id "
            f"WHERE held = 1 AND state = {State.HELD} ORDER BY relevance DESC"
        )

    def held_files(self) -> list[str]:
        return [file for (file,) in self._db.run("SELECT file FROM pages WHERE held = 1")]

    def rate(self, relevance: Mapping[int, float]) -> None:
        sql = "UPDATE pages SET relevance = ? WHERE id = ? AND held = 1"
        self._db.run_many(sql, [(value, id_) for id_, value in sorted(relevance.items())])

    def body(self, id_: int) -> bytes:
        return bytes(self._db.one("SELECT body FROM bodies WHERE id = ?", (id_,)))

    def size(self) -> int:
        return int(self._db.one("SELECT sum(bytes) FROM pages WHERE held = 0") or 0)

    def samples(self, host: int) -> list[str]:
        """This gives the URLs of a host's first, middle and last saved page."""
        saved = "FROM pages p JOIN urls u ON u.id = p.id WHERE held = 0 AND host = ?"
        count = self._db.one(f"SELECT count(*) {saved}", (host,))
        places = sorted({0, count // 2, count - 1}, reverse=True) if count else []
        sql = f"SELECT url {saved} ORDER BY turn LIMIT 1 OFFSET ?"
        return [self._db.one(sql, (host, place)) for place in places]

    def newest(self, count: int) -> list[tuple[int, str, int]]:
        """Id, file and size of the pages that were saved last."""
        return self._db.run(
            "SELECT p.id, file, bytes FROM pages p JOIN urls u ON u.id = p.id "
            f"WHERE state = {State.SAVED} ORDER BY turn DESC LIMIT {count}"
        )


def _public(headers: Headers) -> Headers:
    """A cookie may be a login. Format 1 stored them, so they are left out in reading too."""
    return [pair for pair in headers if not pair[0].lower().startswith("set-cookie")]


def _stored(row: Sequence[Any]) -> StoredPage:
    record = Record(*row[4:])
    record.noindex = bool(record.noindex)
    record.headers = [(name, value) for name, value in _public(json.loads(row[-2]))]
    record.fields = json.loads(row[-1])
    return StoredPage(row[0], row[1], row[2], row[3], record)
