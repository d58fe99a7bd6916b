import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from functools import partial
from importlib import import_module
from pathlib import Path

from crawler_project.commands.base import CrawlCommand, folder_path
from crawler_project.commands.selector_flags import (
    add_selector_flags,
    name_idle_selectors,
    selectors_given,
)
from crawler_project.errors import UsageError, disk_errors
from crawler_project.exports import EXTENSIONS, FORMATS, LISTING_EVERY_PAGE
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import plural, say
from crawler_project.terminal.progress import progress


class Command(CrawlCommand):
    usage = f"OUT --to PATH [--format {'|'.join(FORMATS)}] [options]"
    summary = "Write a crawl's pages in a format for other tools"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--format", choices=FORMATS, type=str.lower, help="by default, that of --to's extension"
        )
        parser.add_argument(
            "--to",
            required=True,
            metavar="PATH",
            type=folder_path,
            help="a folder for markdown and site, and else a file; a warc is packed if it is .gz",
        )
        parser.add_argument("--text", action="store_true", help="csv: add each page's main text")
        parser.add_argument(
            "--no-links", action="store_true", help="keep a link's words, and drop its address"
        )
        add_selector_flags(parser)

    def execute(self, options: Namespace) -> None:
        from crawler_project.exports.source import Source

        form, given = options.format or _format_of(options.to), selectors_given(options)
        if options.text and form != "csv":
            raise UsageError("--text is for csv. markdown, chunks and jsonl always hold the text.")
        if options.no_links and form not in ("markdown", "chunks", "jsonl"):
            raise UsageError("--no-links is for markdown, chunks and jsonl.")
        if str(options.to) == "-":
            raise UsageError("--to takes a path. For standard output, give --to /dev/stdout.")
        folder = Folder(options.out)
        with closing(folder.read()) as store, disk_errors(options.to):
            source = Source(folder, store, partial(progress, "Exporting"), given)
            source.wants_text, source.wants_links = options.text, not options.no_links
            source.check_target(options.to)
            exporter = import_module(f"crawler_project.exports.{form}")
            count = exporter.export(source, options.to)
            name_idle_selectors(given, folder, store)
        left_out = "Left out the content of" if form in LISTING_EVERY_PAGE else "Left out"
        for url, problem in source.skipped.items():
            say(f"{left_out} {url}: {problem}", sys.stderr)
        for remark in source.remarks:
            say(remark, sys.stderr)
        say(f"Wrote {plural(count, 'page')} to {options.to}", sys.stderr)


def _format_of(path: Path) -> str:
    for extension, form in EXTENSIONS.items():
        if path.name.lower().endswith(extension):
            return form
    raise UsageError(f"--to {path} does not tell the format. Add --format {'|'.join(FORMATS)}.")
