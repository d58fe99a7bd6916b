"""Remembers what the crawl has seen, as hashes, in bounded memory."""

from collections.abc import Iterable
from itertools import repeat

from xxhash import xxh3_64_intdigest

GENERATION = 100_000  # hashes


class Recent:
    """This set forgets what has gone unused for a generation. That makes a page look newer."""

    def __init__(self) -> None:
        self._young: set[int] = set()
        self._old: set[int] = set()

    def __contains__(self, key: int) -> bool:
        return key in self._young or key in self._old

    def add(self, keys: Iterable[int]) -> set[int]:
        """This returns those that were not there."""
        if len(self._young) > GENERATION:
            self._old, self._young = self._young, set()
        fresh = set(keys) - self._young
        self._young |= fresh
        return fresh - self._old


class Seen:
    """This is one host's part of the memory that all hosts share."""

    def __init__(self, host: int, recent: Recent) -> None:
        self._host, self._recent = host, recent
        self.unsaved: list[int] = []

    def __contains__(self, text: bytes) -> bool:
        return xxh3_64_intdigest(text, self._host) in self._recent

    def add(self, text: bytes) -> bool:
        """This says whether it is new."""
        return bool(self.add_all([text]))

    def add_all(self, texts: list[bytes]) -> list[bytes]:
        """This returns those that are new, each once and in their order."""
        by_key = dict(zip(map(xxh3_64_intdigest, texts, repeat(self._host)), texts, strict=True))
        new = self._recent.add(by_key)
        self.unsaved += new
        return [text for key, text in by_key.items() if key in new] if new else []
