"""Today's tables."""

import re
from importlib.resources import files

from crawler_project.errors import DowserError
from crawler_project.store.database import Database

FORMAT = 3

TABLES = """meta hosts urls requests fetches bodies readings links pages changes observations
refreshes referrals profiles marks learning seen inbox""".split()


def create_tables(db: Database) -> None:
    """One file serves both databases, and each has another of its own."""
    for name in f"{FORMAT}.sql", f"{FORMAT}.{'postgres' if db.shared else 'sqlite'}.sql":
        script = re.sub("--.*", "", (files(__package__) / name).read_text("utf-8"))
        if db.shared:
            script = script.replace("BLOB", "BYTEA")
        for statement in script.split(";")[:-1]:
            db.run(statement.strip())


def check_format(found: int, where: object) -> None:
    if found > FORMAT:
        raise DowserError(
            f"{where} was written by a newer Dowser (format {found}; this one reads {FORMAT}). "
            "Upgrade Dowser to open it."
        )
