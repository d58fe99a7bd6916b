"""The `pages`, `bodies` and `links` tables."""

import json
import sys
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from crawler_project.model import Link, Record
from crawler_project.store.database import Database

_NAMES = [field.name for field in fields(Record)]
_SELECT = (
    f"SELECT u.id, u.url, u.depth, parent.url, {', '.join(f'p.{name}' for name in _NAMES)} "
    "FROM pages p JOIN urls u ON u.id = p.id LEFT JOIN urls parent ON parent.id = u.parent"
)
METADATA = (
    *("url", "status", "depth", "parent", "score", "title", "content_type", "charset", "bytes"),
    *("sha256", "file", "fetched_at", "canonical", "noindex", "relevance"),
)


class StoredPage(NamedTuple):
    id: int
    url: str
    depth: int
    parent: str | None
    record: Record

    def metadata(self) -> dict[str, Any]:
        """Its line in pages.jsonl."""
        record = self.record
        own = {"url": self.url, "depth": self.depth, "parent": self.parent}
        line = {name: own[name] if name in own else getattr(record, name) for name in METADATA}
        if self.parent:
            line["parent"] = self.parent.partition("#")[0]
        if record.relevance is None:
            del line["relevance"]
        return line | record.fields


class OutLinks(NamedTuple):
    page: int
    targets: Sequence[int]
    kinds: bytes
    anchors: list[str]


class Pages:
    def __init__(self, db: Database) -> None:
        self._db = db

    def saved(self) -> Iterator[StoredPage]:
        return map(_stored, self._db.stream(f"{_SELECT} WHERE held = 0 ORDER BY u.turn"))

    def get(self, id_: int, *, held: bool = False) -> StoredPage | None:
        rows = self._db.run(f"{_SELECT} WHERE p.id = ? AND held = ?", (id_, int(held)))
        return _stored(rows[0]) if rows else None

    def put(self, id_: int, record: Record, *, held: bool = False) -> None:
        row = {name: getattr(record, name) for name in _NAMES} | {
            "noindex": int(record.noindex),
            "headers": json.dumps(record.headers),
            "fields": json.dumps(record.fields, default=str) if record.fields else "{}",
        }
        self._db.put("pages", id=id_, held=int(held), **row)

    def remove(self, id_: int) -> None:
        for table in "pages", "bodies":
            self._db.run(f"DELETE FROM {table} WHERE id = ?", (id_,))

    def held(self) -> list[tuple[int, int, float]]:
        """Id, size and relevance of each page that waits for a second judgement, best first."""
        sql = "SELECT id, bytes, relevance FROM pages WHERE held = 1 ORDER BY relevance DESC"
        return self._db.run(sql)

    def body(self, id_: int) -> bytes:
        return bytes(self._db.one("SELECT body FROM bodies WHERE id = ?", (id_,)))

    def put_links(self, page: int, targets: list[int], links: list[Link], followed: bool) -> None:
        kinds = bytes([link.kind for link in links])
        anchors = "\n".join([link.anchor for link in links])
        row = {"targets": pack(targets), "kinds": kinds, "anchors": anchors}
        self._db.put("links", id=page, followed=int(followed), **row)

    def links(self, clause: str = "", *parameters: object) -> Iterator[OutLinks]:
        sql = f"SELECT id, targets, kinds, anchors FROM links {clause}"
        for page, targets, kinds, anchors in self._db.stream(sql, parameters):
            yield OutLinks(page, unpack(targets), kinds, anchors.split("\n"))


def _stored(row: Sequence[Any]) -> StoredPage:
    record = Record(*row[4:])
    record.noindex = bool(record.noindex)
    record.headers = [(name, value) for name, value in json.loads(row[-2])]
    record.fields = json.loads(row[-1])
    return StoredPage(row[0], row[1], row[2], row[3], record)


def pack(ids: Sequence[int]) -> bytes:
    return _little_endian(array("I", ids)).tobytes()


def unpack(blob: bytes) -> "array[int]":
    return _little_endian(array("I", blob))


def _little_endian(ids: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        ids.byteswap()
    return ids
