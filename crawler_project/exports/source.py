"""What every export reads from, and how it writes a file."""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from crawler_project.errors import UsageError
from crawler_project.model import StoredPage
from crawler_project.page import media
from crawler_project.page.article import Article, read_article
from crawler_project.page.document import Document
from crawler_project.page.files.readers import MAX_TEXT, UnreadableError
from crawler_project.page.selectors import NO_SELECTORS, Selectors
from crawler_project.store.files import replacing, without_length_limit
from crawler_project.store.folder import DamagedFileError, Folder
from crawler_project.store.referrals import Asset
from crawler_project.store.store import Store
from crawler_project.urls.filenames import short_hash

Progress = Callable[[Iterable[StoredPage], int], Iterable[StoredPage]]
_DESCRIPTOR = re.compile(r"/(?:dev|proc/self)/fd/(\d+)")


@dataclass
class Source:
    folder: Folder
    store: Store
    _progress: Progress
    _given: Selectors = NO_SELECTORS  # for this export alone
    wants_text: bool = False
    wants_links: bool = True
    skipped: dict[str, str] = field(default_factory=dict)  # why, by URL
    remarks: list[str] = field(default_factory=list)

    @cached_property
    def selectors(self) -> Selectors:
        return self.store.selectors.with_those_of_a_call(self._given)

    def pages(self) -> Iterable[StoredPage]:
        return self._progress(self.store.pages.saved(), self.store.pages.count())

    def bodies(self) -> Iterator[tuple[StoredPage, bytes]]:
        for page in self.pages():
            try:
                body = self.folder.body_of(page)
            except DamagedFileError as error:
                self.skipped[page.url] = str(error)
            else:
                yield page, body

    def assets(self) -> Iterator[tuple[Asset, bytes]]:
        for asset in self.store.referrals.assets():
            yield asset, self.store.versions.body(asset.id, asset.fetch.sha256) or b""

    def document(self, page: StoredPage) -> Document | None:
        try:
            return Document.of(page, self.folder.body_of(page))
        except DamagedFileError as error:
            self.skipped[page.url] = str(error)
            return None

    def metadata(self, page: StoredPage) -> dict[str, Any]:
        """This is its line in pages.jsonl, with the fields of this export."""
        document = self.document(page) if self._given.fields else None
        values = self._given.values_in(document) if document else dict.fromkeys(self._given.fields)
        return page.metadata() | values

    def article(self, page: StoredPage, *, markdown: bool) -> Article | None:
        document = self.document(page) if media.has_text(page.reading.content_type) else None
        if document is None:
            return None
        try:
            article = read_article(
                document, self.selectors, markdown=markdown, links=self.wants_links
            )
        except UnreadableError as error:
            self.skipped[page.url] = str(error)
            return None
        if article and article.is_cut:
            self.remarks.append(
                f"{page.url} is longer than the {MAX_TEXT:,} characters that are read of a page."
            )
        return article

    def check_target(self, path: Path) -> None:
        own = (
            self.folder.database,
            self.folder.listing,
            self.folder.index,
            self.folder.path / "pages",
        )
        if any(path.resolve().is_relative_to(part.resolve()) for part in own):
            raise UsageError(f"--to {path} is part of the crawl itself. Choose another place.")


@contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """An export that fails leaves any earlier one as it was. A link to it stays a link."""
    if path.is_dir():
        raise UsageError(f"--to {path} is a folder, and this format is one file.")
    if stream := _open_stream(path):
        with stream:
            yield stream
        return
    target = without_length_limit(path.resolve())
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{short_hash(target.name)}.partial")
    with replacing(target, scratch) as file:
        if target.exists():
            shutil.copymode(target, scratch)
        yield file


def _open_stream(path: Path) -> IO[bytes] | None:
    """/dev/stdout and its like lead to what the shell has opened, which may be a plain file."""
    name = os.path.abspath(path)
    if path.is_symlink() and not _DESCRIPTOR.fullmatch(name):
        return _open_stream(path.parent / path.readlink()) if path.exists() else None
    if descriptor := _DESCRIPTOR.fullmatch(name):
        return open(os.dup(int(descriptor[1])), "wb")
    if path.exists() and not path.is_file():
        return path.open("wb")
    return None
