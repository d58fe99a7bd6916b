"""The store of one worker, and how workers share out hosts and the budget."""

import json
import uuid
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from crawler_project.errors import DowserError, StoreLostError
from crawler_project.model import PriorityClass, State
from crawler_project.store.formats.schema import FORMAT
from crawler_project.store.inbox import Inbox, InboxMessage
from crawler_project.store.postgres import connection
from crawler_project.store.postgres.connection import CRAWL_LOCK, NOW, PostgresDatabase
from crawler_project.store.postgres.registry import choose_crawl, live_workers, prepare_crawl
from crawler_project.store.postgres.urls import SharedUrls
from crawler_project.store.store import Store, Worker
from crawler_project.store.urls import AGAIN_FIRST

MESSAGES_AT_ONCE = 5000
_COUNTERS = ("fetched", "revision", "new_links", "assets", "observations")
_SHARED_NOTES = (*_COUNTERS, "refresh", "rules", "rated")

_ADD = """INSERT INTO meta VALUES (?, ?)
ON CONFLICT (key) DO UPDATE SET value = meta.value::bigint + excluded.value::bigint"""
_TALLY = """UPDATE meta SET value = jsonb_set(value::jsonb, ARRAY[?],
to_jsonb((value::jsonb ->> ?)::bigint + ?)) WHERE key = 'refresh'"""
_HANG_UP = f"""SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE usename = current_user AND xact_start IS NOT NULL AND pid != pg_backend_pid()
AND application_name IN (SELECT 'dowser ' || id FROM workers WHERE seen_at < {NOW} - ? OR id = ?)"""
_DISMISS = f"""DELETE FROM workers WHERE id IN (
SELECT id FROM workers WHERE seen_at < {NOW} - ? AND id != ? FOR UPDATE SKIP LOCKED)"""
_WAKE = """UPDATE hosts SET waiting = true WHERE id IN (SELECT id FROM hosts
WHERE id IN (SELECT host FROM inbox) AND NOT waiting FOR NO KEY UPDATE SKIP LOCKED)"""
_UNCLAIMED = "FROM hosts WHERE worker IS NULL AND waiting"
_SHARE = f"""SELECT ceil((sum(hosts) + (SELECT count(*) {_UNCLAIMED})) / count(*)::float8)::int
FROM workers"""
# What was in flight at a host when its owner stopped goes first.
_CLAIM = f"""WITH free AS MATERIALIZED (
    SELECT id {_UNCLAIMED} AND (SELECT pg_try_advisory_xact_lock_shared({CRAWL_LOCK}))
    ORDER BY id LIMIT greatest(0, ({_SHARE}) - ?) FOR NO KEY UPDATE SKIP LOCKED
), put_back AS (
    UPDATE urls SET state = {State.QUEUED}, priority_class = {AGAIN_FIRST}
    WHERE state = {State.ACTIVE} AND host IN (SELECT id FROM free)
) UPDATE hosts SET worker = ? WHERE id IN (SELECT id FROM free) RETURNING id"""
_MESSAGES = f"""SELECT id, message FROM inbox
WHERE (SELECT worker FROM hosts WHERE id = inbox.host) = ? ORDER BY id LIMIT {MESSAGES_AT_ONCE}"""
_USED = """coalesce(
    (SELECT (value::jsonb ->> 'fetched')::bigint FROM meta
        WHERE key = 'refresh' AND value::jsonb ->> 'running' = 'true'),
    (SELECT value::bigint FROM meta WHERE key = 'fetched'), 0)"""
# A worker's tickets are its places in the budget: for what is in flight, and a few to spare.
_TICKETS = f"""SELECT pg_advisory_xact_lock({CRAWL_LOCK}, 1);
UPDATE workers me SET tickets = ? + least(?, ceil(
    greatest(0, ? - {_USED} - (SELECT coalesce(sum(tickets), 0) FROM workers WHERE id != me.id))
    / greatest(1, (SELECT count(*) FROM workers WHERE hosts > 0))
)) WHERE id = ? RETURNING tickets"""
_HAS_WORK = f"""SELECT EXISTS (SELECT FROM inbox)
OR EXISTS (SELECT FROM urls WHERE state = {State.ACTIVE})
OR EXISTS (SELECT FROM hosts h WHERE waiting AND problem IS NULL AND (
    SELECT max(priority_class) FROM urls WHERE host = h.id AND state = {State.QUEUED}) >= ?)"""


class Report(NamedTuple):
    """What a worker tells the others."""

    pages: int = 0
    hosts: int = 0  # that have work
    in_flight: int = 0
    spare: int = 0  # the places in the budget that it could use beyond those
    budget: int | None = None


class News(NamedTuple):
    share: int  # of the hosts with work, for each worker
    claimed: list[int]
    messages: dict[int, InboxMessage]


class SharedStore(Store):
    """A worker's row in `workers` is its lease. Until it joins, its edits are all `alone`."""

    database: PostgresDatabase
    urls: SharedUrls

    def __init__(self, url: str, name: str) -> None:
        try:
            db = PostgresDatabase(url)
            prepare_crawl(db, name)
            choose_crawl(db, name)
        except StoreLostError as error:
            raise DowserError(str(error)) from None
        self.where, self.name = db.where, name
        self._tickets = 0
        inbox = Inbox(db)
        super().__init__(db, SharedUrls(db, inbox), inbox)

    def workers(self) -> list[Worker]:
        return live_workers(self.database)

    def reload(self) -> None:
        super().reload()
        self._written = {key: json.dumps(value) for key, value in vars(self.notes).items()}

    @contextmanager
    def _transaction(self, alone: bool) -> Iterator[None]:
        db, urls = self.database, self.urls
        alone = alone or not db.worker
        urls.return_borrowed()
        with db.transaction(alone=alone):
            if alone:
                self._dismiss_the_silent()
                others = db.ask("SELECT id, worker FROM hosts WHERE worker IS NOT NULL")
                self.reload()
                urls.others_hosts = {id_ for id_, worker in others if worker != db.worker}
            elif self._stale:
                self.reload()
            urls.trim()
            yield
            urls.flush()
            self.inbox.flush()
            heads = urls.ask_for_heads()
            self._write_notes()
        urls.keep_heads(*heads)
        if alone:
            urls.forget()
        else:
            urls.return_borrowed()

    @property
    def has_other_workers(self) -> bool:
        return bool(self.urls.others_hosts)

    def _write_notes(self) -> None:
        """Counts are added, so that two workers lose none. These rows are held only to commit."""
        later = set() if self.database.is_alone else self._noted & {"order"}
        for key in sorted(self._noted - later):
            then, now = json.loads(self._written[key]), getattr(self.notes, key)
            self._written[key] = json.dumps(now)
            if now != then:
                self._write_note(key, then, now)
        self._noted = later

    def _write_note(self, key: str, then: Any, now: Any) -> None:
        if key in _COUNTERS:
            self.database.run(_ADD, (key, str(now - then)))
            if key == "fetched" and not self.notes.round:
                self._spend(now - then)
        elif key == "refresh" and then and then["running"] and self.notes.round:
            self._add_to_the_tally(then, now)
        else:
            self.database.put("meta", key=key, value=self._written[key])

    def _add_to_the_tally(self, then: dict[str, int], now: dict[str, int]) -> None:
        for name in now:
            if now[name] != then[name]:
                self.database.run(_TALLY, (name, name, now[name] - then[name]))
        self._spend(now["fetched"] - then["fetched"])

    def _spend(self, wanted: int) -> None:
        tickets = min(wanted, self._tickets)
        if tickets > 0:
            self._tickets -= tickets
            sql = "UPDATE workers SET tickets = tickets - ? WHERE id = ?"
            self.database.run(sql, (tickets, self.database.worker))

    def _room(self, budget: int) -> int:
        return self._tickets if self.database.worker else super()._room(budget)

    def has_lease(self) -> bool:
        return self.database.has_lease()

    def hurry(self) -> None:
        self.database.in_a_hurry = True

    def reconnect(self) -> None:
        self.database.close()
        self.database.connect()

    def join(self, name: str) -> None:
        db, former, worker = self.database, self.database.worker, uuid.uuid4().hex
        db.worker, self.urls.own_hosts, self._tickets = None, set(), 0
        try:
            db.run(_HANG_UP, (connection.LEASE, former))
            with self.edit():
                db.run("DELETE FROM workers WHERE id = ?", (former,))
                sql = f"INSERT INTO workers VALUES (?, ?, {NOW}, 0, 0, 0, {FORMAT})"
                db.run(sql, (worker, name))
                db.run(
                    "UPDATE hosts h SET waiting = true WHERE NOT waiting AND worker IS NULL "
                    f"AND (EXISTS (SELECT FROM urls WHERE host = h.id AND state = {State.QUEUED}) "
                    f"OR EXISTS (SELECT FROM urls WHERE host = h.id AND state = {State.ACTIVE}))"
                )
            former = worker
        finally:
            db.worker = former

    def _dismiss_the_silent(self) -> None:
        self.database.ask(_HANG_UP, (connection.LEASE, None))
        self.database.run(_DISMISS, (connection.LEASE, self.database.worker or ""))

    def beat(self, report: Report) -> News:
        """One round trip, however many hosts there are."""
        db, me = self.database, self.database.worker
        with self.edit():
            self._dismiss_the_silent()
            sql = "UPDATE workers SET pages = ?, hosts = ? WHERE id = ?"
            db.run(sql, (report.pages, report.hosts, me))
            db.run(_WAKE)
            share, claimed = db.ask(_SHARE), db.ask(_CLAIM, (report.hosts, me))
            messages = db.ask(_MESSAGES, (me,))
            notes = db.ask("SELECT key, value FROM meta WHERE key IN ?", (list(_SHARED_NOTES),))
            tickets: list[Any] = [(0,)]
            if report.budget is not None:
                left = report.budget - report.in_flight
                tickets = db.ask(_TICKETS, (report.in_flight, report.spare, left, me))
            if "order" in self._noted:  # each worker has its own, and the last to write counts
                self._noted.remove("order")
                db.put("meta", key="order", value=json.dumps(self.notes.order))
        was_in_a_round, self._tickets = bool(self.notes.round), tickets[0][0]
        self._written |= dict(notes)
        vars(self.notes).update((key, json.loads(value)) for key, value in notes)
        if bool(self.notes.round) != was_in_a_round:
            self.urls.forget()
        hosts = [id_ for (id_,) in claimed]
        self.urls.own_hosts.update(hosts)
        return News(share[0][0], hosts, self.inbox.opened(messages))

    def release(self, hosts: Collection[int], *, waiting: bool) -> None:
        sql = "UPDATE hosts SET worker = NULL, waiting = ? WHERE id IN ?"
        self.database.run(sql, (waiting, list(hosts)))
        self.urls.disown(hosts)

    def leave(self) -> None:
        with self.edit():
            self.database.run("DELETE FROM workers WHERE id = ?", (self.database.worker,))
        self.database.worker, self.urls.own_hosts = None, set()

    def has_work(self, *, within_budget: bool) -> bool:
        """Whether any worker has a URL in flight or in its inbox, or one that it may fetch."""
        least = PriorityClass.LAST if within_budget else PriorityClass.RESOURCE
        return bool(self.database.one(_HAS_WORK, (int(least),)))
