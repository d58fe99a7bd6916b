"""What the commands that read a crawl have in common."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError as ScrapyUsageError

from crawler_project.core.errors import DowserError
from crawler_project.core.urls import hide_passwords
from crawler_project.reporting.terminal import say


def report(error: DowserError) -> int:
    say(f"Error: {error}", sys.stderr)
    return error.exit_status


def folder_path(text: str) -> Path:
    return Path(hide_passwords(text)).expanduser()


class CrawlCommand(ScrapyCommand):
    """Has none of Scrapy's global options, and prints an error without a traceback."""

    requires_crawler_process = False
    usage = ""
    summary = ""

    def syntax(self) -> str:
        return self.usage

    def short_desc(self) -> str:
        return self.summary

    def add_options(self, parser: ArgumentParser) -> None:
        parser.set_defaults(profile=None)
        self.add_arguments(parser)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("out", metavar="OUT", type=folder_path, help="the crawl's folder")

    def process_options(self, args: list[str], opts: Namespace) -> None:
        if args:
            raise ScrapyUsageError(f"unrecognized arguments: {hide_passwords(' '.join(args))}")

    def execute(self, options: Namespace) -> None:
        raise NotImplementedError

    def run(self, args: list[str], opts: Namespace) -> None:
        try:
            self.execute(opts)
        except DowserError as error:
            self.exitcode = report(error)
        except KeyboardInterrupt:
            self.exitcode = 130
        except BrokenPipeError:  # as into `head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
