"""How a URL's turn can end. Each lease comes back as exactly one of these."""

from dataclasses import dataclass, field

from crawler_project.model import Fetch, Link, OwnRequest, Previous, StoredPage, Via
from crawler_project.page.content import Content
from crawler_project.page.references import Referrals
from crawler_project.page.sitemaps import Sitemap
from crawler_project.store.turns import UNLIKE, Likeness


@dataclass(slots=True, eq=False)
class Fetched:
    """A page has come, and has been judged."""

    page: StoredPage
    body: bytes = field(repr=False)
    links: list[Link] = field(default_factory=list, repr=False)
    via: Via = Via.LINK  # what its links count as
    content: Content | None = field(default=None, repr=False)  # None if it is saved late
    previous: Previous | None = field(default=None, repr=False)
    likeness: Likeness = UNLIKE
    is_dropped: bool = False  # by a pipeline
    profile: tuple[float, bytes] | None = field(default=None, repr=False)  # in a topic crawl
    referrals: Referrals | None = field(default=None, repr=False)  # if they are wanted

    @property
    def replaces(self) -> StoredPage | None:
        """This is the saved page whose file and line it takes."""
        return self.previous.page if self.previous and self.previous.page.is_listed else None


@dataclass
class Unchanged:
    """A revisit found the page or the resource as it was saved."""


@dataclass
class Obtained:
    """A resource has answered well."""

    fetch: Fetch
    referrals: Referrals = field(repr=False)
    body: bytes | None = field(default=None, repr=False)  # of an asset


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
    """It is a spider's own request, or a large file that a check has not downloaded."""


@dataclass
class Failed:
    """It was asked for, and no good answer came."""

    reason: str
    detail: str | None = None  # a `Detail`
    noindex: bool = False  # the error page says so


@dataclass
class Refused:
    reason: str
    detail: str | None = None
    asked: bool = False  # its answer was past a limit, so the budget counts it


@dataclass
class PutBack:
    """It stays queued."""

    host_problem: Failed | None = None  # why its host cannot be crawled for now


Outcome = (
    Fetched | Unchanged | Obtained | Redirected | Listed | Answered | Failed | Refused | PutBack
)
