"""The selector flags of a command that only reads a crawl."""

import sys
from argparse import ArgumentParser, Namespace

from crawler_project.config.arguments import DECLARATIONS, flag_of, parse_arguments
from crawler_project.page.selectors import Selectors
from crawler_project.store.documents import html_documents
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store
from crawler_project.terminal.printing import say

NAMES = ("select", "ignore", "field")


def add_selector_flags(parser: ArgumentParser) -> None:
    for name in NAMES:
        declared = DECLARATIONS[name]
        parser.add_argument(
            flag_of(name), action="append", metavar=declared.placeholder, help=declared.help
        )


def selectors_given(options: Namespace) -> Selectors:
    return Selectors.given(parse_arguments({name: getattr(options, name) for name in NAMES}))


def name_idle_selectors(selectors: Selectors, folder: Folder, store: Store) -> None:
    for remark in selectors.unmatched(html_documents(store, folder.whole_body)):
        say(remark, sys.stderr)
