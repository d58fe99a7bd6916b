"""The `profiles` and `marks` tables, from which a topic crawl's pages are rated."""

from collections.abc import Mapping
from typing import NamedTuple

from crawler_project.model import Result, timestamp
from crawler_project.store.database import Database


class KeptPage(NamedTuple):
    id: int
    content_type: str
    is_listed: bool
    is_view: bool
    relevance: float
    estimate: float
    profile: bytes | None


class Ratings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put_profile(self, id_: int, estimate: float, profile: bytes) -> None:
        self._db.put("profiles", id=id_, estimate=estimate, profile=profile)

    def profile(self, id_: int) -> bytes | None:
        found = self._db.one("SELECT profile FROM profiles WHERE id = ?", (id_,))
        return bytes(found) if found else None

    def estimate(self, estimates: Mapping[int, float]) -> None:
        """A marked page keeps its estimate, since a mark teaches by how far it is from that."""
        sql = "UPDATE profiles SET estimate = ? WHERE id = ? AND id NOT IN (SELECT id FROM marks)"
        self._db.run_many(sql, [(value, id_) for id_, value in sorted(estimates.items())])

    def kept(self) -> list[KeptPage]:
        """These are all pages, saved or rejected, but for those that have gone."""
        rows = self._db.run(
            f"""SELECT p.id, content_type, is_listed, is_view, coalesce(relevance, 0),
            coalesce(estimate, relevance, 0), profile FROM pages p JOIN urls u ON u.id = p.id
            JOIN readings r ON r.url_id = p.id AND r.number = p.number
            LEFT JOIN profiles ON profiles.id = p.id WHERE result = {Result.PAGE} ORDER BY p.id"""
        )
        return [KeptPage(*row) for row in rows]

    def mark(self, marks: Mapping[int, bool | None]) -> None:
        """None forgets a page's mark."""
        for id_, is_relevant in marks.items():
            if is_relevant is None:
                self._db.run("DELETE FROM marks WHERE id = ?", (id_,))
            else:
                self._db.put("marks", id=id_, is_relevant=int(is_relevant), marked_at=timestamp())

    def pass_on(self, moved: int, target: int) -> None:
        """A page that has moved takes its mark along."""
        self._db.run(
            "INSERT INTO marks SELECT ?, is_relevant, marked_at FROM marks WHERE id = ? "
            "ON CONFLICT DO NOTHING",
            (target, moved),
        )
        self._db.run("DELETE FROM marks WHERE id = ?", (moved,))

    def marks(self) -> dict[int, bool]:
        """The latest comes last."""
        rows = self._db.run("SELECT id, is_relevant FROM marks ORDER BY marked_at, id")
        return {id_: bool(is_relevant) for id_, is_relevant in rows}
