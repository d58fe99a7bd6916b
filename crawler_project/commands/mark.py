from argparse import ArgumentParser, Namespace

from crawler_project.commands.base import CrawlCommand
from crawler_project.commands.marking import TopicCrawl
from crawler_project.errors import UsageError
from crawler_project.model import Result
from crawler_project.store.store import Store
from crawler_project.terminal.printing import say
from crawler_project.urls.passwords import hide_passwords


class Command(CrawlCommand):
    usage = "OUT URL... (--relevant | --irrelevant | --forget) [--name NAME]"
    summary = "Say whether pages are on topic, and rate the others again"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", metavar="OUT", help="the crawl's folder, or a postgresql:// URL")
        parser.add_argument("urls", metavar="URL", nargs="*", help="a URL, or a path on the site")
        mark = parser.add_mutually_exclusive_group(required=True)
        mark.add_argument("--relevant", action="store_true", help="they are on topic")
        mark.add_argument("--irrelevant", action="store_true", help="they are not")
        mark.add_argument("--forget", action="store_true", help="take their marks back")
        parser.add_argument("--name", help="which crawl, if the database holds several")

    def process_options(self, args: list[str], opts: Namespace) -> None:
        """URLs may follow the flag too."""
        opts.urls += [word for word in args if not word.startswith("-")]
        super().process_options([word for word in args if word.startswith("-")], opts)

    def execute(self, options: Namespace) -> None:
        if not options.urls:
            raise UsageError("Give the URLs to mark. review lists the most doubtful ones.")
        crawl = TopicCrawl(options.out, options.name)
        with crawl.review() as review:
            ids = [_id_of(review.store, url, forgets=options.forget) for url in options.urls]
        say(crawl.mark(dict.fromkeys(ids, None if options.forget else options.relevant)))


def _id_of(store: Store, url: str, *, forgets: bool) -> int:
    from crawler_project.reports.explain import find_url

    node = find_url(store, url) if url.strip() else None
    node = node and store.urls.end_of(node)
    if node is None or not (forgets or node.result == Result.PAGE):
        advice = "" if forgets else " To fetch one that is on topic, use resume --examples."
        raise UsageError(
            f"The crawl has no page at {hide_passwords(url)!r}, so nothing was marked.{advice}"
        )
    return node.id
