"""The `urls` table, which is also the queue, behind a bounded cache."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

from crawler_project.model import FETCHED, Boost, Node, State
from crawler_project.store.database import Database
from crawler_project.urls.address import host_of

CACHE_SIZE = 60_000

COLUMNS = [field.name for field in fields(Node)]
_SELECT = f"SELECT {', '.join(COLUMNS)} FROM urls"
_QUEUED, _REFUSED = State.QUEUED.value, State.REFUSED.value


def _update(*names: str) -> tuple[str, "attrgetter[Any]"]:
    sql = f"UPDATE urls SET {', '.join(f'{name} = ?' for name in names)} WHERE id = ?"
    return sql, attrgetter(*names, "id")


# Most writes are new URLs and new scores, and those name only the columns that they need.
_NEW = "id url host state depth parent via score weight memo reason".split()
_INSERT = f"INSERT INTO urls ({', '.join(_NEW)}) VALUES (?{', ?' * 10})", attrgetter(*_NEW)
_RESCORE, _UPDATE = _update("score", "weight", "memo"), _update(*COLUMNS[3:])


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

    def load(self, urls: Collection[str]) -> dict[str, Node]:
        """A mapping that has every known one of `urls`, and whatever is added later."""
        if missing := [url for url in urls if url not in self._cache]:
            self._select("WHERE url IN ?", self._db.among(missing))
        return self._cache

    def reserve(self, urls: Collection[str]) -> dict[str, Node]:
        """As `load`, when those that are unknown are about to be added."""
        if missing := [url for url in urls if url not in self._cache and url not in self._unknown]:
            self.load(missing)
            self._unknown.update(missing)
        return self._cache

    def is_own(self, host: int) -> bool:
        """Whether this process is the one that writes the host's rows."""
        return True

    def look_ahead(self, hosts: Collection[int]) -> None:
        """`next_for` is about to be called for each of these."""

    def find(self, url: str) -> Node | None:
        return self._cache.get(url) or self.load([url]).get(url)

    def by_ids(self, ids: Collection[int]) -> list[Node]:
        return self._select("WHERE id IN ?", self._db.among(ids))

    def seeds(self) -> list[Node]:
        self.flush()
        return [node for node in self._select("WHERE via = 0 ORDER BY id") if not node.is_sitemap]

    def next_for(self, host: int) -> Node | None:
        return next(iter(self.best_of(host, 1)), None)

    def best_of(self, host: int, most: int) -> list[Node]:
        best = "WHERE host = ? AND state = 0 ORDER BY boost DESC, score DESC, id LIMIT ?"
        return self._select(best, host, most)

    def fetched_at(self, host: int) -> list[str]:
        sql = "SELECT url FROM urls WHERE host = ? AND turn IS NOT NULL"
        return [url for (url,) in self._db.run(sql, (host,))]

    def reopen(self, host: int | None, reason: str, detail: str | None, boost: float = 0) -> None:
        """Queues what was refused for a reason: all of it, or one host's with this detail."""
        which, values = ("AND host = ? AND detail = ?", [host, detail]) if host else ("", [])
        self.flush()
        for node in self._select(f"WHERE state = 2 AND reason = ? {which}", str(reason), *values):
            node.boost = boost
            self.move(node, State.QUEUED)

    def lift(self, host: int, above: float, most: int) -> list[int]:
        """Takes the best of what has been put behind others, but not this far, to the front."""
        self.flush()
        which = "WHERE host = ? AND state = 0 AND boost < 0 AND boost > ?"
        nodes = self._select(f"{which} ORDER BY boost DESC, score DESC LIMIT ?", host, above, most)
        for node in nodes:
            node.boost = 0.0
            self.changed(node)
        return [node.id for node in nodes]

    def unfetched(self, after: int, most: int, reason: str | None = None) -> list[Node]:
        """Queued and refused URLs by id, or only those refused for one reason."""
        which, values = (
            ("state = 2 AND reason = ?", [reason]) if reason else ("state IN (0, 2)", [])
        )
        return self._select(f"WHERE id > ? AND {which} ORDER BY id LIMIT ?", after, *values, most)

    def fetched(self) -> Iterator[Node]:
        """The pages whose links are known, in the order in which they were fetched."""
        sql = f"{_SELECT} WHERE coalesce(was, state) IN ? ORDER BY turn"
        return (Node(*row) for row in self._db.stream(sql, (self._db.among(FETCHED),)))

    def _select(self, clause: str, *parameters: object) -> list[Node]:
        return self._nodes(self._db.run(f"{_SELECT} {clause}", parameters))

    def _nodes(self, rows: Iterable[Sequence[Any]]) -> list[Node]:
        cache = self._cache
        return [cache.get(row[1]) or cache.setdefault(row[1], Node(*row)) for row in rows]

    def parent_of(self, node: Node) -> str | None:
        return self.url_of(node.parent)

    def url_of(self, id_: int | None) -> str | None:
        return (id_ and self._db.one("SELECT url FROM urls WHERE id = ?", (id_,))) or None

    def queued(self) -> list[int]:
        return [id_ for (id_,) in self._db.run("SELECT id FROM urls WHERE state = 0")]

    def has_queued(self) -> bool:
        return bool(self._db.one("SELECT 1 FROM urls WHERE state = 0 LIMIT 1"))

    def request_of(self, node: Node) -> bytes:
        return bytes(self._db.one("SELECT request FROM requests WHERE id = ?", (node.id,)))

    def attach(self, node: Node, request: bytes, secret: bool) -> None:
        node.custom = Node.SECRET if secret else Node.KEPT
        self.changed(node)
        self._db.put("requests", id=node.id, request=request)

    def erase_request(self, node: Node) -> None:
        node.custom, self.has_erased = 0 if node.is_page else Node.SENT, True
        self.changed(node)
        self._db.run("DELETE FROM requests WHERE id = ?", (node.id,))

    def with_requests(self) -> list[Node]:
        return self._select("WHERE id IN (SELECT id FROM requests)")

    def with_reasons(self, reasons: Collection[str]) -> list[Node]:
        return self._select("WHERE reason IN ?", self._db.among([str(r) for r in reasons]))

    def remove(self, ids: Collection[int]) -> None:
        self.flush()
        self._db.run("DELETE FROM urls WHERE id IN ?", (self._db.among(ids),))
        self.forget()

    def add(self, url: str, depth: int, parent: int | None, via: int) -> Node:
        """The new node counts as refused until it is moved into the queue."""
        if self._last_id is None:
            self._last_id = self._db.one("SELECT max(id) FROM urls") or 0
        self._last_id += 1
        host = self._host_id(host_of(url))
        node = self._cache[url] = Node(self._last_id, url, host, _REFUSED, depth, parent, via)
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
        if _QUEUED in (state, node.state):
            self.queue_changes[node.host] += (state == _QUEUED) - (node.state == _QUEUED)
        node.state, node.reason, node.detail = int(state), reason and str(reason), detail
        if detail or not self._is_new(node):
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
        for (sql, values), nodes in batches:
            if nodes:
                self._db.run_many(sql, map(values, nodes))
                nodes.clear()

    def put_back(self, hosts: Collection[int]) -> None:
        """What was in flight at these hosts when their owner stopped goes first."""
        if hosts:
            again = f"SET state = 0, boost = {Boost.INTERRUPTED} WHERE state = 1 AND host IN ?"
            self.update_all(again, self._db.among(hosts))

    def rename_host(self, old: str, new: str) -> None:
        self.update_all("SET url = replace(url, ?, ?)", f"//{old}/", f"//{new}/")
        self._db.run("UPDATE hosts SET name = ? WHERE name = ?", (new, old))

    def update_all(self, clause: str, *parameters: object) -> int:
        """For the store's own verbs: goes past the cache, and says how many rows changed."""
        self.flush()
        if changed := len(self._db.run(f"UPDATE urls {clause} RETURNING 1", parameters)):
            self.forget()
        return changed
