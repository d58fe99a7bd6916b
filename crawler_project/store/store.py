"""One crawl's tables, and the transaction in which they change together."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

from crawler_project.model import Node, Previous, Turn
from crawler_project.page.selectors import Selectors
from crawler_project.store.changes import Changes
from crawler_project.store.database import Database
from crawler_project.store.fetches import Fetches
from crawler_project.store.formats.schema import TABLES
from crawler_project.store.hosts import Hosts
from crawler_project.store.inbox import Inbox
from crawler_project.store.learning import Learning
from crawler_project.store.links import Links
from crawler_project.store.notes import Notes, Tally
from crawler_project.store.observations import Observations
from crawler_project.store.pages import Pages
from crawler_project.store.queries import Queries
from crawler_project.store.ratings import Ratings
from crawler_project.store.referrals import Referrals
from crawler_project.store.urls import Urls
from crawler_project.store.versions import Versions

TRIM_EVERY = 50  # observations

Counter = Literal["fetched", "revision", "new_links", "assets", "observations"]
Worker = tuple[str, int, int]  # its name, its pages and its hosts


class Store:
    """Whatever writes, here or in one of its tables, is called inside `edit`."""

    def __init__(self, db: Database, urls: Urls | None = None, inbox: Inbox | None = None) -> None:
        self.database = db
        self.shared = db.shared
        self.urls = urls or Urls(db)
        self.inbox = inbox or Inbox(db)
        self.hosts = Hosts(db)
        self.fetches = Fetches(db)
        self.versions = Versions(db)
        self.links = Links(db)
        self.referrals = Referrals(db)
        self.pages = Pages(db)
        self.changes = Changes(db)
        self.observations = Observations(db)
        self.ratings = Ratings(db)
        self.learning = Learning(db)
        self.queries = Queries(db)
        self._editing = False
        self.reload()

    def reload(self) -> None:
        rows = self.database.run("SELECT key, value FROM meta")
        self.notes = Notes(**{key: json.loads(value) for key, value in rows})
        self._noted: set[str] = set()
        self.urls.forget()
        self.inbox.forget()
        self.hosts.forget()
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
        with self.database.transaction():
            if self._stale:
                self.reload()
            self.urls.trim()
            yield
            self.urls.flush()
            while self._noted:
                key = self._noted.pop()
                self.database.put("meta", key=key, value=json.dumps(getattr(self.notes, key)))
        if self.urls.has_erased:
            self.urls.has_erased = not self.database.wipe_journal()

    @property
    def selectors(self) -> Selectors:
        return Selectors(**self.notes.selectors)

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

    def count(self, name: Counter, by: int = 1) -> int:
        total: int = getattr(self.notes, name) + by
        setattr(self.notes, name, total)
        self._noted.add(name)
        return total

    def tally(self, name: Tally, by: int = 1) -> None:
        """This counts towards the refresh that is running, if there is one."""
        if self.notes.round:
            self.notes.round[name] += by
            self._noted.add("refresh")

    def take(self, node: Node, budget: int | None, in_flight: int) -> Turn | None:
        """This gives a queued URL a place in the budget, if there is one."""
        if budget is not None and in_flight >= self._room(budget):
            return None
        request = self.urls.request_of(node) if node.request else None
        kept = self.referrals.answer(node.id) if node.is_resource and node.fetches else None
        turn = Turn(node.depth, self.urls.parent_of(node), self.previous(node), request, kept)
        self.urls.activate(node)
        return turn

    def _room(self, budget: int) -> int:
        return budget - self.notes.budget_used

    def previous(self, node: Node) -> Previous | None:
        """Its body is left for the caller to read."""
        page = self.pages.latest(node.id) if node.fetches else None
        return Previous(page) if page else None

    def add_observation(self, observation: bytes) -> None:
        self.observations.add(observation)
        if self.count("observations") % TRIM_EVERY == 0:
            self.observations.trim()

    def workers(self) -> list[Worker] | None:
        """This lists the live ones, or gives None for a crawl that is not shared."""
        return None

    def start_over(self) -> None:
        """This forgets every URL and page. The crawl keeps its identity."""
        self.urls.forget()
        self.hosts.forget()
        for table in TABLES:
            if table != "meta":
                self.database.run(f"DELETE FROM {table}")
        self.note(
            fetched=0, assets=0, listing=None, refresh=None, rules=None, order={}, examples={}
        )
        self.count("revision")

    def close(self) -> None:
        self.database.close()
