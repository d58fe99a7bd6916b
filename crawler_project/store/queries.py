"""Questions that only reports ask."""

from collections.abc import Collection, Iterator
from enum import StrEnum
from typing import NamedTuple

from crawler_project.model import Node, Result, Role, State, Via, url_in
from crawler_project.reasons import GUESSES, Reason
from crawler_project.store.database import Database

NEAR_CANDIDATES = 300


class Standing(StrEnum):
    """This is how reports count a URL. One that waits for a revisit counts as what it was."""

    SAVED = "saved"
    QUEUED = "queued"
    FAILED = "failed"
    REFUSED = "refused"
    REDIRECTED = "redirected"
    IRRELEVANT = "irrelevant"
    UNLINKED = "unlinked"  # it failed, and no page links to it any more
    READ = "read"


UNLINKED = Standing.UNLINKED.value  # as a failed URL's `reason`


class UrlRow(NamedTuple):
    id: int
    url: str
    standing: str
    reason: str | None
    depth: int
    target: str | None


_WITH_ANSWERS = """urls u LEFT JOIN fetches f ON f.url_id = u.id AND f.number = u.fetches
LEFT JOIN pages p ON p.id = u.id LEFT JOIN readings r ON r.url_id = p.id AND r.number = p.number"""
_STANDING = f"""CASE u.result
    WHEN {Result.NONE} THEN CASE u.state WHEN {State.REFUSED} THEN 'refused' ELSE 'queued' END
    WHEN {Result.PAGE} THEN CASE p.is_listed WHEN 1 THEN 'saved' ELSE 'irrelevant' END
    WHEN {Result.UNKEPT} THEN 'irrelevant'
    WHEN {Result.FAILED} THEN CASE u.reason WHEN '{UNLINKED}' THEN u.reason ELSE 'failed' END
    WHEN {Result.REDIRECTED} THEN 'redirected' ELSE 'read' END"""
_REASON = f"""CASE WHEN u.result = {Result.PAGE} THEN r.cut_by
    WHEN u.result = {Result.FAILED} THEN f.reason
    WHEN u.result = {Result.UNKEPT} OR u.state = {State.REFUSED} THEN u.reason END"""


class Queries:
    def __init__(self, db: Database) -> None:
        self._db = db

    def counts(self) -> list[tuple[int, str, str | None, int]]:
        """This counts URLs by host, standing and reason. The queue is counted from its index."""
        answered = self._db.run(
            f"SELECT u.host, {_STANDING}, {_REASON}, count(*), sum(CASE u.state WHEN 0 THEN 1 END) "
            f"FROM {_WITH_ANSWERS} WHERE u.result != {Result.NONE} GROUP BY 1, 2, 3"
        )
        others = self._db.run(
            f"SELECT host, CASE state WHEN {State.REFUSED} THEN 'refused' ELSE 'queued' END, "
            f"CASE state WHEN {State.REFUSED} THEN reason END, count(*) FROM urls "
            f"WHERE state > 0 AND result = {Result.NONE} GROUP BY 1, 2, 3"
        )
        queued = dict(
            self._db.run(
                f"SELECT host, count(*) FROM urls WHERE state = {State.QUEUED} GROUP BY host"
            )
        )
        for host, *_, revisits in answered:
            if revisits:
                queued[host] -= revisits
        in_the_queue = [(host, "queued", None, count) for host, count in queued.items()]
        return [*(row[:4] for row in answered), *others, *in_the_queue]

    def standing(self, node: Node) -> tuple[Standing, str | None]:
        """This gives a URL's standing, with its reason."""
        sql = f"SELECT {_STANDING}, {_REASON} FROM {_WITH_ANSWERS} WHERE u.id = ?"
        ((standing, reason),) = self._db.run(sql, (node.id,))
        return Standing(standing), reason

    def urls(
        self,
        standings: Collection[str],
        reason: str | None = None,
        host: str | None = None,
        start: int = 0,
        most: int | None = None,
    ) -> Iterator[UrlRow]:
        which, values = self._chosen(standings, reason, host)
        cause = "f.reason" if reason == Reason.REVISIT else _REASON
        rows = self._db.stream(
            f"SELECT u.id, u.key, {_STANDING}, {cause}, u.depth, "
            f"(SELECT key FROM urls WHERE id = u.target) FROM {_WITH_ANSWERS} WHERE {which} "
            "ORDER BY u.id LIMIT ? OFFSET ?",
            (*values, most or 1 << 62, start),
        )
        for id_, key, standing, cause, depth, target in rows:
            yield UrlRow(id_, url_in(key), standing, cause, depth, target and url_in(target))

    def count(
        self, standings: Collection[str], reason: str | None = None, host: str | None = None
    ) -> int:
        which, values = self._chosen(standings, reason, host)
        return int(self._db.one(f"SELECT count(*) FROM {_WITH_ANSWERS} WHERE {which}", values))

    def _chosen(
        self, standings: Collection[str], reason: str | None, host: str | None
    ) -> tuple[str, list[object]]:
        tests = [f"{_STANDING} IN ?"]
        values = [self._db.among([str(standing) for standing in standings])]
        if reason == Reason.REVISIT:
            tests.append(f"u.result IN ({Result.PAGE}, {Result.UNKEPT}) AND f.reason IS NOT NULL")
        elif reason:
            tests.append(f"{_REASON} = ?")
            values.append(str(reason))
        if host:
            tests.append("u.host = (SELECT id FROM hosts WHERE name = ?)")
            values.append(host)
        return " AND ".join(tests), values

    def starting_points(self) -> list[tuple[int, str, str]]:
        """This gives the id and URL of each seed, and of each page with the sitemap that has it."""
        rows = self._db.run(
            f"""SELECT u.id, u.key, parent.key FROM urls u
            LEFT JOIN urls parent ON parent.id = u.parent WHERE u.role = {Role.PAGE}
            AND u.hops = 0 AND (u.via = {Via.SEED} OR parent.role = {Role.SITEMAP} OR
            (parent.via = {Via.SEED} AND parent.result = {Result.READ})) ORDER BY u.id"""
        )
        return [(id_, url, url_in(parent or "")) for id_, url, parent in rows]

    def latest_fetch(self) -> str | None:
        return self._db.one("SELECT max(fetched_at) FROM fetches") or None

    def has_had_an_answer(self) -> bool:
        """Some fetch has succeeded, now or earlier."""
        sql = (
            "SELECT 1 FROM fetches WHERE reason IS NULL AND status NOT BETWEEN 300 AND 399 LIMIT 1"
        )
        return bool(self._db.one(sql))

    def pages_waiting(self) -> int:
        which = f"state < {State.REFUSED} AND role < {Role.ASSET}"
        return int(self._db.one(f"SELECT count(*) FROM urls WHERE {which}"))

    def crawled_hosts(self) -> set[int]:
        """These are the seeds' hosts, and all others that have given a page."""
        which = f"via = {Via.SEED} OR result IN ({Result.PAGE}, {Result.UNKEPT})"
        return {id_ for (id_,) in self._db.run(f"SELECT DISTINCT host FROM urls WHERE {which}")}

    def failures_found_by_links(self) -> set[int]:
        """This leaves out what a sitemap lists, and what the user or a spider has asked for."""
        sql = f"""SELECT u.id FROM urls u JOIN urls parent ON parent.id = u.parent
        WHERE u.result = {Result.FAILED} AND u.request = 0 AND u.via != {Via.SEED}
        AND parent.role NOT IN ({Role.SITEMAP}, {Role.ROBOTS}, {Role.REQUEST})"""
        return {id_ for (id_,) in self._db.run(sql)}

    def addresses(self, ids: Collection[int]) -> dict[int, str]:
        rows = self._db.run("SELECT id, key FROM urls WHERE id IN ?", (self._db.among(ids),))
        return {id_: url_in(key) for id_, key in rows}

    def skipped(self) -> list[tuple[str, str, int, str]]:
        """This gives each guess that has left URLs unfetched: reason, detail, count, example."""
        return self._db.run(
            "SELECT reason, detail, total, (SELECT key FROM urls WHERE id = first) FROM ("
            "SELECT reason, detail, count(*) AS total, min(id) AS first FROM urls "
            f"WHERE state = {State.REFUSED} AND reason IN ? GROUP BY 1, 2) guesses "
            "ORDER BY total DESC, first",
            (self._db.among([reason.value for reason in GUESSES]),),
        )

    def unexplored(self) -> int:
        """URLs that were found within scope, and whose links are not known."""
        which = "(state <= 1 AND turn IS NULL) OR reason IN ('depth', 'off-topic')"
        which = f"role < {Role.ASSET} AND ({which})"
        return int(self._db.one(f"SELECT count(*) FROM urls WHERE {which}"))

    def has_work_left(self) -> bool:
        """A resource at a host that is down does not count."""
        sql = f"""SELECT 1 FROM urls u JOIN hosts h ON h.id = u.host WHERE state < {State.REFUSED}
        AND (role < {Role.ASSET} OR h.problem IS NULL) LIMIT 1"""
        return bool(self._db.one(sql))

    def unkept(self) -> int:
        """This counts the pages whose bodies are not kept, though no pipeline dropped them."""
        which = f"result = {Result.UNKEPT} AND reason IS NULL"
        return int(self._db.one(f"SELECT count(*) FROM urls WHERE {which}"))

    def path_from(self, node: Node) -> list[str]:
        """This gives its URL, its parent's, and so on."""
        path = self._db.run(
            "WITH RECURSIVE path AS (SELECT id, key, parent, 0 AS step FROM urls WHERE id = ? "
            "UNION ALL SELECT u.id, u.key, u.parent, step + 1 FROM urls u "
            "JOIN path p ON u.id = p.parent WHERE step < ?) SELECT key FROM path ORDER BY step",
            (node.id, node.depth + 10),
        )
        return [url_in(key) for key in dict.fromkeys(key for (key,) in path)]

    def near(self, url: str, word: str) -> set[str]:
        """This gives its neighbours in the alphabet, pages with that word, and the first found."""
        searches = [
            ("key >= ? ORDER BY key", url),
            ("key < ? ORDER BY key DESC", url),
            ("key LIKE '%' || ? || '%'", word),
            ("id > ?", 0),
        ]
        sql = f"SELECT key FROM urls WHERE role = {Role.PAGE} AND {{}} LIMIT {NEAR_CANDIDATES}"
        rows = (row for how, value in searches for row in self._db.run(sql.format(how), (value,)))
        return {found for (found,) in rows}
