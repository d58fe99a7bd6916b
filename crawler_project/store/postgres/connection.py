"""Talks to PostgreSQL in few round trips, and keeps nothing in the session.

Writes wait, and go in one message with the commit. The server runs a message to its end, so a
worker that freezes holds no lock. Only a read after a write leaves a transaction open.
"""

import re
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple
from urllib.parse import unquote

from crawler_project.errors import DowserError, MissingExtraError, StoreLostError, UsageError
from crawler_project.store.database import Database
from crawler_project.store.postgres.watchdog import hanging_up
from crawler_project.urls.passwords import hide_passwords

try:
    import psycopg
    from psycopg.conninfo import conninfo_to_dict
except ImportError:
    raise MissingExtraError("A postgresql:// store", "postgres") from None

LEASE = 15  # seconds of silence, after which a worker's hosts go to the others
FROZEN_AFTER = 8  # seconds for which a transaction may stay open with nothing to do
NOW = "extract(epoch FROM clock_timestamp())::float8"
CRAWL_LOCK = "hashtext(current_schema())"

_CONNECTION_DEFAULTS = {
    "connect_timeout": "5",
    "tcp_user_timeout": "20000",
    "keepalives_idle": "10",
    "application_name": "dowser",
}
_FOR_WRITERS = {
    "idle_in_transaction_session_timeout": f"{FROZEN_AFTER}s",
    "tcp_user_timeout": f"{FROZEN_AFTER}s",
    # Statistics lag far behind a growing queue, and every hot query has its index.
    **{f"enable_{plan}": "off" for plan in ("seqscan", "bitmapscan", "hashjoin", "mergejoin")},
}
# It renews the lease, or fails by a division by zero.
_FENCE = (
    f"WITH renewed AS (UPDATE workers SET seen_at = {NOW} WHERE id = ? RETURNING 1) "
    "SELECT 1 / count(*) FROM renewed"
)
_WRITES = ("INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP")


class _Statement(NamedTuple):
    text: str
    results: int
    rows: list[Any]  # of its last result, once it has been sent


class PostgresDatabase(Database):
    shared = True

    def __init__(self, url: str) -> None:
        self.where, self._options = hide_passwords(url), _connection_options(url)
        self.schema = "public"
        self.worker: str | None = None  # once set, a write needs this worker's lease
        self.in_transaction = self.is_alone = self.in_a_hurry = False
        self._waiting: list[_Statement] = []
        self._has_written = self._is_open = self._is_reading = False
        self._renewed_at, self._cursors = (0.0, 0.0), count()
        self.connect()

    def connect(self) -> None:
        with self._errors():
            self._connection = psycopg.connect(
                autocommit=True, cursor_factory=psycopg.ClientCursor, **self._options
            )
        self._cursor = psycopg.ClientCursor(self._connection)
        ((now, encoding),) = self.run(f"SELECT {NOW}, current_setting('server_encoding')")
        self._clock_offset = float(now) - time.time()
        if encoding != "UTF8":
            self.close()
            raise UsageError(
                f"The database at {self.where} has the encoding {encoding}, and Dowser needs "
                "UTF8. Make one with: createdb --encoding UTF8 --template template0 NAME"
            )

    def ask(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        """Its rows appear in the list when the next message has been answered."""
        statement = self._bound(sql, parameters)
        self._waiting.append(statement)
        self._has_written |= sql.startswith(_WRITES)
        return statement.rows

    def _bound(self, sql: str, parameters: Sequence[Any] = ()) -> _Statement:
        with self._errors():
            return _Statement(
                self._cursor.mogrify(_dialect(sql), parameters), sql.count(";") + 1, []
            )

    def run(self, sql: str, parameters: Sequence[Any] = ()) -> list[Any]:
        rows = self.ask(sql, parameters)
        if not (self.in_transaction and sql.startswith(_WRITES) and "RETURNING" not in sql):
            self._send(is_last=not self.in_transaction)
        return rows

    def stream(self, sql: str, parameters: Sequence[Any] = ()) -> Iterator[Any]:
        if not self._is_reading:
            yield from self.run(sql, parameters)
            return
        name = f"c{next(self._cursors)}"
        self.ask(f"DECLARE {name} CURSOR FOR {sql}", parameters)
        while rows := self.run(f"FETCH 1000 FROM {name}"):
            yield from rows
        self.ask(f"CLOSE {name}")

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        for row in rows:
            self.run(sql, row)

    def among(self, values: Collection[int] | Collection[str]) -> list[Any]:
        return [int(value) if isinstance(value, int) else value for value in values]

    @contextmanager
    def transaction(self, *, alone: bool = False) -> Iterator[None]:
        """While one is `alone`, no other is, and no host is claimed. Owners go on writing."""
        self.in_transaction, self.is_alone = True, alone
        try:
            if alone:
                self.ask(f"SELECT pg_advisory_xact_lock({CRAWL_LOCK})")
                self._has_written = True
            yield
            self._send(is_last=True)
        finally:
            self._finish()

    def begin_reading(self) -> None:
        """From now on reads see one moment, and stream. Nothing may be written."""
        self._is_reading = self.in_transaction = self._has_written = True
        self.worker = None

    def _finish(self) -> None:
        if self._is_open:
            with suppress(DowserError):
                self._exchange([self._bound("ROLLBACK")], LEASE)
        self._waiting = []
        self.in_transaction = self.is_alone = self._has_written = self._is_open = False

    def _send(self, *, is_last: bool) -> None:
        message, self._waiting = self._waiting, []
        if not (message or self._is_open):
            return
        is_fenced = bool(self.worker) and self._has_written and not self._is_open
        if not self._is_open:
            message = self._begun(message, is_fenced=is_fenced, is_last=is_last)
        elif is_last:
            message.append(self._bound("COMMIT"))
        began = time.monotonic(), time.time()
        try:
            self._exchange(message, self._patience() if is_fenced else None)
        finally:
            if is_last:
                self._has_written = False
        if is_last:
            self._is_open = False
            if is_fenced:
                self._renewed_at = began

    def _patience(self) -> float | None:
        waits_its_turn = self.is_alone and not self.in_a_hurry
        return None if waits_its_turn else LEASE

    def _begun(
        self, message: list[_Statement], *, is_fenced: bool, is_last: bool
    ) -> list[_Statement]:
        """This makes a message the first of its transaction."""
        if is_fenced:  # after the crawl's lock, so that its row is not held during that wait
            message.insert(1 if self.is_alone else 0, self._bound(_FENCE, (self.worker,)))
        # The database's default may be another. A writer must see what it has waited for.
        level = "REPEATABLE READ" if self._is_reading else "READ COMMITTED"
        opening = [f"SET TRANSACTION ISOLATION LEVEL {level}", self._preamble()]
        if self._has_written and not is_last:
            opening.insert(0, "BEGIN")
            self._is_open = True
        return [*map(self._bound, opening), *message]

    def _preamble(self) -> str:
        """Settings last for one transaction, since a pooler may pass the connection on."""
        name = f"dowser {self.worker or ''}".strip()
        settings = {"search_path": f'"{self.schema}"', "application_name": name, "jit": "off"}
        settings |= {} if self._is_reading else _FOR_WRITERS
        calls = (f"set_config('{name}', '{value}', true)" for name, value in settings.items())
        return f"SELECT {', '.join(calls)}"

    def _exchange(self, message: list[_Statement], patience: float | None) -> None:
        text = ";".join(statement.text for statement in message)
        with self._errors(), hanging_up(self._connection.fileno(), patience):
            try:
                self._cursor.execute(text)
            except psycopg.errors.DeadlockDetected:
                if self._is_open:
                    raise
                self._cursor.execute(text)  # it was a whole transaction, and has been undone
            for statement in message:
                for _ in range(statement.results):
                    statement.rows[:] = self._cursor.fetchall() if self._cursor.description else ()
                    self._cursor.nextset()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except psycopg.errors.DivisionByZero:
            raise StoreLostError(
                "This worker was silent for too long, and lost its hosts."
            ) from None
        except psycopg.Error as error:
            text = " ".join(str(error).split())
            password = self._options.get("password")
            if password:
                text = text.replace(f'"{password}"', '"***"')
            kind = StoreLostError if _will_pass(error) else DowserError
            raise kind(f"PostgreSQL at {self.where}: {text}") from None

    def has_lease(self) -> bool:
        """By two clocks, since one of them stops while a machine sleeps."""
        monotonic, wall = self._renewed_at
        return max(time.monotonic() - monotonic, time.time() - wall) < LEASE * 0.8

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
    return _CONNECTION_DEFAULTS | options | {"client_encoding": "UTF8"}


def _credentials(options: dict[str, Any]) -> str:
    user = str(options.get("user", ""))
    return f"{user}:{options['password']}" if "password" in options else user


@lru_cache(maxsize=256)
def _dialect(sql: str) -> str:
    return sql.replace("%", "%%").replace("IN ?", "= ANY(?)").replace("?", "%s")
