import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing

from crawler_project.commands.base import CrawlCommand
from crawler_project.commands.selector_flags import (
    add_selector_flags,
    name_idle_selectors,
    selectors_given,
)
from crawler_project.page.plain_text import json_line
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import say


class Command(CrawlCommand):
    usage = "OUT [--all] [--json] [--diff] [--exit-code] [--select CSS] [--ignore CSS]"
    summary = "List the pages that the latest refresh found new, changed or gone"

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
        add_selector_flags(parser)

    def execute(self, options: Namespace) -> None:
        from crawler_project.reports.changes import Changes, remark_on

        folder, given, count = Folder(options.out), selectors_given(options), 0
        with closing(folder.read()) as store:
            name_idle_selectors(given, folder, store)
            for change in Changes(folder, store, given, options.all).read(diff=options.diff):
                count += 1
                self.exitcode = int(options.exit_code)  # the reader may leave at any line
                if options.json:
                    fields = {
                        key: value for key, value in vars(change).items() if value is not None
                    }
                    sys.stdout.buffer.write(json_line(fields))
                else:
                    say(f"{change.change:<8} {change.url}  {change.title}".rstrip())
                    if change.diff:
                        say(change.diff)
            if remark := remark_on(store) or (not count and "Nothing has changed."):
                say(remark, sys.stderr)
