"""The records that the layers pass to each other."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, ClassVar, NamedTuple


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


FETCHED = (State.SAVED, State.PASSED, State.HELD)  # its links are known
KEPT = (State.SAVED, State.HELD)  # and so is its body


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
    FRAME = 3
    CONFIRMED = 4  # its page asks before following it, or sends it as a form


class Link(NamedTuple):
    url: str
    anchor: str = ""
    kind: int = LinkKind.PLAIN


class Boost:
    """Values of `Node.boost`, which outranks the order's score. A plain URL has 0."""

    SITEMAP = 1e9 + 2
    REDIRECT = 1e9 + 1  # it continues a fetch that has had its turn
    INTERRUPTED = 1e9
    EXAMPLE = 1e9 - 0.5
    SEED = 1e9 - 1
    CHANGED = 2.0  # a revisit that a sitemap says has changed
    REVISIT = 1.0  # plus the page's PageRank
    LAST = -1.0


SITEMAP_MARK = "#sitemap"
ROBOTS_MARK = f"#robots{SITEMAP_MARK}"  # of where a robots.txt redirects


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
    boost: float = 0.0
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
    custom: int = 0  # whether a spider's own Request is stored for it, and what kind:

    KEPT: ClassVar = 1
    SENT: ClassVar = 2  # it has been erased, and nothing but the spider can ask for it again
    SECRET: ClassVar = 3  # a form, or one with a login: erased once it has had its turn

    @property
    def address(self) -> str:
        return self.url.partition("#")[0]

    @property
    def standing(self) -> int:
        """Its state, unless it is waiting for a revisit."""
        return self.state if self.was is None else self.was

    @property
    def is_page(self) -> bool:
        return "#" not in self.url

    @property
    def is_sitemap(self) -> bool:
        return self.url.endswith(SITEMAP_MARK)

    @property
    def is_robots(self) -> bool:
        """A robots.txt that is read for the sitemaps that it names."""
        return self.url.endswith((f"/robots.txt{SITEMAP_MARK}", ROBOTS_MARK))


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


BodyReader = Callable[[int, Record], bytes | None]  # by id. None: it is missing or damaged

METADATA = (
    *("url", "status", "depth", "parent", "score", "title", "content_type", "charset", "bytes"),
    *("sha256", "file", "fetched_at", "canonical", "noindex", "relevance"),
)


class StoredPage(NamedTuple):
    id: int
    url: str
    depth: int
    parent: str | None
    record: Record

    def metadata(self) -> dict[str, Any]:
        """Its line in pages.jsonl."""
        record = self.record
        own = {"url": self.url, "depth": self.depth, "parent": self.parent}
        line = {name: own[name] if name in own else getattr(record, name) for name in METADATA}
        if self.parent:
            line["parent"] = self.parent.partition("#")[0]
        if record.relevance is None:
            del line["relevance"]
        return line | record.fields


class OwnRequest(NamedTuple):
    """A spider's own, pickled."""

    data: bytes
    secret: bool


@dataclass(slots=True)
class Revisit:
    """The saved page, if a URL has one."""

    record: Record | None = None
    body: bytes | None = None  # None if its file is missing or damaged
    reads_the_same: bool = False  # today's bytes differ, but not the title or the main text


class Turn(NamedTuple):
    """What a fetch needs to know of the crawl, as it was when the URL left the queue."""

    depth: int
    parent: str | None
    saved: Revisit
    request: bytes | None = None  # a spider's own
    embedder: str | None = None  # the page that shows it, as an image or in a frame


def header(headers: Headers, name: str) -> str | None:
    """The last value of a header, whose name is given in lower case."""
    return next((value for key, value in reversed(headers) if key.lower() == name), None)
