"""What the topic learner takes from one fetched page. Terms are hashed, so nothing grows."""

import json
import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from crawler_project.language import words
from crawler_project.language.memo import Memo
from crawler_project.model import Edge
from crawler_project.page.article import readable
from crawler_project.page.document import Document
from crawler_project.page.flatten import text_of
from crawler_project.page.main_text import label_blocks
from crawler_project.page.selectors import Selectors

Ints = NDArray[np.intp]
Floats = NDArray[np.floating[Any]]

TERMS = 1 << 17
STEM_LENGTH = 6  # so that "geology" meets "geological"
MAX_CHARACTERS, MAX_TOKENS = 60_000, 6000
MAX_LINKS = 600  # of a page with more, those that name the topic come first
_MARK = "\ue000"  # put before each link's text, to find the link among the words
_URL_FILLER = re.compile(r"\.\w{2,5}$|\bindex\b")


def term_id(term: str) -> int:
    return zlib.crc32(term.encode()) % TERMS


def _terms_of(word: str) -> tuple[int, ...]:
    if words.is_cjk(word):
        # Bigrams meet a topic's words wherever a segmenter would have cut the text.
        run = words.fold(word)
        terms = [term for term in words.bigrams(run) or [run] if "的" not in term]
    else:
        parts = words.camel_parts(word) or [word]
        kept = [p for p in parts if p.lower() not in words.STOP_WORDS and not p.isdigit()]
        terms = [words.stem(part)[:STEM_LENGTH] for part in kept]
    return tuple(map(term_id, terms))


_TERMS = Memo(_terms_of, 60_000)


def terms(text: str) -> list[int]:
    return list(chain.from_iterable(map(_TERMS.__getitem__, words.split(text))))


def address_words(url: str) -> str:
    path, _, query = url.split("/", 3)[3].partition("?")
    return unquote(f"{_URL_FILLER.sub('', path)} {query}"[:300]).strip()


@dataclass(slots=True)
class Observation:
    id: int
    url: str
    title: str
    lead: str
    tokens: list[int]
    places: dict[str, int] = field(default_factory=dict)  # of links in the main text, by URL
    links: list[tuple[int, str, str, int]] = field(default_factory=list)  # id, URL, anchor, place
    vector: list[float] | None = None

    @property
    def summary(self) -> str:
        return f"{self.title}. {self.lead}"

    def take_links(self, edges: Sequence[Edge], share: Callable[[list[int]], float]) -> None:
        def rank(edge: Edge) -> tuple[float, bool]:
            named = terms(f"{edge.link.anchor} {address_words(edge.link.url)}")
            return -share(named), edge.link.url not in self.places

        chosen = sorted(edges, key=rank)[:MAX_LINKS] if len(edges) > MAX_LINKS else edges
        self.links = [
            (target.id, link.url, link.anchor, self.places.get(link.url, -1))
            for link, target in chosen
        ]

    def pack(self) -> bytes:
        row = [self.id, self.url, self.title, self.lead, self.tokens, {}, self.links, self.vector]
        return zlib.compress(json.dumps(row).encode(), 1)

    @classmethod
    def unpack(cls, data: bytes) -> "Observation":
        return cls(*json.loads(zlib.decompress(data)))


def read_observation(id_: int, document: Document, selectors: Selectors) -> Observation:
    if not document.is_html:
        content = readable(document)
        title, text = (content.title, content.text[:MAX_CHARACTERS]) if content else ("", "")
        return Observation(id_, document.url, title, text[:500], terms(text)[:MAX_TOKENS])
    root = label_blocks(document.parse, selectors).main
    anchors = root.css("a[href]")[: 2 * MAX_LINKS]
    hrefs = [anchor.attrs.get("href") or "" for anchor in anchors]
    for anchor in anchors:
        anchor.insert_before(_MARK)
    text = text_of(root)[:MAX_CHARACTERS]
    first, *pieces = text.split(_MARK)
    observation = Observation(
        id_, document.url, document.title, text[:600].replace(_MARK, ""), terms(first)
    )
    for href, piece in zip(hrefs, pieces, strict=False):
        if len(observation.tokens) >= MAX_TOKENS:
            break
        if not href.startswith("#") and (url := document.resolve(href)):
            observation.places.setdefault(url, len(observation.tokens))
        observation.tokens += terms(piece)
    del observation.tokens[MAX_TOKENS:]
    return observation
