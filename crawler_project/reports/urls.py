"""The URLs behind a crawl's counts, each with the pages that link to it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from crawler_project.errors import UsageError
from crawler_project.messages import _
from crawler_project.reasons import Reason
from crawler_project.store.queries import Standing
from crawler_project.store.store import Store

STATES = [standing.value for standing in Standing if standing != Standing.READ]
FIRST_BATCH, LARGEST_BATCH = 2000, 500_000  # URLs and their links


@dataclass
class Url:
    url: str
    state: str
    reason: str | None
    depth: int
    target: str | None  # of a redirect
    linked_from: list[dict[str, str]]  # each a `Backlink`


@dataclass
class Selection:
    state: str | None = None
    reason: str | None = None
    host: str | None = None

    def __post_init__(self) -> None:
        _check("state", self.state, STATES)
        if not re.fullmatch(r"http-\d{3}", self.reason or ""):
            _check("reason", self.reason, [reason.value for reason in Reason])

    @property
    def terms(self) -> tuple[list[str], str | None, str | None]:
        return [self.state] if self.state else STATES, self.reason, self.host


def _check(kind: str, word: str | None, known: Iterable[str]) -> None:
    if word is not None and word not in known:
        close = [f"http-{word}"] if word.isdigit() else get_close_matches(word, known) or known
        raise UsageError(
            _(
                "There is no {kind} called “{word}”. Try: {names}.",
                kind=kind,
                word=word,
                names=", ".join(close),
            )
        )


def read_urls(
    store: Store, which: Selection, start: int = 0, most: int | None = None
) -> Iterator[Url]:
    """In the order found. Batches start small, so that the first comes soon."""
    from crawler_project.reports.backlinks import Backlinks

    backlinks, batch, size, room = Backlinks(store), {}, 0, FIRST_BATCH
    for id_, url, state, reason, depth, target in store.queries.urls(*which.terms, start, most):
        batch[id_] = Url(url, state, reason, depth, target, [])
        size += 1 + backlinks.at_most(id_)
        if size >= room:
            yield from _linked(batch, backlinks.of(batch))
            batch, size, room = {}, 0, min(4 * room, LARGEST_BATCH)
    yield from _linked(batch, backlinks.of(batch))


def _linked(batch: dict[int, Url], links: dict[int, list[dict[str, str]]]) -> Iterator[Url]:
    for id_, url in batch.items():
        url.linked_from = links.pop(id_, [])
        yield url
