"""The `observations` table: what the topic learner has taken from the latest pages."""

from crawler_project.store.database import Database

KEPT = 1000
_LAST = "(SELECT max(id) FROM observations)"


class Observations:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, observation: bytes) -> None:
        self._db.run("INSERT INTO observations (observation) VALUES (?)", (observation,))

    def trim(self) -> None:
        self._db.run(f"DELETE FROM observations WHERE id <= {_LAST} - {KEPT}")

    def after(self, serial: int, most: int) -> list[tuple[int, bytes]]:
        sql = f"SELECT id, observation FROM observations WHERE id > ? AND id > {_LAST} - ?"
        return self._db.run(f"{sql} ORDER BY id", (serial, most))
