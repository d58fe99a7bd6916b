"""The `pages` table: each URL's latest version, and the verdict on it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from crawler_project.model import Result, State, StoredPage, url_in
from crawler_project.store.database import Database
from crawler_project.store.fetches import FETCH_COLUMNS, FETCH_WIDTH, fetch_from
from crawler_project.store.versions import READING_COLUMNS, reading_from

_PAGES = "pages p JOIN urls u ON u.id = p.id"
_FETCH = "JOIN fetches f ON f.url_id = p.id AND f.number = p.number"
_READING = "JOIN readings r ON r.url_id = p.id AND r.number = p.number"
_SELECT = f"""SELECT u.id, u.key, u.depth, (SELECT key FROM urls WHERE id = u.parent), p.file,
p.score, p.relevance, p.is_listed, p.is_view, {FETCH_COLUMNS}, {READING_COLUMNS}
FROM {_PAGES} {_FETCH} {_READING}"""
_OWN_WIDTH = 9  # the columns before those of the fetch
_REJECTED = f"is_listed = 0 AND u.result = {Result.PAGE}"  # as against gone
_AT_REST = f"u.state = {State.DONE}"


class Pages:
    """A page is *saved* while it is listed, and *rejected* while it is there and is not."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def saved(self) -> Iterator[StoredPage]:
        sql = f"{_SELECT} WHERE is_listed = 1 ORDER BY u.turn, u.id"
        return map(_stored, self._db.stream(sql))

    def ids(self) -> list[int]:
        return [id_ for (id_,) in self._db.run("SELECT id FROM pages ORDER BY id")]

    def sharing_a_title(self) -> Iterator[list[int]]:
        """This gives the ids of saved pages in groups of two or more."""
        sql = f"SELECT r.title, p.id FROM pages p {_READING} WHERE is_listed = 1 ORDER BY 1, 2"
        groups = (
            [id_ for _, id_ in rows] for _, rows in groupby(self._db.stream(sql), itemgetter(0))
        )
        return (ids for ids in groups if len(ids) > 1)

    def count(self) -> int:
        return int(self._db.one("SELECT count(*) FROM pages WHERE is_listed = 1"))

    def size(self) -> int:
        return int(
            self._db.one(f"SELECT sum(bytes) FROM pages p {_FETCH} WHERE is_listed = 1") or 0
        )

    def get(self, id_: int) -> StoredPage | None:
        """This gives a saved page."""
        page = self.latest(id_)
        return page if page and page.is_listed else None

    def latest(self, id_: int) -> StoredPage | None:
        """This gives a page whether it is saved, rejected or gone."""
        rows = self._db.run(f"{_SELECT} WHERE p.id = ?", (id_,))
        return _stored(rows[0]) if rows else None

    def put(self, page: StoredPage) -> None:
        self._db.put(
            "pages",
            id=page.id,
            number=page.fetch.number,
            file=page.file,
            score=page.score,
            relevance=page.relevance,
            is_listed=int(page.is_listed),
            is_view=int(page.is_view),
        )

    def remove(self, id_: int) -> None:
        self._db.run("DELETE FROM pages WHERE id = ?", (id_,))

    def saved_below(self, relevance: float) -> list[int]:
        sql = "SELECT id FROM pages WHERE is_listed = 1 AND coalesce(relevance, 0) < ?"
        return [id_ for (id_,) in self._db.run(sql, (relevance,))]

    def rejected_from(self, relevance: float) -> list[int]:
        """A page that waits for a revisit is left out."""
        sql = f"""SELECT p.id FROM {_PAGES} WHERE {_REJECTED} AND {_AT_REST} AND relevance >= ?
        AND p.id NOT IN (SELECT id FROM marks WHERE is_relevant = 0)"""
        return [id_ for (id_,) in self._db.run(sql, (relevance,))]

    def best_rejected(self, most: int) -> list[StoredPage]:
        sql = f"{_SELECT} WHERE {_REJECTED} AND is_view = 0 ORDER BY relevance DESC, p.id LIMIT ?"
        return [_stored(row) for row in self._db.run(sql, (most,))]

    def rejected_files(self) -> list[str]:
        return [file for (file,) in self._db.run(f"SELECT file FROM {_PAGES} WHERE {_REJECTED}")]

    def open_to_rating(self, ids: Collection[int]) -> dict[int, float]:
        """This gives the relevance of those among them that may yet be saved."""
        sql = f"""SELECT p.id, relevance FROM {_PAGES} WHERE p.id IN ? AND {_REJECTED}
        AND is_view = 0 AND p.id NOT IN (SELECT id FROM marks)"""
        return dict(self._db.run(sql, (self._db.among(ids),))) if ids else {}

    def rate(self, relevance: Mapping[int, float]) -> None:
        sql = "UPDATE pages SET relevance = ? WHERE id = ?"
        self._db.run_many(sql, [(value, id_) for id_, value in sorted(relevance.items())])

    def cut_by(self, reasons: Collection[str]) -> list[int]:
        sql = f"SELECT p.id FROM {_PAGES} {_READING} WHERE cut_by IN ? AND u.result = {Result.PAGE}"
        return [id_ for (id_,) in self._db.run(sql, (self._db.among([*map(str, reasons)]),))]

    def samples(self, host: int) -> list[str]:
        """This gives the URLs of a host's last, middle and first saved page."""
        saved = f"FROM {_PAGES} WHERE is_listed = 1 AND host = ?"
        count = self._db.one(f"SELECT count(*) {saved}", (host,))
        places = sorted({0, count // 2, count - 1}, reverse=True) if count else []
        sql = f"SELECT key {saved} ORDER BY turn LIMIT 1 OFFSET ?"
        return [self._db.one(sql, (host, place)) for place in places]

    def newest(self, count: int) -> list[tuple[int, str, int]]:
        """This gives the id, file and size of the pages that were saved last."""
        return self._db.run(
            f"SELECT p.id, file, bytes FROM {_PAGES} {_FETCH} WHERE is_listed = 1 AND {_AT_REST} "
            f"ORDER BY fetched_at DESC LIMIT {count}"
        )


def _stored(row: Sequence[Any]) -> StoredPage:
    id_, url, depth, parent, file, score, relevance, is_listed, is_view = row[:_OWN_WIDTH]
    end = _OWN_WIDTH + FETCH_WIDTH
    fetch, reading = fetch_from(row[_OWN_WIDTH:end]), reading_from(row[end:])
    place = id_, url, depth, parent and url_in(parent)
    return StoredPage(
        *place, fetch, reading, file, score, relevance, bool(is_listed), bool(is_view)
    )
