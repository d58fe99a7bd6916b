import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from importlib import import_module

from crawler_project.commands.base import CrawlCommand, folder_path
from crawler_project.errors import disk_errors
from crawler_project.exports import FORMATS
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import plural, say


class Command(CrawlCommand):
    usage = f"OUT --format {'|'.join(FORMATS)} --to PATH"
    summary = "Write a crawl's pages in a format for other tools"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--format", required=True, choices=FORMATS, type=str.lower)
        parser.add_argument(
            "--to",
            required=True,
            metavar="PATH",
            type=folder_path,
            help="a folder for markdown, and else a file; a warc is packed if it ends in .gz",
        )

    def execute(self, options: Namespace) -> None:
        from crawler_project.exports.source import Source

        folder = Folder(options.out)
        with closing(folder.read()) as store, disk_errors(options.to):
            source = Source(folder, store)
            source.check_target(options.to)
            exporter = import_module(f"crawler_project.exports.{options.format}")
            count = exporter.export(source, options.to)
        for problem in source.skipped:
            say(f"Left out {problem}", sys.stderr)
        say(f"Wrote {plural(count, 'page')} to {options.to}", sys.stderr)
