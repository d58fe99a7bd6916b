"""Crawling, reading and searching from Python."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawler_project.config.keywords import command_for
from crawler_project.errors import DowserError as DowserError
from crawler_project.model import Headers
from crawler_project.page.article import Article, readable
from crawler_project.page.document import Document
from crawler_project.page.sections import Section
from crawler_project.reports.changes import Change, read_changes
from crawler_project.reports.history import PageVersion, read_history
from crawler_project.reports.urls import Selection, Url, read_urls
from crawler_project.store.folder import Folder
from crawler_project.terminal.caller import is_watched, run_command

if TYPE_CHECKING:
    from crawler_project.search.engine import Engine, Hit


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    path: Path = field(repr=False)
    metadata: dict[str, Any] = field(repr=False)  # its line in pages.jsonl
    headers: Headers = field(repr=False)
    _read_body: Callable[[], bytes] = field(repr=False, compare=False)

    @property
    def body(self) -> bytes:
        """This raises `DowserError` if its file is lost or damaged."""
        return self._read_body()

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
        self.path, self._folder = folder.path, folder
        self._engine: Engine | None = None

    def __repr__(self) -> str:
        return f"Crawl({str(self.path)!r})"

    def pages(self) -> Iterator[Page]:
        with closing(self._folder.read()) as store:
            for page in store.pages.saved():
                yield Page(
                    page.url,
                    page.reading.title,
                    self._folder.page_path(page.file),
                    page.metadata(),
                    page.fetch.headers,
                    partial(self._folder.body_of, page),
                )

    def urls(self, state: str | None = None, reason: str | None = None) -> Iterator[Url]:
        """Each has `url`, `state`, `reason`, `depth`, `target` and `linked_from`."""
        with closing(self._folder.read()) as store:
            yield from read_urls(store, Selection(state, reason))

    def changes(self, *, diff: bool = False) -> Iterator[Change]:
        """What the latest refresh found. Each has `url`, `title`, `change` and `diff`."""
        with closing(self._folder.read()) as store:
            yield from read_changes(self._folder, store, diff=diff)

    def history(self, url: str, *, diff: bool = False) -> list[PageVersion]:
        """Oldest first, each version has `fetched_at`, `sha256`, `title`, `text` and `diff`."""
        with closing(self._folder.read()) as store:
            return list(read_history(self._folder, store, url, diff=diff))

    def search(self, query: str, limit: int = 10) -> "list[Hit]":
        """Each hit has `url`, `title`, `snippet`, `score`, `link`, `section` and `crawl`."""
        from crawler_project.search.engine import Engine

        self._engine = self._engine or Engine(self._folder.path)
        self._engine.refresh()
        return self._engine.search(query, limit).hits


def open_crawl(path: str | PathLike[str]) -> Crawl:
    """Raises `DowserError` if `path` is not a crawl's folder."""
    folder = Folder(Path(path))
    folder.read().close()
    return Crawl(folder)


def crawl(*seeds: str, settings: Mapping[str, Any] | None = None, **arguments: Any) -> Crawl:
    """Runs `dowser crawl`, whose flags are its keywords. `spider` names one of your own."""
    if seeds:
        arguments["seed"] = [*seeds, *filter(None, [arguments.get("seed")])]
    if not isinstance(settings, Mapping | None):
        raise DowserError(f"settings must be a dict, and not {type(settings).__name__}.")
    progress = {"PROGRESS_INTERVAL": 0.5} if is_watched() else {}
    return open_crawl(run_command(command_for(arguments, {**progress, **(settings or {})})))
