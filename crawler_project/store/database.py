"""The little that the store needs of a database. SQLite and PostgreSQL share all its SQL."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any, Protocol


class Database(Protocol):
    """Parameters are written `?`, and `IN ?` takes a value made by `among`."""

    shared: bool  # whether other processes write to it too

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]: ...

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        """Like `run`, in flat memory."""

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None: ...

    def among(self, values: Collection[int] | Collection[str]) -> Any: ...

    def transaction(self) -> AbstractContextManager[None]:
        """All or nothing."""

    def now(self) -> float:
        """Seconds since 1970, by a clock that all writers agree on."""

    def wipe_journal(self) -> bool:
        """Leaves no copy of deleted rows, where that can be done. False: try again later."""
        return True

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
