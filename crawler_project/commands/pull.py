from argparse import ArgumentParser, Namespace
from contextlib import closing

from crawler_project.commands.base import CrawlCommand
from crawler_project.errors import UsageError
from crawler_project.reports.status import read_status
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import say
from crawler_project.terminal.summary import summary
from crawler_project.urls.address import is_store_url


class Command(CrawlCommand):
    usage = "STORE OUT [--name NAME]"
    summary = "Copy a crawl from PostgreSQL into a folder"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("store", metavar="STORE", help="the postgresql:// URL")
        super().add_arguments(parser)
        parser.add_argument("--name", help="which crawl, if the database holds several")

    def execute(self, options: Namespace) -> None:
        if not is_store_url(options.store):
            raise UsageError("STORE must be a URL such as postgresql://user@host/database.")
        from crawler_project.store.postgres.mirror import copy_crawl

        folder = Folder(options.out)
        running = copy_crawl(options.store, options.name, folder)
        with closing(folder.read()) as store:
            say(summary(read_status(store, running=running), folder.path))
