"""Crawling, reading and searching from Python."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from datetime import date
from functools import cache, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from crawler_project.config.arguments import parse_arguments
from crawler_project.config.keywords import command_for
from crawler_project.config.times import parse_moment
from crawler_project.errors import DowserError as DowserError
from crawler_project.page.document import Document
from crawler_project.page.selectors import Selectors
from crawler_project.reports.changes import Change, Changes
from crawler_project.reports.history import PageVersion, read_history
from crawler_project.reports.pages import Page as Page
from crawler_project.reports.urls import Selection, Url, read_urls
from crawler_project.store.documents import find_copies
from crawler_project.store.finding import crawls_in
from crawler_project.store.folder import Folder
from crawler_project.terminal.caller import is_watched, run_command

if TYPE_CHECKING:
    from crawler_project.search.engine import Engine, Hit


class Crawl:
    """A crawl's folder. It holds nothing open, and may be read while the crawl runs."""

    def __init__(self, folder: Folder) -> None:
        self.path, self._folder = folder.path, folder
        self._engine: Engine | None = None

    def __repr__(self) -> str:
        return f"Crawl({str(self.path)!r})"

    def pages(self) -> Iterator[Page]:
        copies = cache(self._copies)
        with closing(self._folder.read()) as store:
            selectors = store.selectors
            for page in store.pages.saved():
                yield Page(
                    page.url,
                    page.reading.title,
                    self._folder.page_path(page.file),
                    page.metadata(),
                    page.reading.fields,
                    page.fetch.headers,
                    selectors,
                    partial(Document.of, page),
                    partial(self._folder.body_of, page),
                    partial(lambda id_: copies().get(id_), page.id),
                )

    def _copies(self) -> dict[int, str]:
        with closing(self._folder.read()) as store:
            return find_copies(store, self._folder.whole_body, store.selectors)

    def urls(self, state: str | None = None, reason: str | None = None) -> Iterator[Url]:
        """Each has `url`, `state`, `reason`, `depth`, `target` and `linked_from`."""
        with closing(self._folder.read()) as store:
            yield from read_urls(store, Selection(state, reason))

    def changes(
        self,
        *,
        diff: bool = False,
        all: bool = False,
        since: str | date | None = None,
        select: str | list[str] | None = None,
        ignore: str | list[str] | None = None,
    ) -> Iterator[Change]:
        """This gives what `dowser changes` lists."""
        given = Selectors.given(parse_arguments({"select": select, "ignore": ignore}))
        moment = None if since is None else parse_moment(str(since))
        with closing(self._folder.read()) as store:
            yield from Changes(self._folder, store, given, all, moment).read(diff=diff)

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
    """A folder of crawls can only be searched. Any other path raises `DowserError`."""
    folder = Folder(Path(path).expanduser())
    if not crawls_in(folder.path):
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
