"""The `urls` table among several workers. Only a host's owner writes that host's rows."""

import json
from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter
from typing import Any

from crawler_project.model import Node, Role, State, Via, url_in
from crawler_project.reasons import Reason
from crawler_project.store.inbox import Amendment, Inbox
from crawler_project.store.postgres.connection import PostgresDatabase
from crawler_project.store.urls import BEST_FIRST, COLUMNS, Urls
from crawler_project.urls.address import host_of

HEADS = 4  # of each host's queue, which are fetched ahead
_ALL, _CHANGING, _values = ", ".join(COLUMNS), ", ".join(COLUMNS[3:]), attrgetter(*COLUMNS)
_ROUTE = ("depth", "parent", "via")

# Ids follow the page's order. Rows go in sorted, so that two workers cannot deadlock.
_RESERVE = f"""WITH new AS (SELECT DISTINCT name FROM unnest(?::text[]) name)
INSERT INTO hosts (name) SELECT name FROM new
    WHERE NOT EXISTS (SELECT FROM hosts WHERE name = new.name) ORDER BY 1 ON CONFLICT DO NOTHING;
WITH new AS MATERIALIZED (SELECT nextval('url_ids') AS id, key, name FROM (
    SELECT * FROM unnest(?::text[], ?::text[]) WITH ORDINALITY link (key, name, place)
    WHERE NOT EXISTS (SELECT FROM urls WHERE key = link.key) ORDER BY place) links)
INSERT INTO urls (id, key, host, state, depth, via, score, weight, reason)
    SELECT new.id, key, hosts.id, {State.REFUSED}, 0, {Via.NOFOLLOW}, 0, 0, '{Reason.PENDING}'
    FROM new JOIN hosts USING (name) ORDER BY key ON CONFLICT DO NOTHING;
SELECT {_ALL} FROM unnest(?::text[]) key JOIN urls USING (key)"""
_WRITE = f"""UPDATE urls SET ({_CHANGING}) = ({", ".join(f"new.{c}" for c in COLUMNS[3:])})
FROM json_populate_recordset(NULL::urls, ?) new WHERE urls.id = new.id"""
_HEADS = f"""SELECT head.*, (SELECT key FROM urls WHERE id = head.parent)
FROM unnest(?::int[]) asked, LATERAL (
    SELECT {_ALL} FROM urls WHERE host = asked AND state = {State.QUEUED}
    ORDER BY {BEST_FIRST} LIMIT {HEADS}) head"""


class SharedUrls(Urls):
    """Another host's node may be changed like any other. The change goes to its owner's inbox."""

    _db: PostgresDatabase

    def __init__(self, db: PostgresDatabase, inbox: Inbox) -> None:
        self._inbox = inbox
        self.own_hosts: set[int] = set()
        self.others_hosts: set[int] = set()  # known while a transaction is alone
        super().__init__(db)

    def forget(self) -> None:
        super().forget()
        self._reserved: dict[str, Node] = {}  # they have an id, and count as unknown
        self._borrowed: dict[Node, Sequence[Any]] = {}  # other hosts' nodes, as they were read
        self._heads: dict[int, list[Sequence[Any]]] = {}
        self._outdated: set[int] = set()  # hosts whose heads are to be fetched again

    def return_borrowed(self) -> None:
        """Others may change these, so they are read afresh for each transaction."""
        for node in self._borrowed:
            self._cache.pop(node.key, None)
        self._borrowed, self._reserved = {}, {}

    def disown(self, hosts: Collection[int]) -> None:
        self.own_hosts -= {*hosts}
        self._cache = {key: n for key, n in self._cache.items() if n.host in self.own_hosts}
        self._heads = {host: rows for host, rows in self._heads.items() if host in self.own_hosts}

    def is_own(self, host: int) -> bool:
        return host in self.own_hosts or (self._db.is_alone and host not in self.others_hosts)

    def load(self, keys: Collection[str]) -> dict[str, Node]:
        if not self._db.in_transaction:
            self.return_borrowed()
        return super().load([key for key in keys if key not in self._reserved])

    def reserve(self, keys: Collection[str]) -> dict[str, Node]:
        new = [u for u in dict.fromkeys(keys) if u not in self._cache and u not in self._reserved]
        if new:
            names = list(map(host_of, new))
            self._nodes(self._db.run(_RESERVE, (names, new, names, new)))
        return self._cache

    def _nodes(self, rows: Iterable[Sequence[Any]]) -> list[Node]:
        if not self._db.in_transaction:
            self.return_borrowed()
        nodes = []
        for row in rows:
            node = self._cache.get(row[1]) or self._reserved.get(row[1])
            if not node:
                node = Node(*row)
                (self._reserved if node.reason == Reason.PENDING else self._cache)[node.key] = node
                if not self.is_own(node.host):
                    self._borrowed[node] = row
            nodes.append(node)
        return nodes

    def add(
        self, key: str, depth: int, parent: int | None, via: int, role: int = Role.PAGE.value
    ) -> Node:
        self.reserve([key])
        node = self._reserved[key]
        node.depth, node.parent, node.via, node.role = depth, parent, via, role
        self.move(node, State.REFUSED)
        return node

    def move(
        self, node: Node, state: int, reason: str | None = None, detail: str | None = None
    ) -> None:
        if self._reserved.pop(node.key, None):
            self._cache[node.key] = node
        super().move(node, state, reason, detail)

    def flush(self) -> None:
        rows = []
        for node in self._changed | self._rescored:
            if node in self._borrowed:
                self._send_to_owner(node)
            else:
                rows.append(dict(zip(COLUMNS, _values(node), strict=True)) | {"key": None})
                self._heads.pop(node.host, None)
                self._outdated.add(node.host)
        if rows:
            self._db.run(_WRITE, (json.dumps(rows),))
        self._changed, self._rescored = set(), set()

    def _send_to_owner(self, node: Node) -> None:
        was, self._borrowed[node] = Node(*self._borrowed[node]), _values(node)
        pairs = zip(COLUMNS, _values(was), _values(node), strict=True)
        changes = {name: now for name, then, now in pairs if now != then and name != "score"}
        if changes:
            changes |= {name: getattr(node, name) for name in _ROUTE}
            gain = changes.pop("weight", was.weight) - was.weight
            self._inbox.amend(node.host, Amendment(node.id, was.state, was.reason, gain, changes))

    def look_ahead(self, hosts: Collection[int]) -> None:
        due = [host for host in hosts if host not in self._heads]
        if due:
            self.keep_heads(due, self._db.run(_HEADS, (due,)))

    def ask_for_heads(self) -> tuple[list[int], list[Any]]:
        """Of the queues that have changed. The answer comes with the commit's."""
        due = [host for host in self._outdated & self.own_hosts if host not in self._heads]
        self._outdated = set()
        return due, self._db.ask(_HEADS, (due,)) if due else []

    def keep_heads(self, hosts: list[int], rows: list[Any]) -> None:
        self._heads |= {host: [] for host in hosts}
        for row in rows:
            self._heads[row[2]].append(row)

    def next_for(self, host: int) -> Node | None:
        if host not in self.own_hosts:
            return super().next_for(host)
        self.look_ahead([host])
        return next(iter(self._nodes(row[:-1] for row in self._heads[host][:1])), None)

    def parent_of(self, node: Node) -> str | None:
        for row in self._heads.get(node.host, ()):
            if row[0] == node.id:
                return url_in(row[-1]) if row[-1] else None
        return super().parent_of(node)

    def activate(self, node: Node) -> None:
        super().activate(node)
        rest = [row for row in self._heads.pop(node.host, ()) if row[0] != node.id]
        if rest:
            self._heads[node.host] = rest
        self._outdated.add(node.host)
