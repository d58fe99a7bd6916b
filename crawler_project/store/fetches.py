"""The `fetches` table, to which rows are only added."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from crawler_project.model import Fetch, Node, header
from crawler_project.store.database import Database

FETCH_COLUMNS = """f.number, f.fetched_at, f.status, f.reason, f.detail, f.sha256, f.bytes,
f.rendered, f.headers, f.is_private"""
FETCH_WIDTH = FETCH_COLUMNS.count(",") + 1


class Visits(NamedTuple):
    id: int
    first: str
    checked: str  # when it last answered
    tried: str
    failures: int  # since then
    modified: str | None  # its first Last-Modified


class Fetches:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, node: Node, fetch: Fetch) -> None:
        """This gives the fetch its number. The caller marks the node as changed."""
        node.fetches += 1
        fetch.number = node.fetches
        self.insert(node.id, fetch)

    def insert(self, url_id: int, fetch: Fetch) -> None:
        # A cookie may be a login.
        headers = [pair for pair in fetch.headers if not pair[0].lower().startswith("set-cookie")]
        answer = fetch.status, fetch.reason and str(fetch.reason), fetch.detail
        body = fetch.sha256, fetch.bytes, int(fetch.rendered), json.dumps(headers)
        row = url_id, fetch.number, fetch.fetched_at, *answer, *body, int(fetch.is_private)
        self._db.run("INSERT INTO fetches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def add_failures(self, which_urls: str, fetch: Fetch) -> None:
        """The caller then counts up each URL's `fetches`."""
        self._db.run(
            "INSERT INTO fetches (url_id, number, fetched_at, reason, detail) "
            f"SELECT id, fetches + 1, ?, ?, ? FROM urls WHERE {which_urls}",
            (fetch.fetched_at, fetch.reason, fetch.detail),
        )

    def visits(self) -> Iterator[Visits]:
        """This sums up the fetches of each saved page."""
        is_good = "reason IS NULL AND fetched_at != ''"
        rows = self._db.stream(
            f"""SELECT url_id, min(CASE WHEN {is_good} THEN fetched_at END),
            max(CASE WHEN {is_good} THEN fetched_at END), max(fetched_at),
            max(f.number) - max(CASE WHEN {is_good} THEN f.number END),
            (SELECT headers FROM fetches WHERE url_id = f.url_id AND sha256 != ''
                ORDER BY number LIMIT 1)
            FROM fetches f JOIN pages p ON p.id = url_id WHERE is_listed = 1 GROUP BY url_id"""
        )
        for *row, headers in rows:
            if row[1]:
                yield Visits._make([*row, header(json.loads(headers or "[]"), "last-modified")])

    def latest(self, node: Node) -> Fetch | None:
        sql = f"SELECT {FETCH_COLUMNS} FROM fetches f WHERE url_id = ? AND number = ?"
        rows = self._db.run(sql, (node.id, node.fetches)) if node.fetches else []
        return fetch_from(rows[0]) if rows else None


def fetch_from(row: Sequence[Any]) -> Fetch:
    *plain, rendered, headers, is_private = row
    fetch = Fetch(*plain)
    fetch.rendered, fetch.is_private = bool(rendered), bool(is_private)
    fetch.headers = [(name, value) for name, value in json.loads(headers)]
    return fetch
