"""One crawl's tables, and the verbs that change several of them together."""

import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal

from crawler_project.model import (
    FETCHED,
    KEPT,
    Boost,
    LinkKind,
    Node,
    Record,
    Revisit,
    State,
    Turn,
    Via,
)
from crawler_project.reasons import REVISIT_FAILED, Reason
from crawler_project.store.changes import Changes
from crawler_project.store.database import Database
from crawler_project.store.hosts import Hosts
from crawler_project.store.inbox import Inbox
from crawler_project.store.learning import Learning
from crawler_project.store.links import Links
from crawler_project.store.notes import CHANGES, Notes, Tally
from crawler_project.store.pages import Pages
from crawler_project.store.queries import Queries
from crawler_project.store.schema import TABLES
from crawler_project.store.urls import Urls
from crawler_project.urls.address import is_image_address

OBSERVATIONS_KEPT = 1000
_LAST = "(SELECT max(id) FROM lessons)"


class Store:
    """Whatever writes, here or in one of its tables, is called inside `edit`."""

    def __init__(self, db: Database, urls: Urls | None = None, inbox: Inbox | None = None) -> None:
        self._db, self.shared = db, db.shared
        self.urls, self.inbox = urls or Urls(db), inbox or Inbox(db)
        self.hosts, self.queries, self.pages, self.links = (
            Hosts(db),
            Queries(db),
            Pages(db),
            Links(db),
        )
        self.learning, self.changes = Learning(db), Changes(db)
        self._editing = False
        self.reload()

    def reload(self) -> None:
        rows = self._db.run("SELECT key, value FROM meta")
        self.notes = Notes(**{key: json.loads(value) for key, value in rows})
        self._noted: set[str] = set()
        self.urls.forget()
        self.inbox.forget()
        self._stale = False

    @contextmanager
    def edit(self, *, alone: bool = False) -> Iterator[None]:
        """All changes inside are kept, or none. An inner `edit` is part of the outer one.

        Among workers, one that is `alone` sees fresh notes, and writes to unowned hosts too.
        """
        if self._editing:
            yield
            return
        self._editing = True
        try:
            with self._transaction(alone):
                yield
        except BaseException:
            self._stale = True
            raise
        finally:
            self._editing = False

    @contextmanager
    def _transaction(self, alone: bool) -> Iterator[None]:
        with self._db.transaction():
            if self._stale:
                self.reload()
            self.urls.trim()
            yield
            self.urls.flush()
            while self._noted:
                key = self._noted.pop()
                self._db.put("meta", key=key, value=json.dumps(getattr(self.notes, key)))
        if self.urls.has_erased:
            self.urls.has_erased = not self._db.wipe_journal()

    @property
    def has_other_workers(self) -> bool:
        """Inside an edit that is `alone`: whether another worker has hosts."""
        return False

    def has_lease(self) -> bool:
        """False if its hosts may have gone to another worker."""
        return True

    def hurry(self) -> None:
        """The run has been told to stop, so no write may wait without end."""

    def note(self, **facts: Any) -> None:
        with self.edit():
            vars(self.notes).update(facts)
            self._noted.update(facts)

    def count(self, name: Literal["fetched", "revision", "shells", "lessons"], by: int = 1) -> int:
        total: int = getattr(self.notes, name) + by
        setattr(self.notes, name, total)
        self._noted.add(name)
        return total

    def take(self, node: Node, budget: int | None, in_flight: int) -> Turn | None:
        """Gives a queued URL a place in the budget, if there is one."""
        if budget is not None and in_flight >= self._room(budget):
            return None
        page = self.pages.get(node.id) if node.was == State.SAVED else None
        request = self.urls.request_of(node) if node.custom else None
        parent = self.urls.parent_of(node)
        embedder = parent if self._is_embedded(node) else None
        turn = Turn(node.depth, parent, Revisit(page and page.record), request, embedder)
        self.urls.activate(node)
        return turn

    def _is_embedded(self, node: Node) -> bool:
        if node.via == Via.IMAGE or is_image_address(node.address):
            return True
        return self.notes.has_frames and self.links.kind_of(node) == LinkKind.FRAME

    def _room(self, budget: int) -> int:
        return budget - self.notes.budget_used

    def record(
        self,
        node: Node,
        state: int,
        reason: str | None = None,
        detail: str | None = None,
        *,
        counted: bool = False,
        page: tuple[Record, bytes] | None = None,
        revisit: Revisit | None = None,
    ) -> None:
        """Ends a URL's turn. It keeps its page and its links only in a state that has them."""
        before, is_held = node.standing, state == State.HELD
        if before in KEPT and (page or state not in KEPT):
            self.pages.remove(node.id)
        if before in FETCHED and state not in FETCHED:
            self.links.remove(node.id)
        if page and state in KEPT:
            # Workers have no folder that all can reach.
            body = page[1] if is_held or self.shared else None
            self.pages.put(node.id, page[0], body, held=is_held)
        if before == State.SAVED and (page or state != before):
            self.note(listing=None)
        if State.SAVED in (before, state) and self.notes.round:
            self._note_change(
                node, state, page and page[0], revisit or Revisit(), failed=bool(detail)
            )
        revision = self.count("revision")
        if counted:
            self._tally("fetched")
            if node.turn is None:
                node.turn = revision
                self.count("fetched")
        if node.custom == Node.SECRET:
            self.urls.erase_request(node)
        self.urls.move(node, state, reason, detail and detail[:300].replace("\0", ""))
        self.urls.changed(node)
        node.was, node.target, node.boost = None, None, 0.0

    def _note_change(
        self, node: Node, state: int, now: Record | None, revisit: Revisit, *, failed: bool
    ) -> None:
        change: Tally = (
            "new" if node.standing != State.SAVED else "gone" if state != State.SAVED else "changed"
        )
        if change == "changed" and (now is None or revisit.reads_the_same):
            self._tally("failed" if failed else "unchanged")
            return
        self._tally(change)
        was, body = revisit.record, revisit.body
        title = next((record.title for record in (now, was) if record), "")
        self.changes.put(node.id, change, title, (was, body) if was and body is not None else None)

    def _tally(self, name: Tally) -> None:
        if tally := self.notes.round:
            tally[name] += 1
            self._noted.add("refresh")

    def readmit(self, reasons: Collection[str], patience: float) -> None:
        """Seeds, and what ended for these reasons, get their place in the budget back.

        A host that was down gets another try, unless it asked for longer than `patience`.
        """
        again = (
            f"SET state = 0, reason = NULL, detail = NULL, boost = {Boost.INTERRUPTED}, "
            f"turn = NULL WHERE state IN ({State.REFUSED}, {State.FAILED}) "
            f"AND custom != {Node.SENT} AND (via = 0 OR reason IN ?) AND turn IS "
        )
        among = self._db.among([str(reason) for reason in reasons])
        self.urls.update_all(again + "NULL", among)
        self.count("fetched", -self.urls.update_all(again + "NOT NULL", among))
        self.urls.update_all("SET bounces = 0 WHERE bounces > 0")
        self.urls.reopen(None, Reason.LOGIN, None, Boost.LAST)
        sql = "UPDATE hosts SET problem = NULL WHERE problem IS NOT NULL AND ready_at <= ?"
        self._db.run(sql, (self._db.now() + patience,))

    def fetch_again(self, node: Node) -> None:
        """As if it had never had its turn."""
        self.record(node, State.QUEUED)
        self.count("fetched", -(node.turn is not None))
        node.turn, node.boost = None, Boost.INTERRUPTED

    def ask_again(self) -> None:
        """This queues all that has been fetched. Each page stays until another replaces it."""
        self.urls.update_all(
            f"SET was = state, state = 0, turn = NULL, boost = {Boost.INTERRUPTED} "
            f"WHERE state > {State.REFUSED} AND custom != {Node.SENT}"
        )
        self.note(fetched=0, listing=None)

    def start_over(self) -> None:
        """This forgets every URL and page. The crawl keeps its identity."""
        self.urls.forget()
        for table in TABLES[1:]:
            self._db.run(f"DELETE FROM {table}")
        self.note(fetched=0, listing=None, refresh=None, rules=None, order={})
        self.count("revision")

    def begin_round(self, ranks: Mapping[int, float]) -> None:
        """Queues every fetched URL again, the highest rank first, unless that has been done."""
        if self.notes.round:
            return
        self.note(refresh={"running": True, "fetched": 0} | dict.fromkeys(CHANGES, 0))
        self._db.run("DELETE FROM changes")
        self.urls.update_all(
            "SET was = state, state = 0, bounces = 0, boost = CASE "
            f"WHEN state = {State.READ} THEN {Boost.SITEMAP} "
            f"WHEN state = {State.SAVED} THEN {Boost.REVISIT} ELSE {Boost.LAST} END "
            f"WHERE (state > {State.REFUSED} OR reason = '{Reason.ROBOTS}') "
            f"AND custom != {Node.SENT}"
        )
        self._db.run_many(
            f"UPDATE urls SET boost = boost + ? WHERE id = ? AND was = {State.SAVED}",
            ((rank * 0.99, id_) for id_, rank in ranks.items()),
        )

    def end_round(self) -> None:
        """What the round did not reach stays as it was. At a host that is down, it has failed."""
        if tally := self.notes.round:
            lost = self.urls.update_all(
                f"SET detail = ? WHERE was = {State.SAVED} "
                "AND host IN (SELECT id FROM hosts WHERE problem IS NOT NULL)",
                REVISIT_FAILED + Reason.CONNECTION,
            )
            tally["failed"] += lost
            left = self._db.one(
                f"SELECT count(*) FROM urls WHERE was = {State.SAVED} AND state = 0"
            )
            if left > lost:
                tally["skipped"] = left - lost
            self.urls.update_all(
                "SET state = was, was = NULL, boost = 0, reason = CASE "
                f"WHEN state = {State.REFUSED} AND was != state THEN NULL ELSE reason END "
                "WHERE was IS NOT NULL"
            )
            self.note(refresh=tally | {"running": False})

    def add_observation(self, observation: bytes) -> None:
        self._db.run("INSERT INTO lessons (lesson) VALUES (?)", (observation,))
        if self.count("lessons") % 50 == 0:
            self._db.run(f"DELETE FROM lessons WHERE id <= {_LAST} - {OBSERVATIONS_KEPT}")

    def observations(self, after: int, most: int) -> list[tuple[int, bytes]]:
        sql = f"SELECT id, lesson FROM lessons WHERE id > ? AND id > {_LAST} - ? ORDER BY id"
        return self._db.run(sql, (after, most))

    def close(self) -> None:
        self._db.close()
