from argparse import ArgumentParser, Namespace
from contextlib import closing

from crawler_project.command import CrawlCommand
from crawler_project.core.errors import UsageError
from crawler_project.crawling.job import is_store_url
from crawler_project.reporting.summary import summary
from crawler_project.reporting.terminal import say
from crawler_project.storage.folder import Folder
from crawler_project.storage.status import read_status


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
        from crawler_project.storage.mirror import copy_crawl
        from crawler_project.storage.postgres import PostgresDatabase

        folder = Folder(options.out)
        with closing(PostgresDatabase(options.store, options.name)) as db:
            copy_crawl(db, folder)
        with closing(folder.read()) as store:
            say(summary(read_status(store), folder.path))
