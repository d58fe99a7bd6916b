"""Shows how far a long job is: a bar in a terminal, and elsewhere a line now and then."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from crawler_project.terminal.printing import say

_T = TypeVar("_T")
FIRST_LINE, LATER_LINES = 2, 10  # seconds


def progress(doing: str, items: Iterable[_T], count: int, unit: str = "pages") -> Iterator[_T]:
    if sys.stderr.isatty():
        from tqdm import tqdm

        yield from tqdm(items, doing, count, leave=False, unit=f" {unit}", delay=0.5)
        return
    due = time.monotonic() + FIRST_LINE
    for done, item in enumerate(items):
        if time.monotonic() > due:
            say(f"{doing}: {done:,} of {count:,} {unit}", sys.stderr)
            due = time.monotonic() + LATER_LINES
        yield item
