import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from typing import TYPE_CHECKING

from crawler_project.commands.base import CrawlCommand
from crawler_project.commands.selector_flags import (
    add_selector_flags,
    name_idle_selectors,
    selectors_given,
)
from crawler_project.config.times import parse_moment
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import plural, print_json, say

if TYPE_CHECKING:
    from crawler_project.reports.changes import Change


class Command(CrawlCommand):
    usage = (
        "OUT [--since WHEN] [--all] [--json] [--diff] [--exit-code] [--select CSS] [--ignore CSS]"
    )
    summary = "List the pages that are new, changed or gone"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON object a line")
        parser.add_argument("--diff", action="store_true", help="show how each text differs")
        parser.add_argument("--exit-code", action="store_true", help="exit 1 if anything is listed")
        parser.add_argument(
            "--all",
            action="store_true",
            help="add the pages that changed only outside their main text",
        )
        parser.add_argument(
            "--since",
            metavar="WHEN",
            help="a date, a time or an age such as 7d (the latest refresh)",
        )
        add_selector_flags(parser)

    def execute(self, options: Namespace) -> None:
        from crawler_project.reports.changes import Changes

        folder, given = Folder(options.out), selectors_given(options)
        since = None if options.since is None else parse_moment(options.since)
        show = _as_json if options.json else _as_text
        with closing(folder.read()) as store:
            name_idle_selectors(given, folder, store)
            changes = Changes(folder, store, given, options.all, since)
            self.exitcode = int(options.exit_code and bool(changes.nets))
            for change in changes.read(diff=options.diff):
                show(change)
            remark = changes.remark() or (not changes.nets and "Nothing has changed.")
            if remark:
                say(remark, sys.stderr)
            left_out = 0 if options.json else changes.count_left_out()
            if left_out:
                pages = plural(left_out, "more page")
                say(f"--all may list {pages}, for noise or what is not main text.", sys.stderr)


def _as_json(change: "Change") -> None:
    print_json(change.as_json())


def _as_text(change: "Change") -> None:
    from crawler_project.terminal.differences import show_diff

    say(f"{change.change:<8} {change.url}  {change.title}".rstrip())
    if change.moved_to or change.moved_from:
        way = f"to {change.moved_to}" if change.moved_to else f"from {change.moved_from}"
        say(f"{'':8} moved {way}")
    if change.diff:
        show_diff(change.diff)
