"""A crawl in PostgreSQL: one schema a crawl, with the tables of a local crawl."""

import re
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from crawler_project.errors import DowserError, MissingExtraError, StoreLostError, UsageError
from crawler_project.store.database import Database
from crawler_project.store.schema import FORMAT, check_format, statements_after
from crawler_project.urls.address import hide_passwords
from crawler_project.urls.filenames import short_hash, slug

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict
except ImportError:
    raise MissingExtraError("A postgresql:// store", "postgres") from None

FROZEN_AFTER = 8  # seconds for which a worker may sit in a transaction, holding up the others

_EXTRA_SCHEMA = """
CREATE INDEX by_url ON urls USING hash (url);
CREATE TABLE workers (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, seen_at DOUBLE PRECISION NOT NULL,
    pages INTEGER NOT NULL
)
"""
_REGISTRY = "public.dowser_crawls"
_CONNECTION_DEFAULTS = {
    "connect_timeout": "5",
    "tcp_user_timeout": "20000",
    "keepalives_idle": "10",
    "application_name": "dowser",
}


class PostgresDatabase(Database):
    shared = True

    def __init__(self, url: str, name: str | None = None, *, create: bool = False) -> None:
        self.where = hide_passwords(url)
        self.worker: str | None = None  # once set, a write needs this worker's lease
        self._options = _connection_options(url)
        self._schema: str | None = None
        try:
            self.connect()
            self.name = self._create(name) if create and name else self._choose(name)
        except StoreLostError as error:
            raise DowserError(str(error)) from None
        self._schema = _schema_name(self.name)
        self._set_up_session()

    def connect(self) -> None:
        with self._errors():
            self._connection = psycopg.connect(autocommit=True, **self._options)
        self._set_up_session()

    def _set_up_session(self) -> None:
        self.run(f"SET idle_in_transaction_session_timeout = '{FROZEN_AFTER}s'")
        # Statistics lag far behind a growing queue, and every hot query has its index.
        self.run("SET enable_seqscan = off")
        self.run("SET enable_bitmapscan = off")
        self.run("SET jit = off")
        if self._schema:
            self.run(f'SET search_path = "{self._schema}"')
        self._clock_offset = float(self.one("SELECT extract(epoch FROM clock_timestamp())"))
        self._clock_offset -= time.time()

    def _create(self, name: str) -> str:
        with self._errors(), self._connection.transaction():
            # Several workers may start at once on an empty database.
            self.run("SELECT pg_advisory_xact_lock(hashtext('dowser'))")
            self.run(
                f"CREATE TABLE IF NOT EXISTS {_REGISTRY} (name TEXT PRIMARY KEY, format INTEGER)"
            )
            found = self._crawls().get(name, 0)
            if found < FORMAT:
                self.run(f'CREATE SCHEMA IF NOT EXISTS "{_schema_name(name)}"')
                self.run(f'SET search_path = "{_schema_name(name)}"')
                for statement in statements_after(found) + _EXTRA_SCHEMA.split(";") * (not found):
                    self.run(statement.replace("BLOB", "BYTEA"))
                self.put(_REGISTRY, name=name, format=FORMAT)
        return self._choose(name)

    def _crawls(self) -> dict[str, int]:
        exists = self.one(f"SELECT to_regclass('{_REGISTRY}')")
        return dict(self.run(f"SELECT name, format FROM {_REGISTRY} ORDER BY 1")) if exists else {}

    def _choose(self, name: str | None) -> str:
        crawls = self._crawls()
        if not crawls:
            raise UsageError(f"{self.where} holds no crawl.")
        name = name or (next(iter(crawls)) if len(crawls) == 1 else None)
        if name is None or name not in crawls:
            raise UsageError(f"Choose a crawl in {self.where} with --name: {', '.join(crawls)}")
        check_format(crawls[name], f"The crawl {name}")
        return name

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            text = " ".join(str(error).split())
            if password := self._options.get("password"):
                text = text.replace(f'"{password}"', '"***"')
            kind = StoreLostError if _will_pass(error) else DowserError
            raise kind(f"PostgreSQL at {self.where}: {text}") from None

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        with self._errors():
            cursor = self._connection.execute(_dialect(sql), parameters)
            return cursor.fetchall() if cursor.description else []

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        with self._errors(), self._connection.cursor() as cursor:
            yield from cursor.stream(_dialect(sql), parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._errors(), self._connection.cursor() as cursor:
            cursor.executemany(_dialect(sql), rows)

    def among(self, values: Collection[int] | Collection[str]) -> list[Any]:
        return [int(value) if isinstance(value, int) else value for value in values]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._errors(), self._connection.transaction():
            self.run("SELECT pg_advisory_xact_lock(hashtext(current_schema()))")
            if self.worker and not self.one("SELECT 1 FROM workers WHERE id = ?", (self.worker,)):
                raise StoreLostError("This worker was silent for too long, and lost its hosts.")
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads see one moment, and hold up no writer."""
        with self._errors(), self._connection.transaction():
            self.run("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            self.run("SET LOCAL idle_in_transaction_session_timeout = 0")
            yield

    def now(self) -> float:
        return time.time() + self._clock_offset

    def close(self) -> None:
        self._connection.close()


def _will_pass(error: psycopg.Error) -> bool:
    if error.sqlstate:  # of the connection, a deadlock, a shutdown, or a server that is busy
        return error.sqlstate.startswith(("08", "40", "57P01", "57P02", "57P03", "25P03", "53300"))
    is_refusal = re.search("authentication|does not exist|pg_hba|permission denied", str(error))
    return isinstance(error, psycopg.OperationalError) and not is_refusal


def _connection_options(url: str) -> dict[str, Any]:
    try:
        options = conninfo_to_dict(url)
    except (psycopg.Error, UnicodeError):
        options = None
    # The library's message would quote the password. So would a later one, were it misread.
    credentials = url.partition("://")[2].rpartition("@")[0] if "password=" not in url else ""
    if options is None or (credentials and unquote(credentials) != _credentials(options)):
        raise UsageError(
            "The store is not a valid URL. Write postgresql://user@host:5432/database, and put "
            "the password in PGPASSWORD or ~/.pgpass, or percent-encode it."
        )
    return _CONNECTION_DEFAULTS | options


def _credentials(options: dict[str, Any]) -> str:
    user = str(options.get("user", ""))
    return f"{user}:{options['password']}" if "password" in options else user


def _schema_name(name: str) -> str:
    return f"dowser_{slug(name, 36)}_{short_hash(name, 8)}"


@lru_cache(maxsize=256)
def _dialect(sql: str) -> bytes:
    return sql.replace("%", "%%").replace("IN ?", "= ANY(?)").replace("?", "%s").encode()
