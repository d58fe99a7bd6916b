from argparse import Namespace

from scrapy import Spider
from scrapy.commands import runspider
from scrapy.crawler import Crawler

from crawler_project.commands.base import report
from crawler_project.commands.crawl import run_to_its_end
from crawler_project.config.seeds import refuse_local_files
from crawler_project.errors import DowserError
from crawler_project.terminal.pipes import outlive_closed_pipes


class Command(runspider.Command):
    """Scrapy's own. A spider of Dowser's kind gets honest exit statuses, and no traceback."""

    def process_options(self, args: list[str], opts: Namespace) -> None:
        outlive_closed_pipes()
        super().process_options(args, opts)

    def run(self, args: list[str], opts: Namespace) -> None:
        self._given = opts.spargs
        super().run(args, opts)

    def _create_crawler(self, spidercls: type[Spider] | str) -> Crawler:
        """Scrapy calls this once it has found the file's spider."""
        from crawler_project.spiders.base import DowserSpider

        crawler = super()._create_crawler(spidercls)
        if not issubclass(crawler.spidercls, DowserSpider):
            return crawler
        try:
            refuse_local_files(self._given.get(name, "") for name in ("seed", "examples"))
            conclusion = run_to_its_end(self.crawler_process, crawler, self._given)
        except DowserError as error:
            raise SystemExit(report(error)) from None
        raise SystemExit(conclusion and conclusion.exit_status)
