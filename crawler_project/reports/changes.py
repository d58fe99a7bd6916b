"""What the latest refresh found."""

import difflib
from collections.abc import Iterator
from dataclasses import dataclass

from crawler_project.messages import _
from crawler_project.page.article import wording
from crawler_project.page.document import Document
from crawler_project.store.changes import ChangeRow
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store

MAX_LINES = 5000  # that differ; past this, finding the shortest diff would take too long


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
    if not (tally := store.notes.refresh):
        return _("This crawl has not been refreshed, so nothing has been compared.")
    if tally["running"]:
        return _("The latest refresh has not finished.")
    if tally["new"] + tally["changed"] + tally["gone"] and not next(store.changes.all(), None):
        return _(
            "The latest refresh was made by an older Dowser, which kept no list. Refresh again."
        )
    if missed := tally["failed"] + tally.get("skipped", 0):
        return _(
            "{count:,} of the pages could not be revisited, and may have changed too.",
            count=missed,
        )
    return None


def _diff(folder: Folder, store: Store, row: ChangeRow) -> str:
    page, before = store.pages.get(row.id), store.changes.before(row.id)
    body = folder.whole_body(page.record) if page else None
    old = wording(Document(row.url, *before)) if before else None
    new = (
        wording(Document(row.url, page.record.headers, body)) if page and body is not None else None
    )
    if row.change == "changed" and (old is None or new is None):
        return _("The two versions have no text that can be compared.") + "\n"
    lines = [[f"{line}\n" for line in (text or "").splitlines()] for text in (old, new)]
    if min(map(len, lines)) > MAX_LINES < len(set(lines[0]) ^ set(lines[1])):
        return _("Too much has changed to show.") + "\n"
    return "".join(difflib.unified_diff(lines[0], lines[1], "before", "after"))
