import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from functools import partial
from importlib import import_module

from crawler_project.commands.base import CrawlCommand, folder_path
from crawler_project.errors import UsageError, disk_errors
from crawler_project.exports import FORMATS
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import plural, say
from crawler_project.terminal.progress import progress


class Command(CrawlCommand):
    usage = f"OUT --format {'|'.join(FORMATS)} --to PATH [--text]"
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
        parser.add_argument("--text", action="store_true", help="csv: add each page's main text")

    def execute(self, options: Namespace) -> None:
        from crawler_project.exports.source import Source

        if options.text and options.format != "csv":
            raise UsageError(
                "--text is for --format csv. markdown and chunks always hold the text."
            )
        if str(options.to) == "-":
            raise UsageError("--to takes a path. For standard output, give --to /dev/stdout.")
        folder = Folder(options.out)
        with closing(folder.read()) as store, disk_errors(options.to):
            source = Source(folder, store, partial(progress, "Exporting"), text=options.text)
            source.check_target(options.to)
            exporter = import_module(f"crawler_project.exports.{options.format}")
            count = exporter.export(source, options.to)
        for url, problem in source.skipped.items():
            say(f"Left out {url}: {problem}", sys.stderr)
        say(f"Wrote {plural(count, 'page')} to {options.to}", sys.stderr)
