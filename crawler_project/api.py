"""Reading and searching a crawl from Python."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawler_project.content.document import Document
from crawler_project.errors import DowserError as DowserError
from crawler_project.model import Headers, Record
from crawler_project.reports.changes import Change, read_changes
from crawler_project.store.folder import Folder

from .text.article import Article, readable
from .text.sections import Section

if TYPE_CHECKING:
    from crawler_project.search.engine import Engine, Hit


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    path: Path = field(repr=False)
    metadata: dict[str, Any] = field(repr=False)  # its line in pages.jsonl
    headers: Headers = field(repr=False)
    _stored: tuple[Folder, Record] | None = field(default=None, repr=False, compare=False)

    @property
    def body(self) -> bytes:
        """Raises `DowserError` if its file is lost or damaged."""
        return self._stored[0].body_of(self._stored[1]) if self._stored else self.path.read_bytes()

    @property
    def text(self) -> str:
        """The main text, without navigation. Empty for an image, or a file that cannot be read."""
        return self._read(markdown=False).text

    @property
    def markdown(self) -> str:
        return self._article.markdown

    @property
    def sections(self) -> list[Section]:
        """Each has `headings`, `heading`, `anchor`, `text` and `markdown`."""
        return self._article.sections

    @cached_property
    def _article(self) -> Article:
        return self._read(markdown=True)

    def _read(self, *, markdown: bool) -> Article:
        document = Document(self.url, self.headers, self.body)
        return readable(document, markdown=markdown) or Article(self.url)


class Crawl:
    """A crawl's folder. It holds nothing open, and may be read while the crawl runs."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._engine: Engine | None = None

    def pages(self) -> Iterator[Page]:
        with closing(self._folder.read()) as store:
            for page in store.pages.saved():
                record = page.record
                path = self._folder.page_path(record.file)
                yield Page(
                    page.url,
                    record.title,
                    path,
                    page.metadata(),
                    record.headers,
                    (self._folder, record),
                )

    def changes(self, *, diff: bool = False) -> Iterator[Change]:
        """What the latest refresh found. Each has `url`, `title`, `change` and `diff`."""
        with closing(self._folder.read()) as store:
            yield from read_changes(self._folder, store, diff=diff)

    def search(self, query: str, limit: int = 10) -> "list[Hit]":
        """Each hit has `url`, `title`, `snippet` and `score`."""
        from crawler_project.search.engine import Engine

        self._engine = self._engine or Engine(self._folder)
        self._engine.refresh()
        return self._engine.search(query, limit).hits


def open_crawl(path: str | PathLike[str]) -> Crawl:
    """Raises `DowserError` if `path` is not a crawl's folder."""
    folder = Folder(Path(path))
    folder.read().close()
    return Crawl(folder)
