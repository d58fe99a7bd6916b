import sys
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, closing
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from crawler_project.commands import crawl
from crawler_project.commands.base import folder_path, open_store, report
from crawler_project.errors import DowserError, UsageError, disk_errors
from crawler_project.terminal.printing import print_json, say

if TYPE_CHECKING:
    from crawler_project.reports.check import Check

# A test copy of a site often says nofollow throughout, and a CI job cannot wait for long.
SETTINGS = ["ROBOTS_META_OBEY=False", "RETRY_AFTER_MAX=60"]


class Command(crawl.Command):
    usage = "URL... [--json] [--junit FILE] [--accept STATUS,...] [--no-outside] [options]"
    summary = "Find a site's broken links"
    details = (
        "It crawls up to 100,000 pages, and checks their links, fragments, images, scripts and "
        "style sheets. It exits 1 if one is broken, or if it was cut short. With --out it keeps "
        "the crawl, and the same command goes on with it."
    )
    unlisted = ("check", "by", "topic", "examples", "min_relevance", "pattern", "model", "refresh")

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--json", action="store_true", help="print a JSON object for each link that is not fine"
        )
        parser.add_argument(
            "--junit", metavar="FILE", type=folder_path, help="also write a report for a CI server"
        )
        super().add_options(parser)

    def process_options(self, args: list[str], opts: Namespace) -> None:
        opts.set[:0] = SETTINGS
        super().process_options(args, opts)

    def choose(self, words: list[str], options: Namespace) -> str:
        if not (words or options.spargs.keys() & {"seed", "seeds_file"}):
            raise UsageError("Give the URL of the site to check.")
        if options.junit and options.junit.is_dir():
            raise UsageError(f"--junit {options.junit} is a folder, and the report is one file.")
        options.spargs["check"] = "true"
        spider = super().choose(words, options)
        return "bfs" if spider == "ranked" and "by" not in options.spargs else spider

    def run(self, args: list[str], opts: Namespace) -> None:
        from crawler_project.extensions import COMMAND_SUMS_UP

        assert self.settings is not None
        self.settings.set(COMMAND_SUMS_UP, True)
        with ExitStack() as leftovers:
            if "out" not in opts.spargs:
                opts.spargs["out"] = leftovers.enter_context(TemporaryDirectory(prefix="dowser-"))
            super().run(args, opts)
            try:
                if self.conclusion and self.conclusion.status:
                    self._report(self._read(opts.spargs), opts)
            except DowserError as error:
                self.exitcode = report(error)

    def _read(self, given: dict[str, str]) -> "Check":
        from crawler_project.config.config import Config
        from crawler_project.reports.check import read_check
        from crawler_project.run.parts import part

        name = part(self.crawler, Config).name
        with closing(open_store(given.get("store", given["out"]), name)) as store:
            return read_check(store)

    def _report(self, check: "Check", options: Namespace) -> None:
        from crawler_project.exports.source import whole_file
        from crawler_project.terminal import check as words

        self.exitcode = self.exitcode or int(not check.has_passed)
        if options.json:
            for finding in check.findings:
                print_json(finding.as_json())
            sys.stdout.flush()
        else:
            for line in words.report(check):
                say(line)
        say("\n".join(words.verdict(check)), sys.stderr if options.json else sys.stdout)
        if options.junit:
            with disk_errors(options.junit), whole_file(options.junit) as file:
                file.write(words.junit(check))
