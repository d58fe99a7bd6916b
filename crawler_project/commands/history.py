from argparse import ArgumentParser, Namespace
from contextlib import closing
from typing import TYPE_CHECKING

from crawler_project.commands.base import CrawlCommand
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import print_json, say

if TYPE_CHECKING:
    from crawler_project.reports.history import PageVersion

HASH_SHOWN = 12  # characters


class Command(CrawlCommand):
    usage = "OUT URL [--json] [--diff]"
    summary = "List every version that a page has had"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("url", metavar="URL", help="a whole URL, or a path on the seed's site")
        parser.add_argument("--json", action="store_true", help="print one JSON object a line")
        parser.add_argument("--diff", action="store_true", help="show how each text differs")

    def execute(self, options: Namespace) -> None:
        from crawler_project.reports.history import read_history

        folder, show = Folder(options.out), _as_json if options.json else _as_text
        with closing(folder.read()) as store:
            for version in read_history(folder, store, options.url, diff=options.diff):
                show(version)


def _as_json(version: "PageVersion") -> None:
    fields = dict(vars(version))
    if version.diff is None:
        del fields["diff"]
    print_json(fields)


def _as_text(version: "PageVersion") -> None:
    when = version.fetched_at[:19].replace("T", " ") + " UTC" if version.fetched_at else "earlier"
    say(f"{when:<23}  {version.sha256[:HASH_SHOWN]}  {version.title}".rstrip())
    if version.text is None:
        say("  Its file is missing or damaged.")
    if version.diff:
        from crawler_project.terminal.differences import show_diff

        show_diff(version.diff)
