import logging
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, ClassVar

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.spiderloader import get_spider_loader

from crawler_project.commands.base import flags_of, name_program, report
from crawler_project.commands.spider_file import load_spider_file, spider_in_file
from crawler_project.config import flags
from crawler_project.config.seeds import refuse_local_files
from crawler_project.config.settings import checked_settings, misspelt
from crawler_project.errors import INTERRUPTED_STATUS, DowserError, UsageError
from crawler_project.terminal.caller import tell_caller
from crawler_project.terminal.hints import USES_FLAGS, as_flags
from crawler_project.terminal.pipes import outlive_closed_pipes
from crawler_project.terminal.printing import say

if TYPE_CHECKING:
    from crawler_project.run.conclusion import Conclusion

logger = logging.getLogger(__name__)


class Command(crawl.Command):
    """Scrapy's own, with flags, honest exit statuses and errors without a traceback."""

    usage = "[FILE.py] URL... [--topic WORDS | --pattern REGEX | --order NAME] [options]"
    summary = "Crawl a site or a topic"
    details = (
        "Each URL is a seed. A spider may come first: bfs, dfs, ranked, focused or a file of "
        "your own. The same command again goes on where it stopped. Each --some-name is also "
        "-a some_name=VALUE."
    )
    unlisted: ClassVar[tuple[str, ...]] = ("check", "accept")
    conclusion: "Conclusion | None" = None

    def syntax(self) -> str:
        return self.usage

    def short_desc(self) -> str:
        return self.summary

    def long_desc(self) -> str:
        return f"{self.summary}. {self.details}"

    def add_options(self, parser: ArgumentParser) -> None:
        flags.add_flags(parser, without=self.unlisted)  # first, so that the help begins with them
        super().add_options(parser)
        name_program(parser)
        self._parser = parser

    def process_options(self, args: list[str], opts: Namespace) -> None:
        opts.loglevel = opts.loglevel and opts.loglevel.upper()
        assert self.settings is not None
        outlive_closed_pipes()
        try:
            flags.move_flags(opts)
            super().process_options(args, opts)
            for remark in misspelt(pair.partition("=")[0] for pair in opts.set):
                say(remark, sys.stderr)
            self.settings.set(USES_FLAGS, opts.uses_flags)
            refuse_local_files(opts.spargs.get(name, "") for name in ("seed", "examples"))
            self._spider = self.choose(args, opts)
            checked_settings(self.settings)
        except DowserError as error:
            raise SystemExit(report(error)) from None

    def choose(self, words: list[str], options: Namespace) -> str:
        """The spider's name. It completes `options.spargs`."""
        assert self.settings is not None
        if spider := spider_in_file(self.settings, words):
            words.insert(0, spider)
        elif self.settings["SPIDER_FILE"]:
            load_spider_file(self.settings)
        spiders = self._read_own_flags(words[0] if words else "", words, options)
        return flags.choose_spider(words, options.order, options.spargs, spiders)

    def _read_own_flags(self, spider: str, words: list[str], options: Namespace) -> list[str]:
        """Returns the names of all spiders."""
        assert self.settings is not None
        loader = get_spider_loader(self.settings)
        own = getattr(loader.load(spider), "arguments", ()) if spider in loader.list() else ()
        options.spargs |= flags.take_unknown_flags(words, own, partial(flags_of, self._parser))
        return loader.list()

    def run(self, args: list[str], opts: Namespace) -> None:
        try:
            self._crawl(self._spider, opts.spargs)
        except DowserError as error:
            if self.settings and self.settings["LOG_FILE"]:
                logger.error("%s", error)
            uses_flags = self.settings and self.settings.getbool(USES_FLAGS)
            self.exitcode = report(error, as_flags if uses_flags else str)
        except KeyboardInterrupt:  # before Scrapy has begun to listen for it
            self.exitcode = INTERRUPTED_STATUS

    def _crawl(self, name: str, arguments: dict[str, str]) -> None:
        from crawler_project.extensions import COMMAND_REPORTS

        assert self.crawler_process is not None
        crawler = self.crawler = self.crawler_process.create_crawler(name)
        crawler.settings.set(COMMAND_REPORTS, True)
        self.conclusion = run_to_its_end(self.crawler_process, crawler, arguments)
        if self.conclusion:
            if self.conclusion.error:
                raise self.conclusion.error
            self.exitcode = self.conclusion.exit_status


def run_to_its_end(process: object, crawler: Crawler, given: dict[str, str]) -> "Conclusion | None":
    """Raises what kept it from starting. A spider that is not Dowser's has no conclusion."""
    from crawler_project.config.config import Config
    from crawler_project.run.conclusion import Conclusion
    from crawler_project.run.parts import part
    from crawler_project.run.supervisor import Supervisor
    from crawler_project.spiders.base import DowserSpider

    if not isinstance(process, AsyncCrawlerProcess):
        raise UsageError("Dowser needs Scrapy's default asyncio reactor.")
    task = process.crawl(crawler, **given)
    process.start()
    if task.done() and not task.cancelled() and (failure := task.exception()):
        raise failure
    if not isinstance(crawler.spider, DowserSpider):
        return None
    tell_caller(out=str(part(crawler, Config).out.absolute()))
    return part(crawler, Supervisor).conclusion or Conclusion()
