"""The `urls` table, which is also the queue, behind a bounded cache."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

from crawler_project.model import (
    Node,
    PriorityClass,
    Result,
    Role,
    State,
    StoredRequest,
    Via,
    url_in,
)
from crawler_project.store.database import Database
from crawler_project.urls.address import host_of

CACHE_SIZE = 60_000

COLUMNS = [field.name for field in fields(Node)]
BEST_FIRST = "priority_class DESC, priority DESC, score DESC, id"
# The class of a URL whose turn must be repeated
AGAIN_FIRST = f"""CASE WHEN role >= {Role.ASSET}
THEN {PriorityClass.RESOURCE} ELSE {PriorityClass.INTERRUPTED} END"""
_SELECT = f"SELECT {', '.join(COLUMNS)} FROM urls"
_QUEUED, _REFUSED = State.QUEUED.value, State.REFUSED.value
_ASSET = Role.ASSET.value


def _update(*names: str) -> tuple[str, "attrgetter[Any]"]:
    sql = f"UPDATE urls SET {', '.join(f'{name} = ?' for name in names)} WHERE id = ?"
    return sql, attrgetter(*names, "id")


def _insert(*names: str) -> tuple[str, "attrgetter[Any]"]:
    sql = f"INSERT INTO urls ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"
    return sql, attrgetter(*names)


# Most writes are new URLs and new scores, and those name only the columns that they need.
_INSERT = _insert(*"id key host state depth parent via role score weight memo reason trail".split())
_RESCORE = _update("score", "weight", "memo")
_UPDATE = _update(*COLUMNS[3:])


class Urls:
    """Changes are collected, and written by `flush` at the end of the store's transaction."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.queue_changes: defaultdict[int, int] = defaultdict(int)  # URLs gained, by host id
        self.has_erased = False
        self.forget()

    def forget(self) -> None:
        self._cache: dict[str, Node] = {}
        self._unknown: set[str] = set()  # looked up in vain in this transaction
        self._host_ids: dict[str, int] = {}
        self._last_id: int | None = None
        self._added: list[Node] = []
        self._changed: set[Node] = set()
        self._rescored: set[Node] = set()

    def trim(self) -> None:
        self._unknown.clear()
        if len(self._cache) > CACHE_SIZE:
            self._cache.clear()

    def among(self, values: Collection[str]) -> Any:
        """This is the parameter for an `IN ?` in `update_all`."""
        return self._db.among([str(value) for value in values])

    def among_ids(self, ids: Collection[int]) -> Any:
        return self._db.among(ids)

    def load(self, keys: Collection[str]) -> dict[str, Node]:
        """The mapping has every known one of `keys`, and whatever is added later."""
        missing = [key for key in keys if key not in self._cache]
        if missing:
            self._select("WHERE key IN ?", self._db.among(missing))
        return self._cache

    def reserve(self, keys: Collection[str]) -> dict[str, Node]:
        """This is `load`, for when those that are unknown are about to be added."""
        missing = [key for key in keys if key not in self._cache and key not in self._unknown]
        if missing:
            self.load(missing)
            self._unknown.update(missing)
        return self._cache

    def is_own(self, host: int) -> bool:
        """Whether this process is the one that writes the host's rows."""
        return True

    def look_ahead(self, hosts: Collection[int]) -> None:
        """`next_for` is about to be called for each of these."""

    def find(self, key: str) -> Node | None:
        return self._cache.get(key) or self.load([key]).get(key)

    def by_ids(self, ids: Collection[int]) -> list[Node]:
        return self._select("WHERE id IN ?", self._db.among(ids)) if ids else []

    def end_of(self, node: Node) -> Node:
        """This follows a URL's redirects."""
        seen = set[int]()
        while node.target and node.id not in seen:
            seen.add(node.id)
            (node,) = self.by_ids([node.target])
        return node

    def seeds(self) -> list[Node]:
        self.flush()
        return [
            node
            for node in self._select(f"WHERE via = {Via.SEED} ORDER BY id")
            if not node.is_sitemap
        ]

    def next_for(self, host: int) -> Node | None:
        return next(iter(self.best_of(host, 1)), None)

    def best_of(self, host: int, most: int) -> list[Node]:
        return self._select(
            f"WHERE host = ? AND state = {State.QUEUED} ORDER BY {BEST_FIRST} LIMIT ?", host, most
        )

    def reopen(
        self, host: int | None, reason: str, detail: str | None, priority_class: int = 0
    ) -> None:
        """This queues what was refused for a reason: all of it, or one host's with this detail."""
        which, values = ("AND host = ? AND detail = ?", [host, detail]) if host else ("", [])
        self.flush()
        for node in self._select(
            f"WHERE state = {State.REFUSED} AND reason = ? {which}", str(reason), *values
        ):
            node.priority_class, node.priority = int(priority_class), 0.0
            self.move(node, State.QUEUED)

    def lift(self, host: int) -> int:
        """This gives all that the guard has put off its place back, and says how many."""
        self.flush()
        which = f"""host = ? AND state = {State.QUEUED} AND request = {StoredRequest.NONE}
        AND priority_class = {PriorityClass.NORMAL} AND priority < 0"""
        nodes = self._select(f"WHERE {which}", host)
        for node in nodes:
            node.priority = 0.0
            self.changed(node)
        return len(nodes)

    def set_trail(self, node: Node, trail: str | None) -> None:
        node.trail = trail
        if not self._is_new(node):
            self.changed(node)

    def rank_revisits(self, ranks: Mapping[int, float]) -> None:
        is_a_revisit = f"priority_class = {PriorityClass.REVISIT}"
        sql = f"UPDATE urls SET priority = ? WHERE id = ? AND {is_a_revisit}"
        self._db.run_many(sql, ((rank, id_) for id_, rank in ranks.items()))
        self.forget()

    def unfetched(self, after: int, most: int, reason: str | None = None) -> list[Node]:
        """This gives queued and refused URLs by id, or only those refused for one reason."""
        which, values = f"state IN ({State.QUEUED}, {State.REFUSED})", list[str]()
        if reason:
            which, values = f"state = {State.REFUSED} AND reason = ?", [reason]
        return self._select(f"WHERE id > ? AND {which} ORDER BY id LIMIT ?", after, *values, most)

    def fetched(self) -> Iterator[Node]:
        """This gives the pages whose links are known, in the order in which they were fetched."""
        sql = f"{_SELECT} WHERE result IN ({Result.PAGE}, {Result.UNKEPT}) ORDER BY turn"
        return (Node(*row) for row in self._db.stream(sql))

    def _select(self, clause: str, *parameters: object) -> list[Node]:
        return self._nodes(self._db.run(f"{_SELECT} {clause}", parameters))

    def _nodes(self, rows: Iterable[Sequence[Any]]) -> list[Node]:
        cache = self._cache
        return [cache.get(row[1]) or cache.setdefault(row[1], Node(*row)) for row in rows]

    def parent_of(self, node: Node) -> str | None:
        return self.url_of(node.parent)

    def url_of(self, id_: int | None) -> str | None:
        key = self._db.one("SELECT key FROM urls WHERE id = ?", (id_,)) if id_ else None
        return url_in(key) if key else None

    def queued(self) -> list[int]:
        return [id_ for (id_,) in self._db.run(f"SELECT id FROM urls WHERE state = {State.QUEUED}")]

    def has_queued_from(self, priority_class: int, hosts: Collection[int]) -> bool:
        sql = f"""SELECT 1 FROM urls
        WHERE state = {State.QUEUED} AND host IN ? AND priority_class >= ? LIMIT 1"""
        return bool(self._db.one(sql, (self._db.among(hosts), int(priority_class))))

    def has_queued(self) -> bool:
        return bool(self._db.one(f"SELECT 1 FROM urls WHERE state = {State.QUEUED} LIMIT 1"))

    def request_of(self, node: Node) -> bytes:
        return bytes(self._db.one("SELECT request FROM requests WHERE id = ?", (node.id,)))

    def attach(self, node: Node, request: bytes, secret: bool) -> None:
        node.request = StoredRequest.SECRET if secret else StoredRequest.KEPT
        self.changed(node)
        self._db.put("requests", id=node.id, request=request)

    def erase_request(self, node: Node) -> None:
        node.request = StoredRequest.NONE if node.is_page else StoredRequest.SENT
        self.has_erased = True
        self.changed(node)
        self._db.run("DELETE FROM requests WHERE id = ?", (node.id,))

    def with_reasons(self, reasons: Collection[str]) -> list[Node]:
        return self._select("WHERE reason IN ?", self.among(reasons))

    def remove(self, ids: Collection[int]) -> None:
        self.flush()
        self._db.run("DELETE FROM urls WHERE id IN ?", (self._db.among(ids),))
        self.forget()

    def add(
        self, key: str, depth: int, parent: int | None, via: int, role: int = Role.PAGE.value
    ) -> Node:
        """The new node counts as refused until it is moved into the queue."""
        if self._last_id is None:
            self._last_id = self._db.one("SELECT max(id) FROM urls") or 0
        self._last_id += 1
        host = self._host_id(host_of(key))
        node = self._cache[key] = Node(self._last_id, key, host, _REFUSED, depth, parent, via, role)
        self._added.append(node)
        return node

    def _host_id(self, name: str) -> int:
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

    def move(
        self, node: Node, state: int, reason: str | None = None, detail: str | None = None
    ) -> None:
        """Sets a state, and marks the node as changed unless it is new."""
        if state == _QUEUED:
            self.queue_changes[node.host] += 1
        if node.state == _QUEUED:
            self.queue_changes[node.host] -= 1
        node.state, node.reason, node.detail = int(state), reason and str(reason), detail
        is_queued_resource = state == _QUEUED and node.role >= _ASSET
        if is_queued_resource:
            node.priority_class = PriorityClass.RESOURCE.value
        if detail or is_queued_resource or not self._is_new(node):
            self._changed.add(node)

    def activate(self, node: Node) -> None:
        """Written at once, so that the next look at the queue does not find it."""
        node.state = State.ACTIVE.value
        self.queue_changes[node.host] -= 1
        self._db.run(f"UPDATE urls SET state = {State.ACTIVE} WHERE id = ?", (node.id,))

    def changed(self, node: Node) -> None:
        self._changed.add(node)
        self._note_a_new_order(node.host)

    def rescored(self, node: Node) -> None:
        if not self._is_new(node):
            self._rescored.add(node)
            self._note_a_new_order(node.host)

    def _note_a_new_order(self, host: int) -> None:
        """The frontier looks again at each host that is listed, even with a gain of none."""
        self.queue_changes.setdefault(host, 0)

    def _is_new(self, node: Node) -> bool:
        return bool(self._added) and node.id >= self._added[0].id

    def flush(self) -> None:
        self._rescored -= self._changed
        batches = (_INSERT, self._added), (_UPDATE, self._changed), (_RESCORE, self._rescored)
        for (sql, values), nodes in batches:
            if nodes:
                self._db.run_many(sql, map(values, nodes))
                nodes.clear()

    def put_back(self, hosts: Collection[int]) -> None:
        """What was in flight at these hosts when their owner stopped goes first."""
        if hosts:
            again = f"SET state = {State.QUEUED}, priority_class = {AGAIN_FIRST}"
            self.update_all(
                f"{again} WHERE state = {State.ACTIVE} AND host IN ?", self._db.among(hosts)
            )

    def rename_host(self, old: str, new: str) -> None:
        self.update_all("SET key = replace(key, ?, ?)", f"//{old}/", f"//{new}/")
        self._db.run("UPDATE hosts SET name = ? WHERE name = ?", (new, old))

    def update_all(self, clause: str, *parameters: object) -> int:
        """For the store's own verbs: goes past the cache, and says how many rows changed."""
        self.flush()
        changed = len(self._db.run(f"UPDATE urls {clause} RETURNING 1", parameters))
        if changed:
            self.forget()
        return changed
