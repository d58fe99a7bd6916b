"""How a URL's turn can end. Each lease comes back as exactly one of these."""

from dataclasses import dataclass, field

from crawler_project.model import Link, OwnRequest, Record, State, StoredPage, Via
from crawler_project.page.document import Document
from crawler_project.page.sitemaps import Sitemap


@dataclass(slots=True, eq=False)
class Fetched:
    """A page, with the judge's verdict on it."""

    state: State
    page: StoredPage
    body: bytes = field(repr=False)
    links: list[Link] = field(default_factory=list, repr=False)
    via: Via = Via.LINK  # what its links count as
    limit: str | None = None  # why it was read only in part
    document: Document | None = None  # None for the second judgement of a held page
    replaces: Record | None = None
    reads_the_same: bool = False  # as the page that it replaces
    is_wall: bool = False  # it asks for a login


@dataclass
class Unchanged:
    """A revisit found the page as it was saved."""


@dataclass
class Redirected:
    url: str
    status: int
    set_cookie: bool = False
    request: OwnRequest | None = field(default=None, repr=False)  # for the target


@dataclass
class Listed:
    """It was a sitemap or a feed, or a robots.txt that names some."""

    sitemap: Sitemap = field(repr=False)


@dataclass
class Answered:
    """A spider's own request, whose answer is for its callback alone."""


@dataclass
class Failed:
    """It was asked for, and no good answer came."""

    reason: str
    detail: str | None = None


@dataclass
class Refused:
    reason: str
    detail: str | None = None
    asked: bool = False  # its answer was past a limit, so the budget counts it


@dataclass
class PutBack:
    """It stays queued."""

    host_problem: Failed | None = None  # why its host cannot be crawled for now


Outcome = Fetched | Unchanged | Redirected | Listed | Answered | Failed | Refused | PutBack
