"""A reader changes nothing, so it reads a crawl in an older format through a migrated copy."""

import sqlite3
from contextlib import closing
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from uuid import uuid4

from crawler_project.store.database import Database
from crawler_project.store.formats.schema import FORMAT
from crawler_project.store.sqlite import SqliteDatabase

_copying = Lock()  # the search site reads from several threads


@cache
def _scratch() -> TemporaryDirectory[str]:
    """It is removed when the process ends."""
    return TemporaryDirectory(prefix="dowser-", ignore_cleanup_errors=True)


def _new_file() -> Path:
    return Path(_scratch().name, f"{uuid4().hex}.db")


def open_for_reading(path: Path) -> SqliteDatabase:
    db = SqliteDatabase(path, writable=False)
    if db.format == FORMAT:
        db.run("BEGIN")  # so that all of its queries see a running crawl at one moment
        return db
    db.close()
    files = [file.stat() for file in (path, Path(f"{path}-wal")) if file.exists()]
    stamp = tuple((file.st_size, file.st_mtime_ns) for file in files if file.st_size)
    with _copying:
        return SqliteDatabase(_migrated_copy(path.resolve(), stamp), writable=False)


@lru_cache(maxsize=256)
def _migrated_copy(path: Path, stamp: object) -> Path:
    copy = _new_file()
    with closing(SqliteDatabase(path, writable=False)) as original:
        original.copy_to(copy)
    SqliteDatabase(copy, writable=True).close()
    return copy


def copy_of_shared(shared: Database, found: int, *, with_bodies: bool) -> SqliteDatabase:
    """The connection must be turned to that crawl."""
    tables = shared.run(
        "SELECT table_name::text, array_agg(column_name::text) FROM information_schema.columns "
        "WHERE table_schema = current_schema() AND table_name != 'workers' GROUP BY 1"
    )
    copy = _new_file()
    with closing(sqlite3.connect(copy)) as local, local:
        for table, columns in tables:
            names = ", ".join(f'"{name}"' for name in columns)
            definitions = names.replace('"id"', '"id" INTEGER PRIMARY KEY')
            local.execute(f'CREATE TABLE "{table}" ({definitions})')
            if table != "bodies" or with_bodies:
                rows = shared.stream(f'SELECT {names} FROM "{table}"')
                local.executemany(f'INSERT INTO "{table}" VALUES ({_marks(columns)})', rows)
        local.execute(f"PRAGMA user_version = {found}")
    return SqliteDatabase(copy, writable=True)


def _marks(columns: list[str]) -> str:
    return ", ".join("?" * len(columns))
