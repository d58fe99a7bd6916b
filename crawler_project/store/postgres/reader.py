"""Opens a shared crawl for reading, as it is at one moment."""

from contextlib import closing

from crawler_project.errors import DowserError, StoreLostError
from crawler_project.store.database import Database
from crawler_project.store.formats.schema import FORMAT
from crawler_project.store.postgres.connection import PostgresDatabase
from crawler_project.store.postgres.registry import choose_crawl, live_workers
from crawler_project.store.snapshots import copy_of_shared
from crawler_project.store.store import Store, Worker


class SharedReader(Store):
    def __init__(self, url: str, name: str | None, *, with_bodies: bool = False) -> None:
        try:
            shared = PostgresDatabase(url)
            self.name, found = choose_crawl(shared, name)
        except StoreLostError as error:
            raise DowserError(str(error)) from None
        shared.begin_reading()
        self._workers = live_workers(shared)
        database: Database = shared
        if found < FORMAT:
            with closing(shared):
                database = copy_of_shared(shared, found, with_bodies=with_bodies)
        super().__init__(database)

    def workers(self) -> list[Worker]:
        return self._workers
