"""The tables. Each file in `formats/` leads from the format before it to its own."""

import re
from importlib.resources import files

from crawler_project.errors import DowserError

FORMAT = 2

TABLES: tuple[str, ...] = (
    "meta",
    "hosts",
    "urls",
    "pages",
    "links",
    "bodies",
    "requests",
    "lessons",
)
TABLES += ("learning", "phrases", "changes")


def statements_after(found: int) -> list[str]:
    steps = (files(__package__) / f"formats/{n}.sql" for n in range(found + 1, FORMAT + 1))
    sql = re.sub("--.*", "", "".join(step.read_text("utf-8") for step in steps))
    return [statement.strip() for statement in sql.split(";")[:-1]]


def check_format(found: int, where: object) -> None:
    if found > FORMAT:
        raise DowserError(
            f"{where} was written by a newer Dowser (format {found}; this one reads {FORMAT}). "
            "Upgrade Dowser to open it."
        )
