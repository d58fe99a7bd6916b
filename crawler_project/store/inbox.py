"""The `inbox` table: what workers have found for hosts that are not their own."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from crawler_project.store.database import Database


class Amendment(NamedTuple):
    """A change to a URL's row, by a worker that saw it in this state for this reason."""

    id: int
    state: int
    reason: str | None
    gain: float  # in weight
    changes: dict[str, Any]


class Credit(NamedTuple):
    """A link that the order has yet to hear of."""

    page: int
    out_degree: int
    target: int
    anchor: str
    role: int


class InboxMessage(NamedTuple):
    amendments: list[Amendment]
    credits: list[Credit]


class Inbox:
    """A message commits with the page that it comes from, and goes with its delivery."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.forget()

    def forget(self) -> None:
        self._unsent: defaultdict[int, InboxMessage] = defaultdict(lambda: InboxMessage([], []))

    def amend(self, host: int, amendment: Amendment) -> None:
        self._unsent[host].amendments.append(amendment)

    def credit(self, host: int, credit: Credit) -> None:
        self._unsent[host].credits.append(credit)

    def wake(self, host: int) -> None:
        """An empty message, so that some worker takes the host."""
        self._unsent.setdefault(host, InboxMessage([], []))

    def flush(self) -> None:
        rows = [(host, json.dumps(message)) for host, message in self._unsent.items()]
        self._db.run_many("INSERT INTO inbox (host, message) VALUES (?, ?)", rows)
        self.forget()

    def all(self) -> dict[int, InboxMessage]:
        return self.opened(self._db.run("SELECT id, message FROM inbox ORDER BY id"))

    def opened(self, rows: Iterable[tuple[int, str]]) -> dict[int, InboxMessage]:
        parts = {id_: json.loads(text) for id_, text in rows}
        return {
            id_: InboxMessage([*map(Amendment._make, amendments)], [*map(Credit._make, credits)])
            for id_, (amendments, credits) in parts.items()
        }

    def remove(self, ids: Collection[int]) -> None:
        self._db.run("DELETE FROM inbox WHERE id IN ?", (self._db.among(ids),))
