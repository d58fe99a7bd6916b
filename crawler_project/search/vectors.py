"""The vectors of a crawl's sections, by a hash of their text, so that each is made once."""

import time
import zlib
from collections.abc import Callable, Collection
from contextlib import suppress
from itertools import islice
from pathlib import Path

import numpy as np
from filelock import FileLock
from usearch.index import Index

from crawler_project.embeddings.encoder import Encoder, Vector
from crawler_project.errors import disk_errors
from crawler_project.search.schema import Progress
from crawler_project.store.files import replacing

BATCH = 32  # sections
WINDOWS = 3  # of one section, that may be among the nearest
SAVE_EVERY = 5  # seconds, which is what a kill can lose


class Vectors:
    def __init__(self, folder: Path, encoder: Encoder) -> None:
        self._path, self._encoder = folder / encoder.fingerprint, encoder
        # Every search is exact, so the graph is kept as small as it can be.
        self._index = Index(
            ndim=encoder.size, metric="cos", dtype="i8", connectivity=2, expansion_add=4, multi=True
        )

    def update(
        self, keys: Collection[int], text_of: Callable[[int], str], progress: Progress | None
    ) -> None:
        with disk_errors(self._path), FileLock(self._path.with_suffix(".lock")):
            self._load()
            known = set(np.asarray(self._index.keys).tolist()) if len(self._index) else set()
            if gone := known.difference(keys):
                self._index.remove(np.array(list(gone), dtype=np.uint64))
            due = [key for key in keys if key not in known]
            try:
                self._embed(due, text_of, progress)
            finally:
                if gone or due:
                    self._save()

    def nearest(self, vector: Vector, count: int) -> dict[int, float]:
        """This gives keys with their nearness: 1 is the same, and 0 what unrelated texts have."""
        if not len(self._index):
            return {}
        most = min(WINDOWS * count, len(self._index))
        found, best = self._index.search(vector, most, exact=True, threads=1), dict[int, float]()
        for key, distance in zip(found.keys.tolist(), found.distances.tolist(), strict=True):
            best.setdefault(key, 1 - distance / (1 - self._encoder.unrelated))
        return dict(islice(best.items(), count))

    def _embed(
        self, keys: list[int], text_of: Callable[[int], str], progress: Progress | None
    ) -> None:
        batch, saved = [], time.monotonic()
        for key in progress("Embedding", keys, len(keys), "section") if progress and keys else keys:
            batch.append(key)
            if len(batch) == BATCH or key == keys[-1]:
                owners, vectors = self._encoder.in_windows([text_of(key) for key in batch])
                self._index.add(np.array(batch, dtype=np.uint64)[owners], vectors, threads=1)
                batch = []
                if time.monotonic() > saved + SAVE_EVERY:
                    self._save()
                    saved = time.monotonic()

    def _load(self) -> None:
        """A damaged file counts as none."""
        with suppress(FileNotFoundError):
            content = self._path.read_bytes()
            if content[4:] and content[:4] == zlib.crc32(content[4:]).to_bytes(4):
                self._index.load(content[4:])

    def _save(self) -> None:
        content = self._index.save() or b""
        with replacing(self._path, self._path.with_suffix(".partial")) as file:
            file.writelines([zlib.crc32(content).to_bytes(4), content])
