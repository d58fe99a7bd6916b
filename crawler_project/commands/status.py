import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing

from crawler_project.commands.base import CrawlCommand, folder_path, open_store
from crawler_project.page.plain_text import json_line
from crawler_project.reports.status import read_status
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import say
from crawler_project.terminal.summary import summary, title
from crawler_project.urls.address import is_store_url


class Command(CrawlCommand):
    usage = "OUT [--json] [--name NAME]"
    summary = "Show what a crawl has saved, queued, failed and refused"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", metavar="OUT", help="the crawl's folder, or a postgresql:// URL")
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        parser.add_argument("--name", help="which crawl, if the database holds several")

    def execute(self, options: Namespace) -> None:
        folder = None if is_store_url(options.out) else Folder(folder_path(options.out))
        running = bool(folder and folder.database.is_file() and folder.in_use())
        with closing(open_store(options.out, options.name)) as store:
            status = read_status(store, running=running)
        if options.json:
            sys.stdout.buffer.write(json_line(status))
        else:
            say(title(status["crawl"]))
            say(summary(status, folder.path if folder else None, with_hosts=True))
