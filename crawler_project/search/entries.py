"""Reads saved pages into what the index holds for each, on every core if there are many."""

import hashlib
import os
import signal
import threading
import time
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from crawler_project.content.document import Document
from crawler_project.model import Record
from crawler_project.search.analysis import analyse, names_in_title
from crawler_project.store.folder import DamagedFileError, Folder
from crawler_project.text.article import Article, read_article
from crawler_project.text.files import UnreadableError

BATCH, PARALLEL_FROM = 25, 300  # pages
PATIENCE = 120  # seconds for one batch
SHORT_TEXT = 200  # two pages with less text are copies only if their titles agree too


@dataclass
class Source:
    id: int
    url: str
    folder: Path
    record: Record
    anchors: str


@dataclass
class Entry:
    id: int
    fields: dict[str, str] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    stored: bytes = b""
    digest: str = ""
    loose_digest: str = ""  # without digits, for pages that name the same canonical URL
    problem: str | None = None


def read_entry(source: Source) -> Entry:
    try:
        body = Folder(source.folder).body_of(source.record)
        content = read_article(Document(source.url, source.record.headers, body)) or Article(
            source.url
        )
    except (DamagedFileError, UnreadableError) as error:
        return Entry(source.id, problem=str(error))
    if not (content.text or content.title or source.anchors):
        return Entry(source.id, problem="it has no text")
    title = content.title or unquote(source.url.rstrip("/").rpartition("/")[2])
    terms = analyse(f"{content.title}\n{content.text}")
    fields = {
        "body": terms.sequence,
        "extras": terms.extras,
        "forms": terms.forms,
        "title": analyse(title).all,
        "headings": analyse("\n".join([*(s.heading for s in content.sections), content.aside])).all,
        "anchors": analyse(source.anchors).all,
    }
    stored = "\0".join([source.url, title.replace("\0", ""), content.text]).encode(errors="replace")
    essence = (content.title * (len(content.text) < SHORT_TEXT) + content.text).encode()
    essence = essence if content.text else body
    digests = _digest(essence), _digest(essence.translate(None, b"0123456789"))
    return Entry(source.id, fields, names_in_title(title), zlib.compress(stored, 3), *digests)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


def unpack_stored(stored: bytes) -> tuple[str, str, str]:
    url, title, text = zlib.decompress(stored).decode().split("\0", 2)
    return url, title, text


def read_entries(sources: Iterable[Source], count: int, *, isolate: bool) -> Iterator[Entry]:
    """`isolate` uses other processes even for a few, so that no PDF can crash this one."""
    if count < PARALLEL_FROM and not isolate:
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
        for _ in range(2):  # the first failure may be a neighbour's doing
            try:
                return self.submit([source]).result(PATIENCE)[0]
            except (RuntimeError, TimeoutError):
                self._restart()
        return Entry(source.id, problem="reading it crashed or took too long")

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

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=die_with_it, daemon=True).start()
