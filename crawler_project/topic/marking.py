"""Takes the user's marks, and brings the saved pages into line with them.

One process at a time may write to a folder. So marks are left there in a file, and whoever holds
the lock takes them in: a running crawl, or else the command itself.
"""

import json
import time
import uuid
from collections.abc import Mapping
from contextlib import closing, suppress
from pathlib import Path

from crawler_project.errors import DowserError, FolderInUseError, UsageError, disk_errors
from crawler_project.messages import _
from crawler_project.model import BodyReader, State
from crawler_project.store import turns
from crawler_project.store.files import replacing
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store
from crawler_project.topic.rating import Rating

PATIENCE = 120  # seconds, for a running crawl to take marks in
_WAITING = ".marks-*.json"

NewMarks = Mapping[int, bool | None]  # None forgets one


def mark_in_folder(folder: Folder, marks: NewMarks) -> None:
    with closing(folder.read()) as store:
        if store.notes.copy_of:
            raise UsageError(
                _("This folder is a copy of a shared crawl. Give mark the database's URL instead.")
            )
    file = folder.path / _WAITING.replace("*", f"{time.time_ns()}-{uuid.uuid4().hex[:8]}")
    with disk_errors(folder.path), replacing(file, file.with_suffix(".partial")) as stream:
        stream.write(json.dumps(list(marks.items())).encode())
    deadline = time.monotonic() + PATIENCE
    while file.exists():
        if time.monotonic() > deadline:
            raise DowserError(_("The running crawl has not taken the marks yet. They will wait."))
        with suppress(FolderInUseError), closing(folder), closing(folder.open(wait=0.1)) as store:
            folder.begin_listing(store)
            take_waiting_marks(store, folder, folder.kept_bodies(store))
            folder.end_listing(store)


def waiting_marks(folder: Folder) -> list[Path]:
    return sorted(folder.path.glob(_WAITING))


def take_waiting_marks(store: Store, folder: Folder, body_of: BodyReader) -> None:
    files = waiting_marks(folder)
    for file in files:
        with suppress(ValueError, TypeError), store.edit():
            store.ratings.mark(dict(json.loads(file.read_bytes())))
    rate_again(store, folder, body_of)
    folder.rewrite_listing(store)
    for file in files:
        file.unlink()


def rate_again(store: Store, folder: Folder | None, body_of: BodyReader) -> None:
    """A shared crawl has no folder, since its bodies stay in the database."""
    rating = Rating(store, body_of)
    relevance = rating.relevance()
    rating.save(relevance)
    moving = [i for i, p in rating.pages.items() if rating.belongs(i, relevance[i]) != p.is_listed]
    for node in store.urls.by_ids(moving):
        if node.state != State.ACTIVE:  # or else it is judged when its revisit ends
            move_page(store, folder, body_of, node.id)


def move_page(store: Store, folder: Folder | None, body_of: BodyReader, id_: int) -> None:
    """This saves a rejected page, or takes a saved one back. Its body is always somewhere."""
    page = store.pages.latest(id_)
    body = body_of(page) if page else None
    if page is None or body is None:
        with store.edit():
            turns.fetch_again(store, *store.urls.by_ids([id_]))
    elif page.is_listed:
        with store.edit():
            turns.withdraw_page(store, page, body)
        if folder:
            folder.remove_pages([page.file])
    else:
        if folder:
            folder.write_page(page.file, body)
        page.is_listed = True
        with store.edit():
            turns.list_page(store, page)
