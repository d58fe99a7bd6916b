"""Where a run keeps its crawl: alone in a folder, or with other workers in PostgreSQL."""

import logging
from abc import ABC, abstractmethod
from contextlib import suppress

from crawler_project.errors import DowserError
from crawler_project.frontier.frontier import Frontier
from crawler_project.run.job import Job
from crawler_project.store.database import StoreLostError
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store

logger = logging.getLogger(__name__)


class Backend(ABC):
    store: Store
    connected = True

    def __init__(self, job: Job) -> None:
        self.job, self.folder = job, Folder(job.out)

    def _claim(self, where: str) -> None:
        any_scheme = any(seed.guessed for seed in self.job.seeds[:1])
        try:
            self.job.identity.claim(self.store, where, any_scheme=any_scheme)
        except DowserError:
            self.close()
            raise

    @abstractmethod
    def begin(self, frontier: Frontier) -> None: ...

    @abstractmethod
    def has_work(self) -> bool: ...

    @abstractmethod
    def tick(self, pages: int) -> None: ...

    @abstractmethod
    def lost(self, error: StoreLostError) -> None: ...

    @abstractmethod
    def end(self, *, complete: bool) -> bool:
        """Says whether the folder now holds the crawl."""

    def close(self) -> None:
        self.store.close()
        self.folder.release()


class LocalBackend(Backend):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.store = self.folder.open()
        self._claim(f"The folder {job.out}")
        with self.store.edit():
            self.store.note("copy_of", None)  # from here on it is a crawl of its own

    def begin(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self.folder.begin_listing(self.store)
        frontier.adopt_all()

    def has_work(self) -> bool:
        return self._frontier.pending()

    def tick(self, pages: int) -> None:
        """There is nobody to tell that this run is alive."""

    def lost(self, error: StoreLostError) -> None:
        raise error

    def end(self, *, complete: bool) -> bool:
        with self.store.edit():
            for host in self._frontier.hosts.values():
                if host.pace.gap:
                    self._frontier.save_pace(host)
        self.folder.end_listing(self.store)
        return True


class SharedBackend(Backend):
    def __init__(self, job: Job, *, copy: bool) -> None:
        from crawler_project.store.mirror import check_destination
        from crawler_project.store.postgres import PostgresDatabase

        super().__init__(job)
        assert job.store is not None
        self._db, self._copy = PostgresDatabase(job.store, job.name, create=True), copy
        self.store = Store(self._db)
        self._claim(f"The name {job.name!r} in {self._db.where}")
        if copy:
            check_destination(self.store, self.folder)

    def begin(self, frontier: Frontier) -> None:
        from crawler_project.frontier.team import Team

        self._frontier, self._team = frontier, Team(self.store, self._db, frontier)
        self._team.join()
        self._team.beat(0)

    def has_work(self) -> bool:
        if not self.connected or self._frontier.pending():
            return True
        return self._team.has_work() and not self._frontier.is_spent()

    def tick(self, pages: int) -> None:
        if not self.connected:
            self._team.rejoin()
            self.connected = True
            logger.warning("Connected to the database again.")
        self._team.beat(pages)

    def lost(self, error: StoreLostError) -> None:
        if self.connected:
            logger.warning("%s Waiting to go on.", str(error).rstrip(".") + ".")
        self.connected = False
        self._team.let_go()

    def end(self, *, complete: bool) -> bool:
        from crawler_project.store.mirror import copy_crawl

        with suppress(StoreLostError):  # the lease runs out by itself
            self._team.leave()
        if complete and self._copy:
            copy_crawl(self._db, self.folder)
        return complete and self._copy
