"""What the latest refresh found."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from crawler_project.messages import _
from crawler_project.page.article import wording
from crawler_project.page.document import Document
from crawler_project.page.selectors import NO_SELECTORS, Selectors
from crawler_project.reports.differences import (
    a_version_is_missing,
    difference,
    nothing_to_compare,
    unified_diff,
)
from crawler_project.reports.history import document_of
from crawler_project.store.changes import ELSEWHERE, ChangeRow
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store


@dataclass(frozen=True)
class Change:
    url: str
    title: str
    change: str  # new, changed, gone or elsewhere
    diff: str | None = None  # of the title and the main text


@dataclass
class Changes:
    """The pages are compared by the crawl's selectors, and by any that this call adds."""

    folder: Folder
    store: Store
    given: Selectors = NO_SELECTORS
    with_elsewhere: bool = False

    @cached_property
    def selectors(self) -> Selectors:
        return Selectors(**self.store.notes.selectors).with_those_of_a_call(self.given)

    def rows(self) -> Iterator[ChangeRow]:
        is_as_compared = self.selectors == Selectors(**self.store.notes.compared_with)
        for row in self.store.changes.all():
            change: str | None = row.change
            if change == ELSEWHERE and is_as_compared and not self.with_elsewhere:
                continue
            if change == ELSEWHERE or (change == "changed" and not is_as_compared):
                change = self._judged_again(row)
            if change and (change != ELSEWHERE or self.with_elsewhere):
                yield row._replace(change=change)

    def read(self, *, diff: bool) -> Iterator[Change]:
        return (self.change_of(row, diff=diff) for row in self.rows())

    def change_of(self, row: ChangeRow, *, diff: bool) -> Change:
        return Change(row.url, row.title, row.change, self._diff(row) if diff else None)

    def _judged_again(self, row: ChangeRow) -> str | None:
        before, now = self._documents(row)
        if before is None or now is None:
            return row.change
        old = wording(before, self.selectors)
        if old is None or old != wording(now, self.selectors):
            return "changed"
        return ELSEWHERE if difference(before, now, self.selectors) else None

    def _documents(self, row: ChangeRow) -> tuple[Document | None, Document | None]:
        versions = {version.fetch.number: version for version in self.store.versions.of(row.id)}
        latest = None if row.change == "gone" else max(versions, default=None)
        before, now = (
            document_of(self.folder, self.store, row.id, row.url, versions[number])
            if number in versions
            else None
            for number in (row.earlier, latest)
        )
        return before, now

    def _diff(self, row: ChangeRow) -> str:
        before, now = self._documents(row)
        if row.change in ("new", "gone"):
            old, new = ((each and wording(each, self.selectors)) or "" for each in (before, now))
            return unified_diff(old, new)
        if before is None or now is None:
            return a_version_is_missing()
        return difference(before, now, self.selectors) or nothing_to_compare()


def remark_on(store: Store) -> str | None:
    """Why the list may not be what the reader expects."""
    tally = store.notes.refresh
    if not tally:
        return _("This crawl has not been refreshed, so nothing has been compared.")
    if tally["running"]:
        return _("The latest refresh has not finished.")
    if tally["new"] + tally["changed"] + tally["gone"] and not next(store.changes.all(), None):
        return _("The latest refresh kept no list. Refresh again.")
    if missed := tally["failed"] + tally.get("skipped", 0):
        return _(
            "{count:,} of the pages could not be revisited, and may have changed too.",
            count=missed,
        )
    return None
