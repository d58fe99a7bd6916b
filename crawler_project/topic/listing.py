"""Keeps the list of saved pages in step with `min_relevance`, as the ratings or the bar change."""

import logging
from dataclasses import dataclass, field

from crawler_project.model import BodyReader, State, StoredPage
from crawler_project.orders.judges import SURE, Judge
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store
from crawler_project.topic.marks import Marks

logger = logging.getLogger(__name__)

AT_ONCE = 50  # pages, whose bodies are in memory together


@dataclass
class Listing:
    """It imports the rating only for a topic crawl, since that brings numpy."""

    _store: Store
    _judge: Judge
    _marks: Marks
    _body_of: BodyReader
    _folder: Folder | None
    awaits_others: bool = False  # another worker has yet to save a page that is relevant
    _due: set[int] = field(default_factory=set)

    def begin(self) -> None:
        """This applies the run's `min_relevance`."""
        store, bar = self._store, self._judge.min_relevance
        if bar is None:
            return
        if bar > store.notes.min_relevance:
            self._withdraw(store.pages.saved_below(bar))
            if self._folder:  # which a killed run may have left behind
                self._folder.remove_pages(store.pages.rejected_files())
        if bar < store.notes.min_relevance:
            self._warn_of_unkept_pages(bar)
        store.note(min_relevance=bar)
        if store.notes.rated == store.notes.observations:
            self._due = set(store.pages.rejected_from(bar))

    def _withdraw(self, ids: list[int]) -> None:
        from crawler_project.topic.marking import move_page

        for id_ in ids:
            move_page(self._store, self._folder, self._body_of, id_)

    def take_marks(self) -> bool:
        """This takes in what `mark` has left for a running crawl, and says whether it had any."""
        if self._judge.min_relevance is None:
            return False
        from crawler_project.topic.marking import take_waiting_marks, waiting_marks

        has_any = bool(self._folder and waiting_marks(self._folder))
        if self._folder and has_any:
            with self._store.edit():
                self._store.ratings.estimate(self._judge.reconsider(final=True))
            take_waiting_marks(self._store, self._folder, self._body_of)
            self._due.clear()
        self._marks.reload()
        return has_any

    def _warn_of_unkept_pages(self, bar: float) -> None:
        count = self._store.queries.unkept()
        if count:
            logger.warning(
                "Pages that were judged not relevant and were not kept: %d. "
                "A refresh fetches them again, and judges them by min_relevance=%g.",
                *(count, bar),
            )

    def next_to_save(self, *, final: bool) -> list[StoredPage]:
        """This gives the next few rejected pages that have proved relevant."""
        store, bar = self._store, self._judge.min_relevance
        if bar is None:
            return []
        if store.notes.rated != store.notes.observations:
            self._rate(bar, final=final)
        if final and not self._due:
            self._due = set(store.pages.rejected_from(bar))
        self.awaits_others = False
        pages: list[StoredPage] = []
        while self._due and not pages:
            pages = self._take_some(bar, final=final)
        return pages

    def _take_some(self, bar: float, *, final: bool) -> list[StoredPage]:
        store, pages = self._store, []
        some = sorted(self._due)[:AT_ONCE]
        self._due.difference_update(some)
        for node in store.urls.by_ids(some):
            if not store.urls.is_own(node.host):
                if final:
                    self._leave_to_owner(node.host)
                continue
            page = store.pages.latest(node.id) if node.state == State.DONE else None
            if page and node.has_links and not page.is_listed and (page.relevance or 0) >= bar:
                pages.append(page)
        return pages

    def _leave_to_owner(self, host: int) -> None:
        self.awaits_others = True
        with self._store.edit():
            self._store.inbox.wake(host)

    def _rate(self, bar: float, *, final: bool) -> None:
        store, estimates = self._store, self._judge.reconsider(final)
        with store.edit():
            store.ratings.estimate(estimates)
        if final:
            self._rate_all()
            store.note(rated=store.notes.observations)
            return
        sure = {id_: value for id_, value in estimates.items() if value >= max(bar, SURE)}
        due = {id_: sure[id_] for id_ in store.pages.open_to_rating(sure)}
        self._due.update(due)
        with store.edit():
            store.pages.rate(due)

    def _rate_all(self) -> None:
        """A saved page keeps its place, unless the user has turned pages down."""
        from crawler_project.topic.rating import Rating

        rating = Rating(self._store, self._body_of)
        relevance, saved = rating.relevance(), [p.id for p in rating.pages.values() if p.is_listed]
        # In a refresh, a page that left or came would be reported as a change of the site.
        if self._store.notes.round or all(rating.marks.values()):
            for id_ in set(saved) - rating.marks.keys():
                del relevance[id_]
        rating.save(relevance)
        self._withdraw([i for i in saved if i in relevance and not rating.belongs(i, relevance[i])])
        self._due.clear()
