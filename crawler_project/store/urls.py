"""The `urls` and `hosts` tables, behind a bounded cache."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import fields
from operator import attrgetter

from crawler_project.model import Node, State
from crawler_project.store.database import Database
from crawler_project.urls.address import host_of

CACHE_SIZE = 60_000

_NAMES = [field.name for field in fields(Node)]
COLUMNS = ", ".join(_NAMES)


class _Write:
    """One statement, and how to get its parameters from a node."""

    def __init__(self, names: list[str], *, insert: bool = False) -> None:
        self.values = attrgetter(*names) if insert else attrgetter(*names, "id")
        self.sql = (
            f"INSERT INTO urls ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
            if insert
            else f"UPDATE urls SET {', '.join(f'{name} = ?' for name in names)} WHERE id = ?"
        )


# Most writes are new URLs and new scores, and those name only the columns that they need.
_INSERT = _Write("id url host state depth parent via score weight memo reason".split(), insert=True)
_RESCORE = _Write(["score", "weight", "memo"])
_UPDATE = _Write(_NAMES[3:])


class Nodes:
    """Changes are collected, and written by `flush` at the end of the store's transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.queue_changes: defaultdict[int, int] = defaultdict(int)  # URLs gained, by host id
        self.forget()

    def forget(self) -> None:
        self._cache: dict[str, Node] = {}
        self._host_ids: dict[str, int] = {}
        self._last_id: int | None = None
        self._added: list[Node] = []
        self._changed: set[Node] = set()
        self._rescored: set[Node] = set()

    def trim(self) -> None:
        if len(self._cache) > CACHE_SIZE:
            self._cache.clear()

    def load(self, urls: Collection[str]) -> dict[str, Node]:
        """A mapping that has every known one of `urls`, and whatever is added later."""
        if missing := [url for url in urls if url not in self._cache]:
            self.select("WHERE url IN ?", self._db.among(missing))
        return self._cache

    def find(self, url: str) -> Node | None:
        return self._cache.get(url) or self.load([url]).get(url)

    def by_ids(self, ids: Collection[int]) -> list[Node]:
        return self.select("WHERE id IN ?", self._db.among(ids))

    def select(self, clause: str, *parameters: object) -> list[Node]:
        rows = self._db.run(f"SELECT {COLUMNS} FROM urls {clause}", parameters)
        cache = self._cache
        return [cache.get(row[1]) or cache.setdefault(row[1], Node(*row)) for row in rows]

    def add(self, url: str, depth: int, parent: int | None, via: int) -> Node:
        """The new node counts as refused until it is moved into the queue."""
        if self._last_id is None:
            self._last_id = self._db.one("SELECT max(id) FROM urls") or 0
        self._last_id += 1
        host = self.host_id(host_of(url))
        node = self._cache[url] = Node(self._last_id, url, host, _REFUSED, depth, parent, via)
        self._added.append(node)
        return node

    def host_id(self, name: str) -> int:
        if name not in self._host_ids:
            if len(self._host_ids) > CACHE_SIZE:
                self._host_ids.clear()
            self._host_ids[name] = self._db.one(
                "SELECT id FROM hosts WHERE name = ?", (name,)
            ) or self._db.one(
                "INSERT INTO hosts (id, name) "
                "SELECT coalesce(max(id), 0) + 1, ? FROM hosts RETURNING id",
                (name,),
            )
        return self._host_ids[name]

    def move(self, node: Node, state: int, reason: str | None = None) -> None:
        """Sets a state, and marks the node as changed unless it is new."""
        if _QUEUED in (state, node.state):
            self.queue_changes[node.host] += (state == _QUEUED) - (node.state == _QUEUED)
        node.state, node.reason, node.detail = int(state), reason and str(reason), None
        if not self._is_new(node):
            self._changed.add(node)

    def activate(self, node: Node) -> None:
        """Written at once, so that the next look at the queue does not find it."""
        node.state = State.ACTIVE.value
        self.queue_changes[node.host] -= 1
        self._db.run("UPDATE urls SET state = 1 WHERE id = ?", (node.id,))

    def changed(self, node: Node) -> None:
        self._changed.add(node)
        self.queue_changes[node.host] += 0

    def rescored(self, node: Node) -> None:
        if not self._is_new(node):
            self._rescored.add(node)
            self.queue_changes[node.host] += 0

    def _is_new(self, node: Node) -> bool:
        return bool(self._added) and node.id >= self._added[0].id

    def flush(self) -> None:
        self._rescored -= self._changed
        batches = (_INSERT, self._added), (_UPDATE, self._changed), (_RESCORE, self._rescored)
        for write, nodes in batches:
            if nodes:
                self._db.run_many(write.sql, map(write.values, nodes))
                nodes.clear()


_QUEUED, _REFUSED = State.QUEUED.value, State.REFUSED.value
