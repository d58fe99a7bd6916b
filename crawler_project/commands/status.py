import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from datetime import UTC, datetime
from typing import Any

from crawler_project.commands.base import CrawlCommand, folder_path, open_store
from crawler_project.page.plain_text import json_line
from crawler_project.reports.crawls import describe_crawl
from crawler_project.reports.status import read_status
from crawler_project.store.finding import crawls_in, is_a_crawl
from crawler_project.store.folder import Folder
from crawler_project.terminal.hints import as_flags
from crawler_project.terminal.printing import duration, print_json, say
from crawler_project.terminal.summary import summary, title
from crawler_project.urls.address import is_store_url


class Command(CrawlCommand):
    usage = "OUT [--json] [--name NAME]"
    summary = "Show what a crawl has saved, queued, failed and refused"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "out",
            metavar="OUT",
            help="a crawl's folder, a folder of crawls, or a postgresql:// URL",
        )
        parser.add_argument("--json", action="store_true", help="print one JSON object")
        parser.add_argument("--name", help="which crawl, if the database holds several")

    def execute(self, options: Namespace) -> None:
        folder = None if is_store_url(options.out) else Folder(folder_path(options.out))
        if folder and crawls_in(folder.path):
            _list(list(map(describe_crawl, crawls_in(folder.path))), as_json=options.json)
            return
        running = bool(folder and is_a_crawl(folder.path) and folder.in_use())
        with closing(open_store(options.out, options.name)) as store:
            status = read_status(store, running=running)
        if options.json:
            print_json(status)
        else:
            say(title(status["crawl"]))
            say(as_flags(summary(status, folder.path if folder else None, with_hosts=True)))


def _list(crawls: list[dict[str, Any]], *, as_json: bool) -> None:
    if as_json:
        sys.stdout.buffer.writelines(map(json_line, crawls))
        return
    width = max(len(each["name"]) for each in crawls)
    for each in crawls:
        moment = each["fetched_at"] and datetime.fromisoformat(each["fetched_at"])
        age = (
            f"{duration(max(0, (datetime.now(UTC) - moment).total_seconds()))} ago"
            if moment
            else ""
        )
        counts = f"{each['saved']:>9,} saved  {each['state']:<12}{age:<16}"
        say(f"{each['name']:<{width}}{counts}{each['seed'] or ''}".rstrip())
