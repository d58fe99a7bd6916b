"""The records that the layers pass to each other.

Three things are kept apart: a URL (`Node`), an answer to it (`Fetch`), and what that answer's
body says (`Reading`). A `StoredPage` joins them with what has been derived from them.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import IntEnum
from typing import Any, NamedTuple


class Role(IntEnum):
    """A role says what a URL is fetched for."""

    PAGE = 0
    SITEMAP = 1
    ROBOTS = 2  # a robots.txt that is read for the sitemaps that it names
    REQUEST = 3  # a spider's own, whose answer is for its callback alone
    ASSET = 4  # a file that a page needs to be shown, such as a style sheet
    PROBE = 5  # an address that is only checked


class State(IntEnum):
    """A state says where a URL stands in the queue."""

    QUEUED = 0
    ACTIVE = 1  # it has been handed out, and holds a place in the budget
    REFUSED = 2
    DONE = 3


class Result(IntEnum):
    """A result says what a URL's fetches have come to. It stays while a revisit is queued."""

    NONE = 0
    PAGE = 1
    UNKEPT = 2  # it gave a page, of which only the links are kept
    FAILED = 3
    REDIRECTED = 4
    READ = 5  # it answered well, and is no page


class PriorityClass(IntEnum):
    """A higher class goes first, whatever the order's score."""

    LAST = -1
    NORMAL = 0
    REVISIT = 1
    CHANGED = 2  # a revisit that a sitemap says has changed
    SEED = 3
    EXAMPLE = 4
    INTERRUPTED = 5
    REDIRECT = 6  # it continues a fetch that has had its turn
    SITEMAP = 7
    NEW = 8  # a refresh has found it, and has an allowance for such
    RESOURCE = 9  # an asset or a probe, which needs no place in the budget


class StoredRequest(IntEnum):
    """This tells whether a spider's own Request is stored for a URL."""

    NONE = 0
    KEPT = 1
    SENT = 2  # it has been erased, and nothing but the spider can ask for it again
    SECRET = 3  # it is a form or has a login, and is erased once it has had its turn


class Via(IntEnum):
    """The best way in which a URL has been reached. Lower is better."""

    SEED = 0
    LINK = 1
    STALE = 2  # from a page that brought nothing new
    IMAGE = 3
    OFF_TOPIC = 4
    NOFOLLOW = 5


class LinkRole(IntEnum):
    PLAIN = 0
    UNENDORSED = 1  # rel=nofollow, sponsored or ugc: followed, but no vote
    IMAGE = 2
    FRAME = 3
    BUTTON = 4  # its page asks before following it, sends it as a form, or shows it as a bin


class Link(NamedTuple):
    url: str
    anchor: str = ""
    role: int = LinkRole.PLAIN
    # Each address and anchor by which its page names it, if any has tracking parameters
    spellings: tuple[tuple[str, str], ...] = ()


class Mention(NamedTuple):
    """A mention is one way in which a page or an asset names a URL."""

    target: int  # 0 if the address is no http or https URL
    address: str  # before redirects, and with its tracking parameters
    anchor: str
    is_asset: bool = False


class Anchors(NamedTuple):
    """These are the places in a page that a fragment can name."""

    names: list[str]
    are_all: bool = True  # or else scripts may make more


def key_of(url: str, role: int = Role.PAGE, tag: str = "") -> str:
    """One address may be queued for several purposes. No URL has a space, so no two keys clash."""
    if role == Role.PAGE:
        return url
    return f"{url} {tag or Role(role).name.lower()}"


def url_in(key: str) -> str:
    return key.partition(" ")[0]


@dataclass(slots=True, eq=False)
class Node:
    """A known URL is one row of the `urls` table."""

    id: int
    key: str
    host: int = 0
    state: int = State.QUEUED.value
    depth: int = 0
    parent: int | None = None
    via: int = Via.LINK.value
    role: int = Role.PAGE.value
    priority_class: int = PriorityClass.NORMAL.value
    priority: float = 0.0  # within its class, this outranks the score
    score: float = 0.0
    weight: float = 0.0  # the order's own number
    memo: str | None = None  # the order's own text
    reason: str | None = None  # why it is refused
    detail: str | None = None
    result: int = Result.NONE.value
    fetches: int = 0  # which is also the number of the latest
    target: int | None = None  # where it redirects
    hops: int = 0
    bounces: int = 0  # times that a redirect has led back to it
    turn: int | None = None  # its place in the sequence of fetches that the budget counts
    request: int = StoredRequest.NONE.value
    embedded: int = 0  # whether a page shows it, as an image or in a frame
    trail: str | None = None  # its group, while only pages with nothing new link to it
    is_new: int = 0  # a refresh found it, on a page that had not linked to it before

    @property
    def url(self) -> str:
        return self.key if self.role == Role.PAGE else url_in(self.key)

    @property
    def tag(self) -> str:
        return self.key.partition(" ")[2]

    @property
    def is_page(self) -> bool:
        return self.role == Role.PAGE

    @property
    def is_sitemap(self) -> bool:
        return self.role in (Role.SITEMAP, Role.ROBOTS)

    @property
    def is_resource(self) -> bool:
        return self.role >= Role.ASSET

    @property
    def is_dormant(self) -> bool:
        """A refresh asks for this resource again once a revisited page refers to it."""
        return self.state == State.REFUSED and self.reason is None and self.result != Result.NONE

    @property
    def has_links(self) -> bool:
        return self.result in (Result.PAGE, Result.UNKEPT)

    @property
    def is_revisit(self) -> bool:
        return self.state != State.DONE and self.result != Result.NONE

    @property
    def goes_by_its_score(self) -> bool:
        return self.priority_class == PriorityClass.NORMAL and not self.priority


class Edge(NamedTuple):
    """A link to a URL that is still to be fetched."""

    link: Link
    target: Node


Headers = list[tuple[str, str]]


def header(headers: Headers, name: str) -> str | None:
    """This gives the last value of a header, whose name is given in lower case."""
    for key, value in reversed(headers):
        if key.lower() == name:
            return value
    return None


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


@dataclass(slots=True)
class Fetch:
    """A fetch is one answer, or the lack of one. Once stored, it never changes."""

    number: int = 0  # among those of its URL, from 1
    fetched_at: str = field(default_factory=timestamp)
    status: int = 0  # 0 if no answer came
    reason: str | None = None  # why it brought no page
    detail: str | None = None
    sha256: str = ""
    bytes: int = 0
    rendered: bool = False
    headers: Headers = field(default_factory=list)  # of an answer whose body is kept
    is_private: bool = False  # it came from a private address, so it may lead to others


@dataclass(slots=True)
class Reading:
    """A reading is what a body says of itself. Its links are stored beside it."""

    title: str = ""
    content_type: str = ""
    charset: str | None = None
    canonical: str | None = None
    noindex: bool = False
    is_login_page: bool = False
    cut_by: str | None = None  # the limit for which it was read only in part
    fields: dict[str, Any] = field(default_factory=dict)  # a spider's or a pipeline's


class Version(NamedTuple):
    since: str  # when this text was first fetched
    fetch: Fetch  # the latest that brought it in other bytes
    reading: Reading


METADATA = (
    *("url", "status", "depth", "parent", "score", "title", "content_type", "charset", "bytes"),
    *("sha256", "file", "fetched_at", "canonical", "noindex", "rendered", "relevance"),
)


@dataclass(slots=True)
class StoredPage:
    """A page is the latest version of a URL, with the verdict on it."""

    id: int
    url: str
    depth: int
    parent: str | None
    fetch: Fetch
    reading: Reading
    file: str  # which exists while it is listed
    score: float = 0.0
    relevance: float | None = None
    is_listed: bool = True  # in pages.jsonl, search and exports
    is_view: bool = False  # it repeats the page that links to it, and adds nothing

    def metadata(self) -> dict[str, Any]:
        """This is its line in pages.jsonl."""
        fetch, reading = self.fetch, self.reading
        line = {
            "url": self.url,
            "status": fetch.status,
            "depth": self.depth,
            "parent": self.parent,
            "score": self.score,
            "title": reading.title,
            "content_type": reading.content_type,
            "charset": reading.charset,
            "bytes": fetch.bytes,
            "sha256": fetch.sha256,
            "file": self.file,
            "fetched_at": fetch.fetched_at,
            "canonical": reading.canonical,
            "noindex": reading.noindex,
            "rendered": fetch.rendered,
        }
        if self.relevance is not None:
            line["relevance"] = self.relevance
        return line | reading.fields


BodyReader = Callable[[StoredPage], bytes | None]  # None means that it is missing or damaged


class OwnRequest(NamedTuple):
    """A spider's own request is stored as a pickle."""

    data: bytes
    secret: bool


@dataclass(slots=True)
class Previous:
    """This is the page that a URL gave the last time that it gave one."""

    page: StoredPage
    body: bytes | None = None  # None if it is missing or damaged


class Turn(NamedTuple):
    """A turn holds what a fetch needs to know of the crawl, as it was when it left the queue."""

    depth: int
    parent: str | None
    previous: Previous | None = None
    request: bytes | None = None  # a spider's own
    kept: Fetch | None = None  # the answer that a resource gave last
