"""Held pages: saves those that reach `min_relevance`, and takes back those that no longer do."""

import logging
from dataclasses import dataclass, field

from crawler_project.model import State
from crawler_project.orders.judges import Judge
from crawler_project.run.backends import Backend
from crawler_project.run.outbox import Outbox
from crawler_project.run.outcomes import Fetched

logger = logging.getLogger(__name__)

HELD_PAGES, HELD_BYTES = 1000, 100 << 20
AT_ONCE = 50  # bodies in memory


@dataclass
class Holding:
    _backend: Backend
    _judge: Judge
    _outbox: Outbox
    awaits_others: bool = False  # another worker has yet to save a page that is relevant
    _due: set[int] = field(default_factory=set)

    def begin(self) -> None:
        """Applies this run's `min_relevance` to what earlier runs have rated."""
        store, bar = self._backend.store, self._judge.min_relevance
        if bar is None:
            return
        if bar > store.notes.min_relevance:
            self._withdraw(bar)
        elif bar < store.notes.min_relevance and (lost := store.queries.let_go()):
            logger.warning(
                "Pages that were judged not relevant and were not held: %d. "
                "A refresh fetches them again, and judges them by min_relevance=%g.",
                *(lost, bar),
            )
        store.note(min_relevance=bar)
        if store.notes.rated == store.notes.lessons:
            self._due = {id_ for id_, _, relevance in store.pages.held() if relevance >= bar}

    def _withdraw(self, bar: float) -> None:
        store = self._backend.store
        for page in [p for p in store.pages.saved() if (p.record.relevance or 0) < bar]:
            with store.edit():
                (node,) = store.urls.by_ids([page.id])
                if (body := self._backend.body_of(page.id, page.record)) is None:
                    store.fetch_again(node)
                else:
                    store.record(node, State.HELD, node.reason, page=(page.record, body))
        self._backend.remove_files(store.pages.held_files())

    def offer(self, *, final: bool) -> list[Fetched]:
        """Puts the next few that are relevant in the outbox."""
        store, bar = self._backend.store, self._judge.min_relevance
        if bar is None:
            return []
        if final or store.notes.rated != store.notes.lessons:
            self._rate(bar, final=final)
        offered, self.awaits_others = list[Fetched](), False
        for node in store.urls.by_ids(self._due) if self._due else ():
            if len(offered) >= AT_ONCE:
                break
            self._due.remove(node.id)
            if store.urls.is_own(node.host):
                offered += filter(None, [self._take_out(node.id, bar)])
            elif final:
                self._leave_to_owner(node.host)
        return offered

    def _take_out(self, id_: int, bar: float) -> Fetched | None:
        pages = self._backend.store.pages
        page = pages.get(id_, held=True)
        if not page or (page.record.relevance or 0) < bar or self._outbox.find(page.metadata()):
            return None
        self._outbox.offer(None, outcome := Fetched(State.SAVED, page, pages.body(id_)))
        return outcome

    def _leave_to_owner(self, host: int) -> None:
        self.awaits_others = True
        with self._backend.store.edit():
            self._backend.store.inbox.wake(host)

    def _rate(self, bar: float, *, final: bool) -> None:
        store = self._backend.store
        held = store.pages.held()
        stored = {id_: relevance for id_, _, relevance in held}
        is_rated = store.notes.rated == store.notes.lessons
        rated = {} if is_rated else self._judge.reconsider(stored, final)
        for id_, relevance in (stored | rated if final else rated).items():
            (self._due.add if relevance >= bar else self._due.discard)(id_)
        with store.edit():
            store.pages.rate({id_: value for id_, value in rated.items() if value != stored[id_]})
            if final:
                store.note(rated=store.notes.lessons)
            else:
                self._make_room([(id_, size) for id_, size, _ in held if id_ not in self._due])

    def _make_room(self, best_first: list[tuple[int, int]]) -> None:
        store, room, dropped = self._backend.store, HELD_BYTES, []
        for position, (id_, size) in enumerate(best_first):
            if position >= HELD_PAGES or size > room:
                dropped.append(id_)
            else:
                room -= size
        for node in store.urls.by_ids(dropped) if dropped else ():
            if store.urls.is_own(node.host):
                store.record(node, State.PASSED)
