"""What the latest refresh found."""

from collections.abc import Iterator
from dataclasses import dataclass

from crawler_project.messages import _
from crawler_project.page.article import wording
from crawler_project.page.document import Document
from crawler_project.reports.differences import (
    a_version_is_missing,
    nothing_to_compare,
    unified_diff,
)
from crawler_project.reports.history import document_of
from crawler_project.store.changes import ChangeRow
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store


@dataclass(frozen=True)
class Change:
    url: str
    title: str
    change: str  # new, changed or gone
    diff: str | None = None  # of the title and the main text


def read_changes(folder: Folder, store: Store, *, diff: bool) -> Iterator[Change]:
    return (change_of(folder, store, row, diff=diff) for row in store.changes.all())


def change_of(folder: Folder, store: Store, row: ChangeRow, *, diff: bool) -> Change:
    return Change(row.url, row.title, row.change, _diff(folder, store, row) if diff else None)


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


def _diff(folder: Folder, store: Store, row: ChangeRow) -> str:
    versions = {version.fetch.number: version for version in store.versions.of(row.id)}

    def document(number: int | None) -> Document | None:
        version = versions.get(number or 0)
        return document_of(folder, store, row.id, row.url, version) if version else None

    before = document(row.earlier)
    now = None if row.change == "gone" else document(max(versions, default=None))
    if row.change == "changed" and (before is None or now is None):
        return a_version_is_missing()
    old, new = (wording(each) if each else "" for each in (before, now))
    if row.change == "changed" and (old is None or new is None):
        return nothing_to_compare()
    return unified_diff(old or "", new or "")
