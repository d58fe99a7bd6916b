"""The `readings` and `bodies` tables, which hold every version of a page."""

import json
import sys
from collections.abc import Sequence
from typing import Any

from crawler_project.model import Fetch, Reading, Version
from crawler_project.page.compression import compress, decompress
from crawler_project.store.database import Database
from crawler_project.store.fetches import FETCH_COLUMNS, FETCH_WIDTH, fetch_from

READING_COLUMNS = """r.title, r.content_type, r.charset, r.canonical, r.noindex, r.is_login_page,
r.cut_by, r.fields"""
_VERSIONS = "readings r JOIN fetches f ON f.url_id = r.url_id AND f.number = r.number"


class Versions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, url_id: int, fetch: Fetch, reading: Reading) -> None:
        row = url_id, fetch.number, fetch.fetched_at, *_values(reading)
        self._db.run("INSERT INTO readings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def replace(self, url_id: int, number: int, fetch: Fetch, reading: Reading) -> None:
        """The version of that number is from now on that of this fetch."""
        self._db.run(
            "UPDATE readings SET number = ?, title = ?, content_type = ?, charset = ?, "
            "canonical = ?, noindex = ?, is_login_page = ?, cut_by = ?, fields = ? "
            "WHERE url_id = ? AND number = ?",
            (fetch.number, *_values(reading), url_id, number),
        )

    def of(self, url_id: int) -> list[Version]:
        """The oldest comes first."""
        rows = self._db.run(
            f"SELECT r.since, {FETCH_COLUMNS}, {READING_COLUMNS} FROM {_VERSIONS} "
            "WHERE r.url_id = ? ORDER BY r.number",
            (url_id,),
        )
        end = 1 + FETCH_WIDTH
        return [Version(row[0], fetch_from(row[1:end]), reading_from(row[end:])) for row in rows]

    def count(self, url_id: int) -> int:
        return int(self._db.one("SELECT count(*) FROM readings WHERE url_id = ?", (url_id,)))

    def pages_with_more_than(self, most: int) -> list[int]:
        sql = "SELECT url_id FROM readings GROUP BY url_id HAVING count(*) > ?"
        return [id_ for (id_,) in self._db.run(sql, (most,))]

    def keep_newest(self, url_id: int, most: int) -> None:
        self._db.run(
            "DELETE FROM readings WHERE url_id = ? AND number NOT IN ("
            "SELECT number FROM readings WHERE url_id = ? ORDER BY number DESC LIMIT ?)",
            (url_id, url_id, most),
        )

    def keep_body(self, url_id: int, sha256: str, body: bytes) -> None:
        row = url_id, sha256, *compress(body)
        self._db.run("INSERT INTO bodies VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING", row)

    def body(self, url_id: int, sha256: str) -> bytes | None:
        sql = "SELECT encoding, body FROM bodies WHERE url_id = ? AND sha256 = ?"
        for encoding, body in self._db.run(sql, (url_id, sha256)):
            return decompress(bytes(body), encoding, sys.maxsize - 1)
        return None

    def drop_unused_bodies(self, url_id: int, *, in_a_file: int = 0) -> None:
        """`in_a_file` is the number of the version whose body is under `pages/`."""
        self._db.run(
            f"DELETE FROM bodies WHERE url_id = ? AND sha256 NOT IN (SELECT f.sha256 "
            f"FROM {_VERSIONS} WHERE r.url_id = ? AND r.number != ?)",
            (url_id, url_id, in_a_file),
        )


def _values(reading: Reading) -> tuple[object, ...]:
    about = reading.title, reading.content_type, reading.charset, reading.canonical
    labels = int(reading.noindex), int(reading.is_login_page)
    fields = json.dumps(reading.fields, default=str) if reading.fields else "{}"
    return *about, *labels, reading.cut_by and str(reading.cut_by), fields


def reading_from(row: Sequence[Any]) -> Reading:
    title, content_type, charset, canonical, noindex, is_login_page, cut_by, fields = row
    labels = bool(noindex), bool(is_login_page)
    return Reading(title, content_type, charset, canonical, *labels, cut_by, json.loads(fields))
