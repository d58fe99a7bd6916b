"""`dowser`: Dowser's commands, and Scrapy's with this project's settings, from any folder."""

import os
import sys
from argparse import ArgumentParser
from importlib import import_module

from crawler_project.terminal.pipes import ending_at_a_closed_pipe
from crawler_project.version import __version__

SETTINGS = "crawler_project.settings"
CRAWLING = ("crawl", "resume", "refresh", "check")
READING = (
    "status",
    "urls",
    "why",
    "review",
    "mark",
    "changes",
    "history",
    "watch",
    "search",
    "serve",
    "mcp",
    "export",
    "compare",
    "pull",
    "genspider",
)
_INTRODUCTION = """Dowser crawls the pages that matter first, and searches them.

  dowser crawl https://example.org/ --max-pages 50 --out output/example
  dowser search output/example "your words"

Commands:"""


def main() -> None:
    with ending_at_a_closed_pipe():
        _dispatch()


def _dispatch() -> None:
    is_ours = os.environ.setdefault("SCRAPY_SETTINGS_MODULE", SETTINGS) == SETTINGS
    name, *words = sys.argv[1:] or ["help"]
    if name == "help" and words:
        name, words = words[0], ["--help"]
        sys.argv[1:] = [name, *words]
    if name in ("--version", "-V") or sys.argv[1:] == ["version"]:
        print(f"Dowser {__version__}")
    elif name in ("help", "-h", "--help"):
        _list_commands()
    elif name in READING and is_ours:
        sys.exit(_read(name, words))
    else:
        _hand_to_scrapy(name, check=is_ours and not name.startswith("-"))


def _list_commands() -> None:
    print(_INTRODUCTION)
    for name in *CRAWLING, *READING:
        print(f"  {name:<11}{import_module(f'{__package__}.{name}').Command.summary}")
    print(
        "\ndowser COMMAND --help explains one. Scrapy's own work too, such as runspider and shell."
    )


def _read(name: str, words: list[str]) -> int:
    command = import_module(f"{__package__}.{name}").Command()
    parser = ArgumentParser("dowser", f"dowser {name} {command.usage}", command.summary)
    command.add_options(parser)
    options, rest = parser.parse_known_args(words)
    command.process_options(rest, options)
    command.run(rest, options)
    return int(command.exitcode)


def _hand_to_scrapy(name: str, *, check: bool) -> None:
    from importlib.metadata import entry_points
    from pkgutil import iter_modules

    from scrapy import cmdline, commands
    from scrapy.utils.conf import init_env

    init_env()  # a user's own modules may lie beside scrapy.cfg
    if check and name not in CRAWLING:
        from crawler_project.config.values import suggestion

        known = [*CRAWLING, *READING, *(module.name for module in iter_modules(commands.__path__))]
        if name not in known and name not in entry_points(group="scrapy.commands").names:
            advice = " To crawl a site, put crawl before its URL." if "." in name else ""
            print(
                f"Error: there is no such command.{advice or suggestion(name, known)}",
                file=sys.stderr,
            )
            sys.exit(2)
    cmdline.execute()
