"""What is kept of each page, so that all can be rated again with no parsing."""

import json
import zlib
from collections import Counter
from typing import NamedTuple

from crawler_project.topic.observation import Observation, address_words, terms

COMMONEST, OPENING = 400, 60  # terms


class Profile(NamedTuple):
    text: list[tuple[int, int]]  # its commonest terms, each with its count
    opening: list[tuple[int, int]]  # those of its title, its address and its first words

    @classmethod
    def of(cls, page: Observation) -> "Profile":
        opening = page.tokens[:OPENING] + terms(f"{page.title} {address_words(page.url)}")
        return cls(*(Counter(each).most_common(COMMONEST) for each in (page.tokens, opening)))

    def pack(self) -> bytes:
        return zlib.compress(json.dumps(self, separators=(",", ":")).encode(), 1)

    @classmethod
    def unpack(cls, data: bytes) -> "Profile":
        return cls(*json.loads(zlib.decompress(data)))
