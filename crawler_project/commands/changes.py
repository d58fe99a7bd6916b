import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing

from crawler_project.commands.base import CrawlCommand
from crawler_project.page.plain_text import json_line
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import say


class Command(CrawlCommand):
    usage = "OUT [--json] [--diff] [--exit-code]"
    summary = "List the pages that the latest refresh found new, changed or gone"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON object a line")
        parser.add_argument("--diff", action="store_true", help="show how each text differs")
        parser.add_argument("--exit-code", action="store_true", help="exit 1 if anything is listed")

    def execute(self, options: Namespace) -> None:
        from crawler_project.reports.changes import read_changes, remark_on

        folder, count = Folder(options.out), 0
        with closing(folder.read()) as store:
            for change in read_changes(folder, store, diff=options.diff):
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
