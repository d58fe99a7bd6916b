import csv
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import closing
from dataclasses import fields
from io import TextIOWrapper

from crawler_project.commands.base import CrawlCommand, open_store
from crawler_project.page.plain_text import spreadsheet_cell, terminal_text
from crawler_project.reports.urls import STATES, Selection, Url, read_urls
from crawler_project.terminal.printing import plural, print_json, say

LINKS_SHOWN, MAX_CELL = 5, 32_000


class Command(CrawlCommand):
    usage = "OUT [--state STATE] [--reason NAME] [--json | --csv] [--exit-code] [--name NAME]"
    summary = "List the URLs behind each count, with the pages that link to them"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", metavar="OUT", help="the crawl's folder, or a postgresql:// URL")
        parser.add_argument("--state", metavar="STATE", help=f"only one of: {', '.join(STATES)}")
        parser.add_argument(
            "--reason", metavar="NAME", help="only those with this reason, such as http-404"
        )
        form = parser.add_mutually_exclusive_group()
        form.add_argument("--json", action="store_true", help="print one JSON object a line")
        form.add_argument("--csv", action="store_true", help="print a table for a spreadsheet")
        parser.add_argument("--exit-code", action="store_true", help="exit 1 if anything is listed")
        parser.add_argument("--name", help="which crawl, if the database holds several")

    def execute(self, options: Namespace) -> None:
        which, count = Selection(options.state, options.reason), 0
        with closing(open_store(options.out, options.name)) as store:
            show = _json if options.json else _table() if options.csv else _text
            for url in read_urls(store, which):
                self.exitcode = int(options.exit_code)  # the reader may leave at any line
                show(url)
                count += 1
            sys.stdout.flush()
            if not options.json and not options.csv:
                say(f"{plural(count, 'URL')}.", sys.stderr)
            if options.exit_code and options.state != "queued" and store.urls.has_queued():
                say("Some URLs are still queued, and so have not been checked.", sys.stderr)


def _json(url: Url) -> None:
    print_json(vars(url))


def _text(url: Url) -> None:
    reason = f"  {url.reason}" if url.reason else ""
    target = f"  → {url.target}" if url.target else ""
    lines = [f"{url.state:<11}{url.url}{reason}{target}"]
    # Whoever mends a broken link needs every place that has it.
    shown = url.linked_from if url.state == "failed" else url.linked_from[:LINKS_SHOWN]
    lines += [f'{"":13}from {link["url"]}  "{link["anchor"]}"{_spelling(link)}' for link in shown]
    if more := url.linked_from[len(shown) :]:
        lines.append(f"{'':13}and {len(more):,} more, which --json lists")
    say("\n".join(lines))


def _spelling(link: dict[str, str]) -> str:
    return f"  as {link['address']}" if "address" in link else ""


def _table() -> Callable[[Url], None]:
    assert isinstance(sys.stdout, TextIOWrapper)
    sys.stdout.reconfigure(encoding="utf-8", errors="replace", newline="")
    writer = csv.writer(sys.stdout)
    writer.writerow(field.name for field in fields(Url))

    def write(url: Url) -> None:
        lines = (f"{link['url']} {link['anchor']}{_spelling(link)}" for link in url.linked_from)
        links = "\n".join(map(str.strip, lines))
        if len(links) > MAX_CELL:
            links = f"{links[:MAX_CELL]}…\n{len(url.linked_from):,} in all, which --json lists"
        writer.writerow(
            map(spreadsheet_cell, (vars(url) | {"linked_from": terminal_text(links)}).values())
        )

    return write
