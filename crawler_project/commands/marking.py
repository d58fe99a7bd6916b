"""What `review` and `mark` share: a topic crawl in a folder or in a database."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from crawler_project.commands.base import folder_path, open_store
from crawler_project.model import BodyReader
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store
from crawler_project.terminal.printing import plural
from crawler_project.urls.address import is_store_url

if TYPE_CHECKING:
    from crawler_project.topic.marking import NewMarks
    from crawler_project.topic.review import Review


class TopicCrawl:
    def __init__(self, place: str, name: str | None) -> None:
        self._place, self._name = place, name
        self._folder = None if is_store_url(place) else Folder(folder_path(place))

    @contextmanager
    def review(self) -> Iterator["Review"]:
        from crawler_project.topic.review import Review

        with closing(open_store(self._place, self._name)) as store:
            self._name = getattr(store, "name", None)
            yield Review(store, self._bodies(store))

    def _bodies(self, store: Store) -> BodyReader:
        if self._folder:
            return self._folder.kept_bodies(store)
        return lambda page: store.versions.body(page.id, page.fetch.sha256)

    def mark(self, marks: "NewMarks") -> str:
        """This says what has come of it."""
        from crawler_project.topic.marking import mark_in_folder

        before = self._saved()
        if self._folder:
            mark_in_folder(self._folder, marks)
        elif not self._mark_in_database(marks):
            return "The workers steer by it at once, and rate all pages again when they finish."
        now = self._saved()
        return (
            f"{plural(len(now), 'page')} saved: "
            f"{len(now - before):,} came in, and {len(before - now):,} went out."
        )

    def _saved(self) -> set[int]:
        with self.review() as review:
            return {page.id for page in review.store.ratings.kept() if page.is_listed}

    def _mark_in_database(self, marks: "NewMarks") -> bool:
        from crawler_project.store.postgres.store import SharedStore
        from crawler_project.topic.marking import rate_again

        with closing(SharedStore(self._place, self._name or "")) as store, store.edit():
            store.ratings.mark(marks)
            if store.workers():
                store.note(rated=0)
                return False
            rate_again(store, None, self._bodies(store))
            return True
