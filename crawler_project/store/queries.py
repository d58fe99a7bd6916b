"""Questions that only reports ask."""

from collections.abc import Collection, Iterator

from crawler_project.model import Node, State
from crawler_project.reasons import REVISIT_FAILED, Reason
from crawler_project.store.database import Database

NEAR_CANDIDATES = 300
WORKER_SILENCE = 20  # seconds


class Queries:
    def __init__(self, db: Database) -> None:
        self._db = db

    def counts(self, *, revisits: bool) -> list[tuple[int, State, str | None, int]]:
        """URLs by host, standing and reason. The queue is counted from its index, with no sort."""
        rest = self._db.run(
            "SELECT host, coalesce(was, state), reason, count(*) FROM urls "
            f"{'' if revisits else 'WHERE state > 0'} GROUP BY 1, 2, 3"
        )
        queue = "SELECT host, 0, NULL, count(*) FROM urls WHERE state = 0 GROUP BY host"
        return rest if revisits else rest + self._db.run(queue)

    def urls(
        self,
        states: Collection[int],
        reason: str | None,
        host: str | None,
        start: int,
        most: int | None,
    ) -> Iterator[tuple[int, str, State, str | None, int, str | None]]:
        """Each with its id, standing, reason, depth and target."""
        which, values = self._chosen(states, reason, host)
        cause = (
            f"substr(detail, {len(REVISIT_FAILED) + 1})" if reason == Reason.REVISIT else "reason"
        )
        return self._db.stream(
            f"SELECT id, url, coalesce(was, state), {cause}, depth, "
            f"(SELECT url FROM urls t WHERE t.id = urls.target) FROM urls WHERE {which} "
            "ORDER BY id LIMIT ? OFFSET ?",
            (*values, most or 1 << 62, start),
        )

    def count(self, states: Collection[int], reason: str | None, host: str | None) -> int:
        which, values = self._chosen(states, reason, host)
        return int(self._db.one(f"SELECT count(*) FROM urls WHERE {which}", values))

    def _chosen(
        self, states: Collection[int], reason: str | None, host: str | None
    ) -> tuple[str, list[object]]:
        tests = {
            "coalesce(was, state) IN ?": self._db.among(states),
            "reason = ?": None if reason == Reason.REVISIT else reason,
            "detail LIKE ?": f"{REVISIT_FAILED}%" if reason == Reason.REVISIT else None,
            "host = (SELECT id FROM hosts WHERE name = ?)": host,
        }
        given = {test: value for test, value in tests.items() if value is not None}
        return " AND ".join(given), list(given.values())

    def addresses(self, ids: Collection[int]) -> dict[int, str]:
        rows = self._db.run("SELECT id, url FROM urls WHERE id IN ?", (self._db.among(ids),))
        return {id_: url.partition("#")[0] for id_, url in rows}

    def closed_kinds(self) -> list[tuple[str, int]]:
        sql = "SELECT detail, count(*) FROM urls WHERE state = 2 AND reason = ? GROUP BY 1"
        return self._db.run(f"{sql} ORDER BY 2 DESC, 1", (Reason.KIND.value,))

    def unexplored(self) -> int:
        """URLs that were found within scope, and whose links are not known."""
        which = "(state <= 1 AND turn IS NULL) OR reason IN ('depth', 'off-topic')"
        return int(self._db.one(f"SELECT count(*) FROM urls WHERE {which}"))

    def let_go(self) -> int:
        """Pages that were not relevant enough to hold."""
        which = f"state = {State.PASSED} AND reason IS NULL AND detail IS NULL"
        return int(self._db.one(f"SELECT count(*) FROM urls WHERE {which}"))

    def workers(self) -> list[tuple[str, int, int]]:
        """The name of each live one, with its pages and its hosts."""
        return self._db.run(
            "SELECT name, pages, (SELECT count(*) FROM hosts WHERE worker = w.id) FROM workers w "
            "WHERE seen_at > ? ORDER BY name",
            (self._db.now() - WORKER_SILENCE,),
        )

    def path_from(self, node: Node) -> list[str]:
        """Its URL, its parent's, and so on."""
        path = self._db.run(
            "WITH RECURSIVE path AS (SELECT id, url, parent, 0 AS step FROM urls WHERE id = ? "
            "UNION ALL SELECT u.id, u.url, u.parent, step + 1 FROM urls u "
            "JOIN path p ON u.id = p.parent WHERE step < ?) SELECT url FROM path ORDER BY step",
            (node.id, node.depth + 10),
        )
        return list(dict.fromkeys(url for (url,) in path))

    def near(self, url: str, word: str) -> set[str]:
        """Its neighbours in alphabetical order, URLs with that word, and the first ones found."""
        searches = [
            ("url >= ? ORDER BY url", url),
            ("url < ? ORDER BY url DESC", url),
            ("url LIKE '%' || ? || '%'", word),
            ("id > ?", 0),
        ]
        sql = f"SELECT url FROM urls WHERE {{}} LIMIT {NEAR_CANDIDATES}"
        rows = (row for how, value in searches for row in self._db.run(sql.format(how), (value,)))
        return {found for (found,) in rows}
