"""What the commands that read a crawl have in common."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from crawler_project.config.values import suggestion
from crawler_project.embeddings import MODELS
from crawler_project.errors import INTERRUPTED_STATUS, DowserError, UsageError
from crawler_project.store.finding import crawls_in, is_a_crawl
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store
from crawler_project.terminal.caller import tell_caller
from crawler_project.terminal.pipes import ending_at_a_closed_pipe
from crawler_project.terminal.printing import say
from crawler_project.urls.address import is_store_url
from crawler_project.urls.passwords import hide_passwords

if TYPE_CHECKING:
    from crawler_project.search.engine import Engine


def report(error: DowserError, worded: Callable[[str], str] = str) -> int:
    message = worded(hide_passwords(str(error)))
    if not tell_caller(error=message):  # which raises it
        say(f"Error: {message}", sys.stderr)
    return error.exit_status


def name_program(parser: ArgumentParser) -> None:
    """Scrapy would write its own name, whichever was typed."""
    parser.prog = parser.prog.removesuffix(".exe")
    error = parser.error  # it quotes what was typed
    parser.error = lambda message: error(hide_passwords(message))  # type: ignore[method-assign]
    if parser.prog == "dowser" and parser.usage:
        parser.usage = parser.usage.replace("scrapy", "dowser", 1)


def flags_of(parser: ArgumentParser) -> list[str]:
    return re.findall(r"(?:^  |, )(--?[\w-]+)", parser.format_help(), re.MULTILINE)


def open_store(place: str, name: str | None) -> Store:
    """For reading: a folder, or a crawl in a database."""
    if not is_store_url(place):
        return Folder(folder_path(place)).read()
    from crawler_project.store.postgres.reader import SharedReader

    return SharedReader(place, name)


def folder_path(text: str) -> Path:
    if "://" in text:  # a URL by mistake, which an error is about to quote
        text = hide_passwords(text)
    return Path(os.path.expanduser(text))


def _refuse_swapped(options: Namespace) -> None:
    def holds_crawls(text: object) -> bool:
        path = folder_path(str(text))
        return is_a_crawl(path) or bool(crawls_in(path))

    given = vars(options)
    first = given.get("out")
    if first is None or is_store_url(str(first)) or holds_crawls(first):
        return
    for word in *given.get("query", ()), *given.get("urls", ()), given.get("url"):
        if word and holds_crawls(word):
            raise UsageError(f"The arguments are swapped: the crawl's folder, {word}, comes first.")


class CrawlCommand:
    """Has none of Scrapy's global options, and prints an error without a traceback."""

    requires_project = requires_crawler_process = False
    default_settings: ClassVar[dict[str, Any]] = {}
    settings: Any = None
    exitcode = 0
    usage = summary = ""

    def __init_subclass__(cls) -> None:
        # `dowser` runs these without importing Scrapy, which takes longer than most of them.
        scrapys = sys.modules.get("scrapy.commands")
        if scrapys and cls.usage:
            scrapys.ScrapyCommand.register(cls)

    def syntax(self) -> str:
        return self.usage

    def short_desc(self) -> str:
        return self.summary

    long_desc = short_desc

    def add_options(self, parser: ArgumentParser) -> None:
        parser.set_defaults(profile=None)
        name_program(parser)
        self.add_arguments(parser)
        self._parser = parser

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", metavar="OUT", type=folder_path, help="the crawl's folder")

    def process_options(self, args: list[str], opts: Namespace) -> None:
        if args:
            nearest = suggestion(args[0].partition("=")[0], flags_of(self._parser))
            problem = f"unrecognized arguments: {hide_passwords(' '.join(args))}.{nearest}"
            raise SystemExit(report(UsageError(problem)))

    def settings_with(self, pairs: list[str]) -> Any:
        """The project's settings, with those given as NAME=VALUE."""
        from scrapy.utils.conf import init_env
        from scrapy.utils.project import get_project_settings

        from crawler_project.config.settings import misspelt

        init_env()
        for remark in misspelt(pair.partition("=")[0] for pair in pairs):
            say(remark, sys.stderr)
        settings = self.settings or get_project_settings()
        for name, equals, value in (text.partition("=") for text in pairs):
            if not equals:
                raise UsageError(f"-s {name} has no value. Write -s SETTING=VALUE.")
            settings.set(name, value, "cmdline")
        return settings

    def execute(self, options: Namespace) -> None:
        raise NotImplementedError

    def run(self, args: list[str], opts: Namespace) -> None:
        try:
            with ending_at_a_closed_pipe():
                _refuse_swapped(opts)
                self.execute(opts)
        except DowserError as error:
            self.exitcode = report(error)
        except KeyboardInterrupt:
            self.exitcode = INTERRUPTED_STATUS


class SearchCommand(CrawlCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "out", metavar="OUT", type=folder_path, help="a crawl's folder, or a folder of crawls"
        )
        parser.add_argument(
            "--model",
            choices=MODELS,
            default="words",
            help="words (the default), or meaning too: embeddings for English, "
            "multilingual for Chinese and across languages",
        )
        parser.add_argument(
            "-s",
            "--set",
            action="append",
            default=[],
            metavar="NAME=VALUE",
            help="a setting, such as EMBEDDINGS_MODEL=FOLDER",
        )

    def open_engine(self, options: Namespace, *, waits: bool = True) -> "Engine":
        from crawler_project.terminal.indexing import open_engine

        settings = (
            self.settings_with(options.set) if options.set or options.model != "words" else {}
        )
        return open_engine(options.out, options.model, settings, waits=waits)
