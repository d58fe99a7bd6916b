"""The `learning` and `seen` tables: what the guards know of each host."""

import json
import struct
from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any

from crawler_project.store.database import Database

SLOT_SIZE = 2000  # hashes
SLOTS = 100  # for one host; the oldest gives way


class Learning:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._counts: dict[int, int] = {}  # of the hashes that each host has ever stored

    def of(self, hosts: Collection[int]) -> dict[int, tuple[dict[str, Any], list[int]]]:
        among = (self._db.among(list(hosts)),)
        rows = self._db.run("SELECT host, state FROM learning WHERE host IN ?", among)
        learnt = {host: (json.loads(state), list[int]()) for host, state in rows}
        self._counts |= {host: state.pop("hashes") for host, (state, _) in learnt.items()}
        sql = "SELECT host, keys FROM seen WHERE host IN ?"
        for host, keys in self._db.run(sql, among) if learnt else ():
            learnt[host][1].extend(struct.unpack(f"<{len(keys) // 8}Q", keys))
        return learnt

    def put(self, host: int, state: dict[str, Any], keys: Sequence[int]) -> None:
        """The hashes are added to those that are there."""
        count, rest = self._counts.get(host, 0), iter(keys)
        while batch := list(islice(rest, SLOT_SIZE - count % SLOT_SIZE)):
            slot, packed = count // SLOT_SIZE % SLOTS, struct.pack(f"<{len(batch)}Q", *batch)
            if count % SLOT_SIZE:
                packed = self._slot(host, slot) + packed
            self._db.run(
                "INSERT INTO seen VALUES (?, ?, ?) "
                "ON CONFLICT (host, slot) DO UPDATE SET keys = excluded.keys",
                (host, slot, packed),
            )
            count += len(batch)
        self._counts[host] = count
        self._db.put("learning", host=host, state=json.dumps(state | {"hashes": count}))

    def _slot(self, host: int, slot: int) -> bytes:
        sql = "SELECT keys FROM seen WHERE host = ? AND slot = ?"
        return bytes(self._db.one(sql, (host, slot)) or b"")
