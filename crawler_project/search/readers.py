"""Reads pages on every core if there are many, in processes that a bad page may crash."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from functools import partial
from itertools import islice
from typing import Any

from crawler_project.details import Detail
from crawler_project.limits import collect_seldom
from crawler_project.search.entries import Entry, Source, read_entry

BATCH, PARALLEL_FROM = 25, 300  # pages
PATIENCE = 120  # seconds for one batch


def read_entries(sources: Iterable[Source], count: int, files: int) -> Iterator[Entry]:
    """`files` is how many of them are PDFs or office files, which are slow to read."""
    if count < PARALLEL_FROM and files <= BATCH:
        yield from map(read_entry, sources)
        return
    pool, rest = _Pool(), iter(sources)
    waiting: deque[tuple[list[Source], Future[list[Entry]]]] = deque()
    try:
        while True:
            while len(waiting) < 3 * pool.size and (batch := list(islice(rest, BATCH))):
                waiting.append((batch, pool.submit(batch)))
            if not waiting:
                return
            yield from pool.result(*waiting.popleft())
    finally:
        pool.close()


def _read_batch(batch: list[Source]) -> list[Entry]:
    return [read_entry(source) for source in batch]


class _Pool:
    """Worker processes that are replaced when a file crashes or hangs one."""

    def __init__(self) -> None:
        import loky  # unlike multiprocessing, it does not run the user's script again

        self.size: int = min(loky.cpu_count(), 8)
        self._new = partial(
            loky.ProcessPoolExecutor, self.size, initializer=_serve, initargs=[os.getpid()]
        )
        self._executor: Any = self._new()

    def submit(self, batch: list[Source]) -> "Future[list[Entry]]":
        try:
            future: Future[list[Entry]] = self._executor.submit(_read_batch, batch)
        except BrokenExecutor:
            self._restart()
            return self.submit(batch)
        return future

    def result(self, batch: list[Source], future: "Future[list[Entry]]") -> list[Entry]:
        try:
            return future.result(PATIENCE)
        except (RuntimeError, TimeoutError):
            return [self._alone(source) for source in batch]

    def _alone(self, source: Source) -> Entry:
        for _try in range(2):  # the first failure may be a neighbour's doing
            try:
                return self.submit([source]).result(PATIENCE)[0]
            except (RuntimeError, TimeoutError):
                self._restart()
        return Entry(source.page.id, problem=Detail.READER_CRASHED.of())

    def _restart(self) -> None:
        self.close()
        self._executor = self._new()

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    def die_with_it() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    collect_seldom()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=die_with_it, daemon=True).start()
