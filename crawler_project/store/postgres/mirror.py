"""Copies a crawl from PostgreSQL into an ordinary folder."""

from contextlib import closing

from crawler_project.errors import UsageError
from crawler_project.store.database import Database
from crawler_project.store.folder import Folder
from crawler_project.store.formats.schema import TABLES
from crawler_project.store.postgres.reader import SharedReader
from crawler_project.store.store import Store

WAIT_FOR_FOLDER = 600  # workers on one machine may copy to the same folder, in turn
_NOT_IN_A_FILE = """WHERE NOT EXISTS (SELECT 1 FROM pages WHERE id = url_id) OR EXISTS (
    SELECT 1 FROM readings r JOIN fetches f ON f.url_id = r.url_id AND f.number = r.number
    WHERE r.url_id = bodies.url_id AND f.sha256 = bodies.sha256 AND NOT EXISTS (
        SELECT 1 FROM pages p WHERE p.id = r.url_id AND p.number = r.number AND is_listed = 1))"""


def check_destination(source: Store, folder: Folder) -> None:
    if folder.database.exists():
        with closing(folder), closing(folder.open(wait=WAIT_FOR_FOLDER)) as local:
            _check(source, local, folder)


def _check(source: Store, local: Store, folder: Folder) -> None:
    if local.notes.uuid and local.notes.copy_of != source.notes.uuid:
        raise UsageError(
            f"{folder.path} holds another crawl, which a copy would erase. Give another folder."
        )


def copy_crawl(url: str, name: str | None, folder: Folder) -> bool:
    """This also says whether any worker is still running."""
    with (
        closing(SharedReader(url, name, with_bodies=True)) as source,
        closing(folder),
        closing(folder.open(wait=WAIT_FOR_FOLDER)) as local,
    ):
        _check(source, local, folder)
        for page in source.pages.saved():
            if folder.whole_body(page) is None:
                folder.write_page(
                    page.file, source.versions.body(page.id, page.fetch.sha256) or b""
                )
        with local.edit():
            _copy_tables(source.database, local.database)
            local.reload()
            local.note(copy_of=source.notes.uuid, listing=None)
        folder.remove_pages(local.pages.rejected_files())
        folder.end_listing(local)
        return bool(source.workers())


def _copy_tables(source: Database, local: Database) -> None:
    for table in TABLES:
        columns = [row[1] for row in local.run(f"PRAGMA table_info({table})")]
        only = _NOT_IN_A_FILE if table == "bodies" else ""
        local.run(f"DELETE FROM {table}")
        rows = source.stream(f"SELECT {', '.join(columns)} FROM {table} {only}")
        local.run_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
