"""Where a run keeps its crawl. `LocalBackend` is alone in a folder."""

from contextlib import ExitStack, closing

from crawler_project.config.config import Config
from crawler_project.errors import DowserError
from crawler_project.frontier.delivery import Delivery
from crawler_project.frontier.frontier import Frontier
from crawler_project.model import StoredPage
from crawler_project.run.outcomes import Fetched
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store


class Backend:
    store: Store
    _frontier: Frontier

    def __init__(self, config: Config) -> None:
        self.opened = ExitStack()  # what is closed with it
        self._folder = self.opened.enter_context(closing(Folder(config.out)))

    def _claim(self, config: Config, where: str) -> None:
        try:
            config.identity.claim(
                self.store, where, any_scheme=any(s.guessed for s in config.seeds[:1])
            )
        except DowserError:
            self.close()
            raise

    def begin(self, frontier: Frontier, delivery: Delivery) -> None:
        raise NotImplementedError

    def has_work(self) -> bool:
        return self._frontier.pending()

    def end(self, *, complete: bool) -> bool:
        """Says whether the folder now holds the crawl."""
        raise NotImplementedError

    def body_of(self, page: StoredPage) -> bytes | None:
        """None means that it is missing or damaged."""
        return self.store.versions.body(page.id, page.fetch.sha256)

    def write_body(self, outcome: Fetched) -> None:
        """Before its row commits. A shared crawl's bodies go in with their rows."""

    @property
    def own_folder(self) -> Folder | None:
        """This is where its pages' files are. A shared crawl's folder is only a copy."""
        return None

    def list_page(self, outcome: Fetched) -> None:
        """After its row has committed."""

    def tick(self, pages: int, *, connected: bool) -> None:
        """Called each second."""

    def let_go(self) -> None:
        """The database has been lost."""

    def close(self) -> None:
        self.store.close()
        self.opened.close()


class LocalBackend(Backend):
    def __init__(self, config: Config) -> None:
        super().__init__(config)
        self.store = self._folder.open()
        self._claim(config, f"The folder {config.out}")
        self.store.note(copy_of=None)  # from here on it is a crawl of its own

    def begin(self, frontier: Frontier, delivery: Delivery) -> None:
        self._frontier = frontier
        delivery.deliver(self.store.inbox.all())  # a copy of a shared crawl may have some
        self._folder.begin_listing(self.store)
        frontier.adopt_all()

    def body_of(self, page: StoredPage) -> bytes | None:
        return self._folder.kept_bodies(self.store)(page)

    @property
    def own_folder(self) -> Folder:
        return self._folder

    def write_body(self, outcome: Fetched) -> None:
        if outcome.replaces and outcome.replaces.fetch.sha256 != outcome.page.fetch.sha256:
            self._folder.keep_until_replaced(outcome.replaces)
        self._folder.write_page(outcome.page.file, outcome.body)

    def list_page(self, outcome: Fetched) -> None:
        if outcome.replaces:  # it has a line already. The file is written anew when the run ends.
            self._folder.let_go_of(outcome.replaces)
        else:
            self._folder.append_line(outcome.page.metadata())

    def end(self, *, complete: bool) -> bool:
        with self.store.edit():
            for host in self._frontier.hosts.values():
                if host.pace.gap:
                    self._frontier.save_pace(host)
        self._folder.end_listing(self.store)
        return True
