"""The `referrals` table: what each page or resource refers to, and which answer an asset has."""

import json
import zlib
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from crawler_project.model import Anchors, Fetch, Mention, Result, Role, url_in
from crawler_project.store.database import Database
from crawler_project.store.fetches import FETCH_COLUMNS, fetch_from
from crawler_project.store.links import pack, unpack

_FETCH = "referrals r JOIN fetches f ON f.url_id = r.id AND f.number = r.number"
_ASSETS = f"{_FETCH} JOIN urls u ON u.id = r.id WHERE u.role = {Role.ASSET} AND u.target IS NULL"


class Asset(NamedTuple):
    id: int
    url: str
    fetch: Fetch


class Referrals:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, id_: int, number: int, mentions: list[Mention], anchors: Anchors | None) -> None:
        self._db.put(
            "referrals",
            id=id_,
            number=number,
            targets=pack([mention.target for mention in mentions]),
            mentions=_packed([mention[1:] for mention in mentions]),
            anchors=_packed(anchors),
        )

    def forget_pages(self) -> None:
        self._db.run("DELETE FROM referrals WHERE id IN (SELECT id FROM pages)")

    def unread_pages(self) -> list[int]:
        """These saved pages have a version that has not been read for its references."""
        sql = """SELECT p.id FROM pages p LEFT JOIN referrals r ON r.id = p.id
        WHERE is_listed = 1 AND (r.id IS NULL OR r.number != p.number) ORDER BY p.id"""
        return [id_ for (id_,) in self._db.run(sql)]

    def live_pages(self, since: str) -> list[int]:
        """These have answered well since that moment."""
        sql = f"""SELECT u.id FROM referrals r JOIN urls u ON u.id = r.id
        JOIN fetches f ON f.url_id = u.id AND f.number = u.fetches
        WHERE result = {Result.PAGE} AND f.reason IS NULL AND f.fetched_at >= ? ORDER BY u.id"""
        return [id_ for (id_,) in self._db.run(sql, (since,))]

    def targets(self, id_: int) -> Sequence[int]:
        return unpack(self._db.one("SELECT targets FROM referrals WHERE id = ?", (id_,)) or b"")

    def mentions(self, ids: Collection[int]) -> Iterator[tuple[int, list[Mention]]]:
        sql = "SELECT id, targets, mentions FROM referrals WHERE id IN ? ORDER BY id"
        for id_, targets, mentions in self._db.run(sql, (self._db.among(ids),)):
            pairs = zip(unpack(targets), _unpacked(mentions), strict=True)
            yield id_, [Mention(target, *about) for target, about in pairs]

    def packed(self) -> tuple[list[int], list[bytes]]:
        """This gives each id with its targets, but for the pages that have gone."""
        there = f"role != {Role.PAGE} OR result = {Result.PAGE}"
        rows = self._db.run(f"SELECT id, targets FROM referrals JOIN urls USING (id) WHERE {there}")
        return [row[0] for row in rows], [row[1] for row in rows]

    def anchors(self, id_: int) -> Anchors | None:
        """What is not HTML has none."""
        blob = self._db.one("SELECT anchors FROM referrals WHERE id = ?", (id_,))
        values = _unpacked(blob) if blob else None
        return Anchors(*values) if values else None

    def answer(self, id_: int) -> Fetch | None:
        rows = self._db.run(f"SELECT {FETCH_COLUMNS} FROM {_FETCH} WHERE r.id = ?", (id_,))
        return fetch_from(rows[0]) if rows else None

    def assets(self) -> list[Asset]:
        rows = self._db.run(f"SELECT u.id, u.key, {FETCH_COLUMNS} FROM {_ASSETS} ORDER BY u.id")
        return [Asset(id_, url_in(key), fetch_from(fetch)) for id_, key, *fetch in rows]

    def asset(self, id_: int) -> Asset | None:
        rows = self._db.run(f"SELECT u.key, {FETCH_COLUMNS} FROM {_ASSETS} AND u.id = ?", (id_,))
        return Asset(id_, url_in(rows[0][0]), fetch_from(rows[0][1:])) if rows else None

    def asset_totals(self) -> tuple[int, int]:
        """This gives their number and their bytes."""
        ((count, size),) = self._db.run(f"SELECT count(*), sum(f.bytes) FROM {_ASSETS}")
        return count, int(size or 0)


def _packed(value: object) -> bytes:
    return zlib.compress(json.dumps(value).encode(), 1)


def _unpacked(blob: bytes) -> Any:
    return json.loads(zlib.decompress(blob))
