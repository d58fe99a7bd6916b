import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from crawler_project.commands.base import CrawlCommand
from crawler_project.commands.marking import TopicCrawl
from crawler_project.errors import UsageError
from crawler_project.model import StoredPage
from crawler_project.terminal.printing import command, print_json, say

if TYPE_CHECKING:
    from crawler_project.topic.review import Review

QUESTION = "On topic? [y]es, [n]o, [s]kip, [u]ndo, [q]uit: "


class Command(CrawlCommand):
    usage = "OUT [--limit N] [--json] [--name NAME]"
    summary = "Go through a topic crawl's most doubtful pages"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", metavar="OUT", help="the crawl's folder, or a postgresql:// URL")
        parser.add_argument("--limit", type=int, default=10, metavar="N", help="how many (10)")
        parser.add_argument("--json", action="store_true", help="print one JSON object a line")
        parser.add_argument("--name", help="which crawl, if the database holds several")

    def execute(self, options: Namespace) -> None:
        from crawler_project.topic.review import as_json

        if options.limit < 1:
            raise UsageError("--limit must be 1 or more.")
        crawl = TopicCrawl(options.out, options.name)
        if sys.stdin and sys.stdin.isatty() and sys.stdout.isatty() and not options.json:
            _ask(crawl, options.limit)
            return
        with crawl.review() as review:
            for page in review.doubtful(options.limit):
                if options.json:
                    print_json(as_json(page))
                else:
                    _show(review, page)
        if not options.json:
            say(f"To answer: {command('mark', 'OUT', 'URL', '--relevant')}, or --irrelevant")


def _show(review: "Review", page: StoredPage) -> None:
    state = "saved" if page.is_listed else "not saved"
    say(f"{page.reading.title or page.url}  ({page.relevance or 0:.0%}, {state})")
    say(f"  {page.url}\n  {review.passage(page)}\n")


def _ask(crawl: TopicCrawl, limit: int) -> None:
    """Each answer changes which page is worth asking about next."""
    marked: list[int] = []
    skipped: set[int] = set()
    while len(marked) < limit:
        with crawl.review() as review:
            pages = [page for page in review.doubtful(len(skipped) + 1) if page.id not in skipped]
            if not pages:
                say("No page is left to ask about.")
                return
            _show(review, pages[0])
        answer = _answer()
        if answer == "q":
            return
        if answer == "s":
            skipped.add(pages[0].id)
        elif answer != "u":
            marked.append(pages[0].id)
            say(f"{crawl.mark({pages[0].id: answer == 'y'})}\n")
        elif marked:
            say(f"{crawl.mark({marked.pop(): None})}\n")


def _answer() -> str:
    while True:
        try:
            letter = input(QUESTION).strip().lower()[:1]
        except EOFError:
            return "q"
        if letter and letter in "ynsuq":
            return letter
