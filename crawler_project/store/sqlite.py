import json
import os
import re
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from crawler_project.errors import DowserError
from crawler_project.store.database import Database
from crawler_project.store.formats.schema import FORMAT, check_format
from crawler_project.store.formats.upgrade import upgrade

PATIENCE = 30  # seconds
_DISK_TROUBLE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class SqliteDatabase(Database):
    shared = False

    def __init__(self, path: Path, *, writable: bool) -> None:
        if sqlite3.sqlite_version_info < (3, 35):
            raise DowserError(
                f"Dowser needs SQLite 3.35 or newer, and this Python has {sqlite3.sqlite_version}. "
                "Use a newer Python, or update the system's SQLite."
            )
        self._path = path
        try:
            self._connection = self._connect(writable)
            self.format: int = self.one("PRAGMA user_version")
        except sqlite3.Error as error:
            raise self._explained(error) from None
        check_format(self.format, path)
        if writable:
            self._prepare()
        elif not self.format:
            raise DowserError(f"{path} holds no crawl yet.")

    def _connect(self, writable: bool) -> sqlite3.Connection:
        def connect(mode: str) -> sqlite3.Connection:
            # SQLite takes no host in a URI, so a share on Windows has to be part of the path.
            path = re.sub("^file://(?!/)", "file:////", self._path.resolve().as_uri())
            uri = f"{path}?{mode}"
            connection = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=PATIENCE)
            connection.execute("PRAGMA user_version")
            return connection

        try:
            return connect("mode=rwc" if writable else "mode=ro")
        except sqlite3.OperationalError:
            # A reader makes two small files, which a read-only or full disk does not allow.
            if writable or Path(f"{self._path}-wal").exists():
                raise
            return connect("immutable=1")

    def _prepare(self) -> None:
        if not self.format and self.one("SELECT count(*) FROM sqlite_master"):
            raise DowserError(f"{self._path} is not Dowser's. Choose another folder with -a out=.")
        self.run("PRAGMA synchronous = NORMAL")  # a commit survives a kill, without an fsync
        self.run("PRAGMA journal_mode = WAL")
        self.run("PRAGMA secure_delete = ON")
        self.run("PRAGMA wal_autocheckpoint = 4000")
        self.run("PRAGMA cache_size = -16000")
        if self.format < FORMAT:
            self._upgrade()

    def _upgrade(self) -> None:
        with self.transaction():
            upgrade(self, self.format)
            self.run(f"PRAGMA user_version = {FORMAT}")
        if self.format:
            with suppress(DowserError):  # it only gives back the room of the older tables
                self.run("VACUUM")
            self.wipe_journal()
        self.format = FORMAT

    def copy_to(self, path: Path) -> None:
        try:
            with closing(sqlite3.connect(path)) as copy:
                self._connection.backup(copy)
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        try:
            return self._connection.execute(_dialect(sql), parameters).fetchall()
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        try:
            cursor = self._connection.execute(_dialect(sql), parameters)
            while rows := cursor.fetchmany(100):
                yield from rows
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        try:
            self._connection.executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._explained(error) from None

    def among(self, values: Collection[int] | Collection[str]) -> str:
        return json.dumps(list(values))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        finally:
            if self._connection.in_transaction:
                self._connection.rollback()

    def wipe_journal(self) -> bool:
        self.run("PRAGMA busy_timeout = 0")  # a reader must not hold up the crawl
        is_blocked = self.one("PRAGMA wal_checkpoint(TRUNCATE)")
        self.run(f"PRAGMA busy_timeout = {PATIENCE * 1000}")
        return not is_blocked

    def now(self) -> float:
        return time.time()

    def close(self) -> None:
        self._connection.close()

    def _explained(self, error: sqlite3.Error) -> Exception:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in _DISK_TROUBLE and not os.access(self._path.parent, os.W_OK):
            return DowserError(f"{self._path.parent} is read-only. Copy it somewhere that is not.")
        if code in _DISK_TROUBLE:
            return DowserError(
                f"Cannot use {self._path}: {error}. If the disk is full, "
                "make room and run the same command again; nothing is lost."
            )
        if code in _DAMAGE:
            return DowserError(f"{self._path} is damaged, or is not a crawl's database: {error}.")
        if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PERM):
            return DowserError(f"Cannot write to {self._path}: {error}.")
        return error


@lru_cache(maxsize=256)
def _dialect(sql: str) -> str:
    return sql.replace("IN ?", "IN (SELECT value FROM json_each(?))")
