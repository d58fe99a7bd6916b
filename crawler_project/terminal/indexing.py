"""Opens a crawl's search engine, showing the progress of any indexing."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from crawler_project.search.engine import Engine
from crawler_project.search.entries import Entry
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import plural, say

UNREADABLE_SHOWN = 10


def open_engine(path: Path) -> Engine:
    worked = False

    def progress(entries: Iterator[Entry], count: int) -> Iterable[Entry]:
        nonlocal worked
        worked = True
        if not sys.stderr.isatty():
            say(f"Indexing {plural(count, 'page')}", sys.stderr)
            return entries
        bar: Iterable[Entry] = tqdm(entries, "Indexing", count, leave=False, unit=" pages")
        return bar

    engine = Engine(Folder(path), progress)
    if worked and engine.unreadable:
        say(f"{plural(len(engine.unreadable), 'page')} could not be read:", sys.stderr)
        for url, problem in list(engine.unreadable.items())[:UNREADABLE_SHOWN]:
            say(f"  {url}: {problem}", sys.stderr)
    return engine
