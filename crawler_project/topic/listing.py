"""Keeps the list of saved pages in step with `min_relevance`, as the ratings or the bar change."""

import logging
from dataclasses import dataclass, field

from crawler_project.model import BodyReader, State, StoredPage
from crawler_project.orders.judges import Judge
from crawler_project.store import turns
from crawler_project.store.store import Store

logger = logging.getLogger(__name__)

AT_ONCE = 50  # pages, whose bodies are in memory together


@dataclass
class Listing:
    _store: Store
    _judge: Judge
    _body_of: BodyReader
    awaits_others: bool = False  # another worker has yet to save a page that is relevant
    _due: set[int] = field(default_factory=set)

    def begin(self) -> list[str]:
        """This applies the run's `min_relevance`, and gives the files that are no longer needed."""
        store, bar = self._store, self._judge.min_relevance
        if bar is None:
            return []
        files = self._withdraw(bar) if bar > store.notes.min_relevance else []
        if bar < store.notes.min_relevance:
            self._warn_of_unkept_pages(bar)
        store.note(min_relevance=bar)
        if store.notes.rated == store.notes.observations:
            self._due = set(store.pages.rejected_from(bar))
        return files

    def _withdraw(self, bar: float) -> list[str]:
        store = self._store
        for id_ in store.pages.saved_below(bar):
            with store.edit():
                page = store.pages.get(id_)
                body = self._body_of(page) if page else None
                if page and body is not None:
                    turns.withdraw_page(store, page, body)
                else:
                    turns.fetch_again(store, *store.urls.by_ids([id_]))
        return store.pages.rejected_files()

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
        store = self._store
        opinions = self._judge.reconsider(final)
        stored = store.pages.open_to_rating(opinions)
        self._due.update(id_ for id_ in stored if opinions[id_] >= bar)
        with store.edit():
            store.pages.rate({id_: opinions[id_] for id_ in stored if opinions[id_] != stored[id_]})
            if final:
                store.note(rated=store.notes.observations)
