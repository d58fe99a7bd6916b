"""A crawl's folder: its lock, its page files and pages.jsonl."""

import errno
import hashlib
import os
import re
from contextlib import suppress
from functools import cached_property
from io import FileIO
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from filelock import FileLock, Timeout

from crawler_project.details import Detail, DetailedError
from crawler_project.errors import DowserError, FolderInUseError, UsageError, disk_errors
from crawler_project.model import BodyReader, StoredPage
from crawler_project.page.plain_text import json_line
from crawler_project.store.files import replace, replacing, without_length_limit
from crawler_project.store.finding import DATABASE, crawls_in, is_a_crawl, why_it_is_no_crawl
from crawler_project.store.snapshots import open_for_reading
from crawler_project.store.sqlite import SqliteDatabase
from crawler_project.store.store import Store
from crawler_project.store.turns import fetch_again
from crawler_project.urls.filenames import PAGE_NAME, short_hash

CHECKED_AFTER_CRASH = 5000  # the newest files, which a power cut may have left empty
FOLDERS_REMEMBERED = 10_000
INDEX_MARK = ".dowser"  # a file in the index, which is there before any other
_MANIFEST_START = re.compile(rb'{"version": \d+, "crawl": ')
_FORMER = ".was-" + "[0-9a-f]" * 14


class DamagedFileError(DetailedError, DowserError, OSError):
    """A saved page's file is missing, or is not what was fetched."""


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.database = path / DATABASE
        self.listing = path / "pages.jsonl"
        self._partial = f"{path}/.partial"
        self._lock = FileLock(path / ".lock", thread_local=False)
        self._appending: FileIO | None = None
        self._page_folders: LRUCache[str, Path] = LRUCache(FOLDERS_REMEMBERED)  # links resolved

    @cached_property
    def index(self) -> Path:
        """It is in the user's cache if the folder is read-only."""
        index = self.path / "index"
        if not _is_free_for_an_index(index):
            index = self.path / ".dowser-index"
        parts = self.path, index, self.path / ".index-lock"
        if all(os.access(part, os.W_OK) for part in parts if part.exists()):
            return index
        from platformdirs import user_cache_path

        return user_cache_path("dowser") / short_hash(str(self.path.resolve())) / "index"

    def read(self) -> Store:
        if not is_a_crawl(self.path):
            raise UsageError(why_it_is_no_crawl(self.path))
        return Store(open_for_reading(self.database))

    def open(self, wait: float = 0.5) -> Store:
        """Opens it for writing, which one process may do at a time."""
        if self.path.exists() and not self.path.is_dir():
            raise UsageError(f"out={self.path} is a file, not a folder.")
        if crawls_in(self.path):
            raise UsageError(
                f"{self.path} is a folder of crawls, which a crawl in it would hide from search. "
                f"Give a folder inside it, such as {self.path / 'new'}"
            )
        if self.listing.exists() and not self.database.exists():
            raise UsageError(f"{self.path} has a pages.jsonl but no crawl.db. Choose another out.")
        with disk_errors(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire(timeout=wait)
            except Timeout:
                raise FolderInUseError(
                    f"Another process is already running in {self.path}, and has it locked. "
                    "Wait for it, or give another out."
                ) from None
        return Store(SqliteDatabase(self.database, writable=True))

    def close(self) -> None:
        self._stop_appending()
        self._lock.release()

    def in_use(self) -> bool:
        """It waits a moment, since the holder may be another reader that asks the same."""
        try:
            with FileLock(self._lock.lock_file, timeout=0.1, poll_interval=0.01):
                return False
        except OSError as error:
            return isinstance(error, Timeout)

    def write_page(self, file: str, body: bytes) -> None:
        with disk_errors(f"{self.path}/{file}"):
            folder, name = self._place_of(file)
            if not folder.is_dir():
                folder.mkdir(parents=True)
            # This replaces a link of that name, and does not follow it.
            with replacing(os.path.join(folder, name), self._partial) as stream:
                stream.write(body)

    def remove_pages(self, files: list[str]) -> None:
        for file in files:
            with disk_errors(self.path), suppress(FileNotFoundError):
                self.page_path(file).unlink()

    def keep_until_replaced(self, page: StoredPage) -> None:
        """A revisit's file is in place before its row commits. A kill then must lose nothing."""
        with disk_errors(self.path), suppress(FileNotFoundError):
            replace(self.page_path(page.file), self._former(page))

    def let_go_of(self, page: StoredPage) -> None:
        self._former(page).unlink(missing_ok=True)

    def _former(self, page: StoredPage) -> Path:
        return self.path / f".was-{short_hash(page.file + page.fetch.sha256)}"

    def body_of(self, page: StoredPage) -> bytes:
        """This reads the file of a saved page."""
        former = self._former(page)
        if not former.is_symlink():
            with suppress(OSError):
                return former.read_bytes()
        try:
            body = self.page_path(page.file).read_bytes()
        except OSError as error:
            detail = Detail.FILE_LOST.of(file=page.file, error=error.strerror)
            raise DamagedFileError(detail) from None
        if hashlib.sha256(body).hexdigest() != page.fetch.sha256:
            raise DamagedFileError(Detail.FILE_DAMAGED.of(file=page.file))
        return body

    def whole_body(self, page: StoredPage) -> bytes | None:
        with suppress(DamagedFileError):
            return self.body_of(page)
        return None

    def kept_bodies(self, store: Store) -> BodyReader:
        """The reader gives the body of a saved page, or of a rejected one."""

        def body_of(page: StoredPage) -> bytes | None:
            if page.is_listed:
                return self.whole_body(page)
            return store.versions.body(page.id, page.fetch.sha256)

        return body_of

    def body_of_version(self, store: Store, url_id: int, sha256: str) -> bytes | None:
        """It is in the database, or else it is that of the page's file."""
        body = store.versions.body(url_id, sha256)
        if body is not None:
            return body
        page = store.pages.latest(url_id)
        return self.whole_body(page) if page and page.fetch.sha256 == sha256 else None

    def page_path(self, file: str) -> Path:
        path = Path(*self._place_of(file))
        if path.is_symlink() and not path.resolve().is_relative_to(self._pages):
            raise _not_a_page(file)
        return path

    def _place_of(self, file: str) -> tuple[Path, str]:
        """A stored name may be a stranger's, and must lead to nothing but a page's file."""
        given, _, name = file.rpartition("/")
        folder = self._page_folders.get(given)
        if folder is None:
            folder = without_length_limit((self.path / given).resolve())
            if not folder.is_relative_to(self._pages):
                raise _not_a_page(file)
            self._page_folders[given] = folder
        if not PAGE_NAME.fullmatch(name):
            raise _not_a_page(file)
        return folder, name

    @cached_property
    def _pages(self) -> Path:
        return without_length_limit((self.path / "pages").resolve())

    def append_line(self, metadata: dict[str, Any]) -> None:
        with disk_errors(self.listing):
            file = self._appending = self._appending or self.listing.open("ab", buffering=0)
            line = json_line(metadata)
            written = file.write(line)
            if written < len(line):
                file.truncate(file.tell() - written)
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    def _stop_appending(self) -> None:
        if self._appending:
            self._appending.close()
            self._appending = None

    def begin_listing(self, store: Store) -> None:
        """Makes pages.jsonl agree with the database, unless the last run left it so."""
        size = self.listing.stat().st_size if self.listing.exists() else -1
        if store.notes.listing != size or self.listing.is_symlink():
            for page in store.pages.saved() if any(self.path.glob(_FORMER)) else ():
                with suppress(FileNotFoundError):  # its replacement never committed
                    self._former(page).replace(self.page_path(page.file))
            for former in self.path.glob(_FORMER):
                former.unlink()
            self._requeue_lost_files(store)
            self.rewrite_listing(store)
        store.note(listing="open")

    def end_listing(self, store: Store) -> None:
        if store.notes.listing != "open":
            self.rewrite_listing(store)
        store.note(listing=self.listing.stat().st_size)

    def rewrite_listing(self, store: Store) -> None:
        self._stop_appending()
        with disk_errors(self.listing), replacing(self.listing, self._partial) as stream:
            stream.writelines(json_line(page.metadata()) for page in store.pages.saved())

    def _requeue_lost_files(self, store: Store) -> None:
        newest = store.pages.newest(CHECKED_AFTER_CRASH)
        lost = [
            id_
            for id_, file, size in newest
            if _size(without_length_limit(self.path / file)) != size
        ]
        with store.edit():
            for node in store.urls.by_ids(lost):
                fetch_again(store, node)


def _is_free_for_an_index(path: Path) -> bool:
    """The user may have a file or a folder of that name."""
    if not path.is_dir():
        return not os.path.lexists(path)
    with suppress(OSError):
        if (path / INDEX_MARK).exists() or not any(path.iterdir()):
            return True
        with (path / "manifest.json").open("rb") as manifest:
            return bool(_MANIFEST_START.match(manifest.read(40)))
    return False


def _not_a_page(file: str) -> OSError:
    return FileNotFoundError(errno.ENOENT, "not one of the crawl's pages", file)


def _size(path: Path) -> int | None:
    try:
        return path.stat().st_size
    except OSError:
        return None
