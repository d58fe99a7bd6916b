"""The tables. Each file in `formats/` leads from the format before it to its own."""

import re
from importlib.resources import files

from crawler_project.errors import DowserError

FORMAT = 2

TABLES = (
    *("meta", "hosts", "urls", "pages", "links", "bodies", "requests", "lessons"),
    *("learning", "phrases", "changes", "inbox"),
)


def statements_after(found: int, *kinds: str) -> list[str]:
    """Beside N.sql for both databases, a format has N.postgres.sql."""
    names = (
        f"formats/{n}{kind}.sql" for n in range(found + 1, FORMAT + 1) for kind in kinds or [""]
    )
    sql = re.sub("--.*", "", "".join((files(__package__) / n).read_text("utf-8") for n in names))
    return [statement.strip() for statement in sql.split(";")[:-1]]


def check_format(found: int, where: object) -> None:
    if found > FORMAT:
        raise DowserError(
            f"{where} was written by a newer Dowser (format {found}; this one reads {FORMAT}). "
            "Upgrade Dowser to open it."
        )
