from argparse import ArgumentParser, Namespace
from contextlib import closing

from crawler_project.commands.base import CrawlCommand
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import print_json, say


class Command(CrawlCommand):
    usage = "OUT URL [--json]"
    summary = "Explain a URL: who links to it, its score, or why it was skipped"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("url", metavar="URL", help="a whole URL, or a path on the seed's site")
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def execute(self, options: Namespace) -> None:
        from crawler_project.reports.explain import explain_url
        from crawler_project.terminal.explanation import explanation

        with closing(Folder(options.out).read()) as store:
            found = explain_url(store, options.url)
        if options.json:
            print_json(found)
        else:
            say("\n".join(explanation(found)))
