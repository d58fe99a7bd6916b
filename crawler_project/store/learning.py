"""The `learning` and `phrases` tables: what the guards know of each host."""

import json
from collections.abc import Collection, Sequence
from typing import Any

from crawler_project.store.database import Database
from crawler_project.store.links import pack, unpack

SLOTS = 600  # batches of phrases for one host; the oldest gives way


class Learning:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._batches: dict[int, int] = {}

    def of(self, hosts: Collection[int]) -> dict[int, tuple[dict[str, Any], list[int]]]:
        among = (self._db.among(hosts),)
        rows = self._db.run("SELECT host, state FROM learning WHERE host IN ?", among)
        learnt = {host: (json.loads(state), list[int]()) for host, state in rows}
        self._batches |= {host: state["batches"] for host, (state, _) in learnt.items()}
        sql = "SELECT host, keys FROM phrases WHERE host IN ?"
        for host, keys in self._db.run(sql, among) if learnt else ():
            learnt[host][1].extend(unpack(keys))
        return learnt

    def states(self) -> list[tuple[int, dict[str, Any]]]:
        rows = self._db.run("SELECT host, state FROM learning")
        return [(host, json.loads(state)) for host, state in rows]

    def put(self, host: int, state: dict[str, Any], phrases: Sequence[int]) -> None:
        batches = self._batches[host] = self._batches.get(host, 0) + bool(phrases)
        self._db.put("learning", host=host, state=json.dumps(state | {"batches": batches}))
        if phrases:
            self._db.run(
                "INSERT INTO phrases VALUES (?, ?, ?) "
                "ON CONFLICT (host, slot) DO UPDATE SET keys = excluded.keys",
                (host, batches % SLOTS, pack(phrases)),
            )
