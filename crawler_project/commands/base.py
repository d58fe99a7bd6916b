"""What the commands that read a crawl have in common."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any, ClassVar

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError as ScrapyUsageError

from crawler_project.errors import INTERRUPTED_STATUS, DowserError
from crawler_project.terminal.printing import say
from crawler_project.urls.address import hide_passwords


def report(error: DowserError) -> int:
    say(f"Error: {error}", sys.stderr)
    return error.exit_status


def folder_path(text: str) -> Path:
    return Path(hide_passwords(text)).expanduser()


class CrawlCommand:
    """Has none of Scrapy's global options, and prints an error without a traceback."""

    requires_project = requires_crawler_process = False
    default_settings: ClassVar[dict[str, Any]] = {}
    settings: Any = None
    exitcode = 0
    usage = summary = ""

    def __init_subclass__(cls) -> None:
        ScrapyCommand.register(cls)  # as a real subclass, this base would be listed as a command

    def syntax(self) -> str:
        return self.usage

    def short_desc(self) -> str:
        return self.summary

    long_desc = short_desc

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
            self.exitcode = INTERRUPTED_STATUS
        except BrokenPipeError:  # as into `head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
