"""Copies a crawl from PostgreSQL into an ordinary folder."""

from contextlib import closing

from crawler_project.errors import UsageError
from crawler_project.store.database import Database
from crawler_project.store.folder import Folder
from crawler_project.store.postgres.store import SharedStore
from crawler_project.store.schema import TABLES
from crawler_project.store.store import Store

WAIT_FOR_FOLDER = 600  # workers on one machine may copy to the same folder, in turn


def check_destination(source: Store, folder: Folder) -> None:
    if folder.database.exists():
        with closing(folder), closing(folder.open(wait=WAIT_FOR_FOLDER)) as local:
            _check(source, local, folder)


def _check(source: Store, local: Store, folder: Folder) -> None:
    if local.notes.uuid and local.notes.copy_of != source.notes.uuid:
        raise UsageError(
            f"{folder.path} holds another crawl, which a copy would erase. Give another folder."
        )


def copy_crawl(source: SharedStore, folder: Folder) -> None:
    with closing(folder), closing(folder.open(wait=WAIT_FOR_FOLDER)) as local:
        _check(source, local, folder)
        for page in source.pages.saved():
            if folder.whole_body(page.record) is None:
                folder.write_page(page.record.file, source.pages.body(page.id))
        with local.edit():
            _copy_tables(source._db, local._db)
            local.reload()
            local.note(copy_of=source.notes.uuid, listing=None)
        folder.remove_pages(local.pages.held_files())
        folder.end_listing(local)


def _copy_tables(source: Database, local: Database) -> None:
    for table in TABLES:
        columns = [row[1] for row in local.run(f"PRAGMA table_info({table})")]
        only = "WHERE id IN (SELECT id FROM pages WHERE held = 1)" if table == "bodies" else ""
        local.run(f"DELETE FROM {table}")
        if source.one("SELECT to_regclass(?)", (table,)) is None:
            continue  # the crawl is in an older format
        rows = source.stream(f"SELECT {', '.join(columns)} FROM {table} {only}")
        local.run_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
