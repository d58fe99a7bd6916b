"""One crawl's tables, changed in whole transactions."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from crawler_project.store.database import Database
from crawler_project.store.pages import Pages
from crawler_project.store.urls import Nodes


class Store:
    """`meta` is the crawl's small facts: its identity, its counts and its order's state."""

    def __init__(self, db: Database) -> None:
        self.db = db
        self.nodes = Nodes(db)
        self.pages = Pages(db)
        self.meta: dict[str, Any] = {}
        self._written: dict[str, str] = {}
        self._editing = False
        self._stale = True
        self.reload()

    def reload(self) -> None:
        self._written = dict(self.db.run("SELECT key, value FROM meta"))
        self.meta = {key: json.loads(value) for key, value in self._written.items()}
        self.nodes.forget()
        self._stale = self.db.shared

    @contextmanager
    def edit(self) -> Iterator[None]:
        """All changes inside are kept, or none. An inner `edit` is part of the outer one."""
        if self._editing:
            yield
            return
        self._editing = True
        try:
            with self.db.transaction():
                if self._stale:
                    self.reload()
                self.nodes.trim()
                yield
                self.nodes.flush()
        except BaseException:
            self._stale = True
            raise
        finally:
            self._editing = False

    def note(self, key: str, value: Any) -> None:
        self.meta[key] = value
        text = str(value) if type(value) is int else json.dumps(value)
        if self._written.get(key) != text:
            self.db.put("meta", key=key, value=text)
            self._written[key] = text

    def count(self, key: str, step: int = 1) -> int:
        total: int = self.meta.get(key, 0) + step
        self.note(key, total)
        return total

    def update_urls(self, clause: str, *parameters: object) -> int:
        """Runs `UPDATE urls` past the cache, and returns how many rows changed."""
        self.nodes.flush()
        hosts = self.db.run(f"UPDATE urls {clause} RETURNING host", parameters)
        if hosts:
            self.nodes.forget()
        return len(hosts)

    def close(self) -> None:
        self.db.close()
