"""The `links` table: one row a page, with its targets' ids packed in a blob."""

import json
import struct
from collections.abc import Collection, Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from crawler_project.model import Link, Mention, Node, State, url_in
from crawler_project.store.database import Database

FEW_TARGETS = 50


class OutLinks(NamedTuple):
    page: int
    followed: bool
    targets: Sequence[int]
    roles: bytes
    anchors: list[str]


class Links:
    def __init__(self, db: Database) -> None:
        self._db = db

    def put(self, page: int, targets: list[int], links: list[Link], followed: bool) -> None:
        roles = bytes([link.role for link in links])
        anchors = "\n".join([link.anchor for link in links])
        row = {"targets": pack(targets), "roles": roles, "anchors": anchors}
        pairs = zip(targets, links, strict=True)
        spelt = {id_: link.spellings for id_, link in pairs if link.spellings}
        spellings = json.dumps(spelt) if spelt else None
        self._db.put("links", id=page, followed=int(followed), spellings=spellings, **row)

    def remove(self, page: int) -> None:
        self._db.run("DELETE FROM links WHERE id = ?", (page,))

    def all(self) -> Iterator[OutLinks]:
        return self._select("")

    def of(self, pages: Collection[int]) -> Iterator[OutLinks]:
        return self._select("WHERE id IN ?", self._db.among(pages))

    def _select(self, clause: str, *parameters: object) -> Iterator[OutLinks]:
        sql = f"SELECT id, followed, targets, roles, anchors FROM links {clause}"
        for page, followed, targets, roles, anchors in self._db.stream(sql, parameters):
            yield OutLinks(page, bool(followed), unpack(targets), roles, anchors.split("\n"))

    def mentions(self, pages: Collection[int]) -> Iterator[tuple[int, list[Mention]]]:
        """An address is empty where it is the target's own URL."""
        sql = "SELECT id, targets, anchors, spellings FROM links WHERE id IN ? ORDER BY id"
        for page, targets, anchors, spellings in self._db.run(sql, (self._db.among(pages),)):
            spelt, found = json.loads(spellings or "{}"), list[Mention]()
            for id_, anchor in zip(unpack(targets), anchors.split("\n"), strict=False):
                found += (Mention(id_, *each) for each in spelt.get(str(id_), [("", anchor)]))
            yield page, found

    def pages_linking_to(self, ids: Collection[int]) -> list[int]:
        sql, wanted, needles = "SELECT id, targets FROM links", set(ids), list[bytes]()
        if 0 < len(ids) < FEW_TARGETS and not self._db.shared:  # SQLite can search a blob quickly
            needles = [pack([id_]) for id_ in ids]
            sql += f" WHERE {' OR '.join('instr(targets, ?)' for _ in needles)}"
        rows = self._db.stream(sql, needles)
        return [page for page, blob in rows if not wanted.isdisjoint(unpack(blob))]

    def leading_to(self, node: Node) -> tuple[str | None, Link | None, list[str]]:
        """This gives its parent's URL, the link to it there, and the URLs of all links there."""
        for row in list(self.of([node.parent or 0])):
            sql = "SELECT id, key FROM urls WHERE id IN ?"
            urls = dict(self._db.run(sql, (self._db.among([row.page, *row.targets]),)))
            # A probe has an id of its own, so the link is found by its address.
            links = map(Link, map(urls.get, row.targets, repeat("")), row.anchors, row.roles)
            link = next((link for link in links if link.url == node.url), None)
            return urls.pop(row.page), link, list(urls.values())
        return None, None, []

    def packed(self) -> tuple[list[int], list[bytes]]:
        """Every page, and its targets as little-endian 32-bit ids."""
        rows = self._db.run("SELECT id, targets FROM links")
        return [row[0] for row in rows], [row[1] for row in rows]

    def _redirect_chains(self) -> Iterator[list[int]]:
        """Each URL that redirects, with all that follow it. A loop ends where it first repeats."""
        hops = dict(self._db.run("SELECT id, target FROM urls WHERE target IS NOT NULL"))
        for start, target in hops.items():
            chain = [start, target]
            while chain[-1] in hops and chain[-1] not in chain[:-1]:
                chain.append(hops[chain[-1]])
            yield chain

    def leading_here(self) -> dict[int, list[int]]:
        """For each URL, those whose redirects pass through it or end at it."""
        leading: dict[int, list[int]] = {}
        for start, *steps in self._redirect_chains():
            for step in set(steps) - {start}:
                leading.setdefault(step, []).append(start)
        return leading

    def redirects(self) -> dict[int, int]:
        """Where each URL that stands for another ends up."""
        return {chain[0]: chain[-1] for chain in self._redirect_chains()}

    def redirects_by_end(self) -> dict[int, list[tuple[str, str, int]]]:
        """This gives each redirect's URL, target and status, by the id at which it ends."""
        ends, found = self.redirects(), dict[int, list[tuple[str, str, int]]]()
        sql = """SELECT a.id, a.key, b.key, f.status FROM urls a JOIN urls b ON b.id = a.target
        JOIN fetches f ON f.url_id = a.id AND f.number = a.fetches"""
        for id_, url, target, status in self._db.stream(sql):
            if id_ in ends:
                found.setdefault(ends[id_], []).append((url_in(url), url_in(target), status))
        return found

    def graph(self) -> Iterator[tuple[int, Sequence[int]]]:
        """Each fetched page with its distinct targets after redirects, less the refused ones."""
        ends, sql = self.redirects(), f"SELECT id FROM urls WHERE state = {State.REFUSED}"
        refused = {id_ for (id_,) in self._db.run(sql)}
        for page, blob in self._db.stream("SELECT id, targets FROM links"):
            targets = set(unpack(blob))
            moved = targets & ends.keys()
            if moved:
                targets = (targets - moved) | {ends[id_] for id_ in moved}
            targets.discard(page)
            yield page, list(targets - refused)


def pack(ids: Sequence[int]) -> bytes:
    return struct.pack(f"<{len(ids)}I", *ids)


def unpack(blob: bytes) -> Sequence[int]:
    return struct.unpack(f"<{len(blob) // 4}I", blob)
