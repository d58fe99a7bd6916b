import logging
from argparse import Namespace

from scrapy.commands import crawl
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError as ScrapyUsageError

from crawler_project.commands.base import report
from crawler_project.errors import INTERRUPTED_STATUS, DowserError, UsageError
from crawler_project.job.arguments import suggestion
from crawler_project.job.options import checked_settings

logger = logging.getLogger(__name__)

_HELP = """Crawl a site or a topic. Run the same command again to go on where it stopped.
Spiders: bfs, dfs, ranked (-a by=importance|backlinks|pagerank|opic|big-sites) and
focused (-a topic=WORDS with -a model=words|embeddings, or -a pattern=REGEX).
All take -a seed, seeds_file, out, max_pages, max_depth, scope, allow, deny, images, sitemaps,
refresh, render, store and name, which docs/crawling.md explains."""


class Command(crawl.Command):
    """Scrapy's own, with honest exit statuses and errors without a traceback."""

    def syntax(self) -> str:
        return "SPIDER -a seed=URL [-a NAME=VALUE ...] [-s SETTING=VALUE ...]"

    def short_desc(self) -> str:
        return "Crawl a site or a topic, or go on with a crawl"

    def long_desc(self) -> str:
        return _HELP

    def process_options(self, args: list[str], opts: Namespace) -> None:
        opts.loglevel = opts.loglevel and opts.loglevel.upper()
        super().process_options(args, opts)
        assert self.settings is not None
        try:
            checked_settings(self.settings)
        except DowserError as error:
            raise SystemExit(report(error)) from None

    def run(self, args: list[str], opts: Namespace) -> None:
        if len(args) != 1:
            raise ScrapyUsageError("name one spider, and give its arguments as -a NAME=VALUE")
        try:
            self._crawl(args[0], opts.spargs)
        except DowserError as error:
            if self.settings and self.settings["LOG_FILE"]:
                logger.error("%s", error)
            self.exitcode = report(error)
        except KeyboardInterrupt:  # before Scrapy has begun to listen for it
            self.exitcode = INTERRUPTED_STATUS

    def _crawl(self, name: str, arguments: dict[str, str]) -> None:
        from crawler_project.extensions import COMMAND_REPORTS
        from crawler_project.run.conclusion import Conclusion
        from crawler_project.run.parts import part
        from crawler_project.run.supervisor import Supervisor
        from crawler_project.spiders.base import DowserSpider

        process = self.crawler_process
        if not isinstance(process, AsyncCrawlerProcess):
            raise UsageError("Dowser needs Scrapy's default asyncio reactor.")
        if name not in (spiders := process.spider_loader.list()):
            raise UsageError(
                f"There is no spider named {name!r}.{suggestion(name, spiders)} "
                f"The spiders are: {', '.join(sorted(spiders))}."
            )
        crawler = self._create_crawler(name)
        crawler.settings.set(COMMAND_REPORTS, True)
        task = process.crawl(crawler, **arguments)
        process.start()
        if task.done() and not task.cancelled() and (failure := task.exception()):
            raise failure
        if isinstance(crawler.spider, DowserSpider):
            conclusion = part(crawler, Supervisor).conclusion or Conclusion()
            if conclusion.error:
                raise conclusion.error
            self.exitcode = conclusion.exit_status
