"""Copies a crawl from PostgreSQL into an ordinary folder."""

from contextlib import closing

from crawler_project.errors import UsageError
from crawler_project.store.database import TABLES
from crawler_project.store.folder import Folder
from crawler_project.store.postgres import PostgresDatabase
from crawler_project.store.store import Store

WAIT_FOR_FOLDER = 600  # workers on one machine may copy to the same folder, in turn


def check_destination(source: Store, folder: Folder) -> None:
    if folder.database.exists():
        with closing(folder.open(wait=WAIT_FOR_FOLDER)) as local:
            folder.release()
            _check(source, local, folder)


def _check(source: Store, local: Store, folder: Folder) -> None:
    if local.meta and local.meta.get("copy_of") != source.meta.get("uuid"):
        raise UsageError(
            f"{folder.path} holds another crawl, which a copy would erase. Give another folder."
        )


def copy_crawl(db: PostgresDatabase, folder: Folder) -> None:
    try:
        with closing(folder.open(wait=WAIT_FOR_FOLDER)) as local, db.snapshot():
            source = Store(db)
            _check(source, local, folder)
            _copy_files(db, local, folder)
            with local.db.transaction():
                _copy_tables(db, local)
                local.reload()
                local.note("copy_of", source.meta.get("uuid"))
                local.note("listing", None)
            folder.end_listing(local)
    finally:
        folder.release()


def _copy_files(db: PostgresDatabase, local: Store, folder: Folder) -> None:
    have = set(local.db.run("SELECT file, sha256 FROM pages WHERE held = 0"))
    for id_, file, sha256 in db.run("SELECT id, file, sha256 FROM pages WHERE held = 0"):
        if not (folder.page_path(file).exists() and (file, sha256) in have):
            folder.write_page(file, db.one("SELECT body FROM bodies WHERE id = ?", (id_,)))


def _copy_tables(db: PostgresDatabase, local: Store) -> None:
    for table in TABLES:
        marks = ", ".join("?" * len(local.db.run(f"PRAGMA table_info({table})")))
        only = "WHERE id IN (SELECT id FROM pages WHERE held = 1)" if table == "bodies" else ""
        local.db.run(f"DELETE FROM {table}")
        rows = db.stream(f"SELECT * FROM {table} {only}")
        local.db.run_many(f"INSERT INTO {table} VALUES ({marks})", rows)
