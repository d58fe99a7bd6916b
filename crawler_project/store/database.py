"""The little that the store needs of a database. SQLite and PostgreSQL share all its SQL."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

from crawler_project.errors import DowserError

FORMAT = 1

SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE hosts (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, trusted INTEGER NOT NULL DEFAULT 0,
    ready_at DOUBLE PRECISION NOT NULL DEFAULT 0, problem TEXT, worker TEXT
);
CREATE TABLE urls (
    id INTEGER PRIMARY KEY, url TEXT NOT NULL, host INTEGER NOT NULL, state INTEGER NOT NULL,
    depth INTEGER NOT NULL, parent INTEGER, via INTEGER NOT NULL,
    boost DOUBLE PRECISION NOT NULL DEFAULT 0, score DOUBLE PRECISION NOT NULL,
    weight DOUBLE PRECISION NOT NULL, memo TEXT, reason TEXT, detail TEXT, target INTEGER,
    hops INTEGER NOT NULL DEFAULT 0, bounces INTEGER NOT NULL DEFAULT 0, turn INTEGER,
    was INTEGER, custom INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX queue ON urls (host, boost DESC, score DESC, id) WHERE state = 0;
CREATE INDEX active ON urls (host) WHERE state = 1;
CREATE INDEX seeds ON urls (id) WHERE via = 0;
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, held INTEGER NOT NULL, status INTEGER NOT NULL, title TEXT NOT NULL,
    content_type TEXT NOT NULL, charset TEXT, bytes BIGINT NOT NULL, sha256 TEXT NOT NULL,
    file TEXT NOT NULL, fetched_at TEXT NOT NULL, score DOUBLE PRECISION NOT NULL,
    relevance DOUBLE PRECISION, canonical TEXT, noindex INTEGER NOT NULL,
    headers TEXT NOT NULL, fields TEXT NOT NULL
);
CREATE INDEX held ON pages (relevance, bytes) WHERE held = 1;
CREATE TABLE links (
    id INTEGER PRIMARY KEY, followed INTEGER NOT NULL,
    targets BLOB NOT NULL, kinds BLOB NOT NULL, anchors TEXT NOT NULL
);
CREATE TABLE bodies (id INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE requests (id INTEGER PRIMARY KEY, request BLOB NOT NULL);
CREATE TABLE lessons (id INTEGER PRIMARY KEY, lesson BLOB NOT NULL);
"""
TABLES = ("meta", "hosts", "urls", "pages", "links", "bodies", "requests", "lessons")


class StoreLostError(DowserError):
    """The connection broke, or this worker's hosts went to others. Its leases are void."""


class Database(ABC):
    """Parameters are written `?`, and `IN ?` takes a value made by `among`."""

    shared: bool  # whether other processes write to it too

    @abstractmethod
    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]: ...

    @abstractmethod
    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        """Like `run`, in flat memory."""

    @abstractmethod
    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    @abstractmethod
    def among(self, values: Collection[int] | Collection[str]) -> Any: ...

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """Writers take turns, so one may read, decide and write without a race."""

    @abstractmethod
    def now(self) -> float:
        """Seconds since 1970, by a clock that all writers agree on."""

    @abstractmethod
    def close(self) -> None: ...

    def one(self, sql: str, parameters: Sequence[Any] = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.run(sql, parameters)
        return rows[0][0] if rows else None

    def put(self, table: str, **row: Any) -> None:
        """Inserts a row, or replaces the one with the same first column."""
        self.run(_upsert(table, *row), tuple(row.values()))


@cache
def _upsert(table: str, key: str, *others: str) -> str:
    columns, updates = (key, *others), ", ".join(f"{name} = excluded.{name}" for name in others)
    return (
        f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))}) "
        f"ON CONFLICT ({key}) DO UPDATE SET {updates}"
    )


def check_format(found: int, where: object) -> None:
    if found > FORMAT:
        raise DowserError(
            f"{where} was written by a newer Dowser (format {found}; this one reads {FORMAT}). "
            "Upgrade Dowser to open it."
        )
