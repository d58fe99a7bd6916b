"""The records that the layers pass to each other."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple


class State(IntEnum):
    QUEUED = 0
    ACTIVE = 1  # handed out, and holding a place in the budget
    REFUSED = 2
    SAVED = 3
    FAILED = 4
    REDIRECTED = 5
    PASSED = 6  # fetched, and judged not relevant
    HELD = 7  # fetched, and waiting for a second judgement
    READ = 8  # fetched, but not a page: a sitemap, or a spider's own request


class Via(IntEnum):
    """The best way in which a URL has been reached. Lower is better."""

    SEED = 0
    LINK = 1
    STALE = 2  # from a page that brought nothing new
    IMAGE = 3
    OFF_TOPIC = 4
    NOFOLLOW = 5


class LinkKind(IntEnum):
    PLAIN = 0
    UNENDORSED = 1  # rel=nofollow, sponsored or ugc: followed, but no vote
    IMAGE = 2


class Link(NamedTuple):
    url: str
    anchor: str = ""
    kind: int = LinkKind.PLAIN


SITEMAP_MARK = "#sitemap"


@dataclass(slots=True, eq=False)
class Node:
    """A known URL: one row of the `urls` table.

    A fetch that is not a page has a fragment in `url`, which keeps it apart from the page.
    """

    id: int
    url: str
    host: int = 0
    state: int = State.QUEUED.value
    depth: int = 0
    parent: int | None = None
    via: int = Via.LINK.value
    boost: float = 0.0  # outranks the score: redirect targets, revisits, interrupted fetches
    score: float = 0.0
    weight: float = 0.0  # the order's own number
    memo: str | None = None  # the order's own text
    reason: str | None = None
    detail: str | None = None
    target: int | None = None  # where it redirects
    hops: int = 0
    bounces: int = 0  # times that a redirect has led back to it
    turn: int | None = None  # its place in the sequence of fetches that the budget counts
    was: int | None = None  # its state before a refresh queued it again
    custom: int = 0  # whether a spider's own Request is stored for it

    @property
    def address(self) -> str:
        return self.url.partition("#")[0]

    @property
    def is_page(self) -> bool:
        return "#" not in self.url

    @property
    def is_sitemap(self) -> bool:
        return self.url.endswith(SITEMAP_MARK)


class Edge(NamedTuple):
    """A link to a URL that is still to be fetched."""

    link: Link
    target: Node


Headers = list[tuple[str, str]]


@dataclass(slots=True)
class Record:
    """What is kept about a page, beside its body."""

    status: int
    title: str
    content_type: str
    charset: str | None
    bytes: int
    sha256: str
    file: str
    fetched_at: str
    score: float
    relevance: float | None = None
    canonical: str | None = None
    noindex: bool = False
    headers: Headers = field(default_factory=list)
    fields: dict[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Visit:
    """What a successful fetch brought."""

    state: State
    record: Record
    body: bytes
    links: list[Link]
    via: Via = Via.LINK  # what the links count as
    limit: str | None = None  # why it was read only in part
    private: bool = False  # served from a private address, so it may link to others


def header(headers: Headers, name: str) -> str | None:
    """The last value of a header, whose name is given in lower case."""
    return next((value for key, value in reversed(headers) if key.lower() == name), None)
