"""Brings a database to today's format."""

from crawler_project.store.database import Database
from crawler_project.store.formats.schema import create_tables


def upgrade(db: Database, found: int) -> None:
    """It is called inside one transaction, so a kill leaves the older format whole."""
    if not found:
        create_tables(db)
        return
    from crawler_project.store.formats import to_2, to_3

    if found < 2:
        to_2.migrate(db)
    to_3.migrate(db)
