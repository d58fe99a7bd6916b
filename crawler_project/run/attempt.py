"""What travels with a Scrapy request: its state in one `meta` key, and its end in one exception."""

from collections.abc import Callable
from dataclasses import dataclass

from scrapy import Request, exceptions, http
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler_project.details import Detail
from crawler_project.frontier.leases import Host, Lease
from crawler_project.model import Headers, Node
from crawler_project.page.document import Document
from crawler_project.reasons import Reason
from crawler_project.run.outcomes import Failed, Outcome
from crawler_project.run.reading import redirect_target

KEY = "dowser"
# What a handler of the user's own raises, and what an errback of theirs expects
SCRAPYS_ERRORS: dict[str, type[Exception]] = {
    Reason.DNS: exceptions.CannotResolveHostError,
    Reason.TIMEOUT: exceptions.DownloadTimeoutError,
    Reason.CONNECTION: exceptions.DownloadConnectionRefusedError,
    Reason.CUT_SHORT: exceptions.ResponseDataLossError,
    Reason.TOO_LARGE: exceptions.DownloadCancelledError,
}


class Ended(IgnoreRequest):
    """Carries an outcome out of a middleware, to the request's errback."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome


class StaleConnectionError(Ended):
    """The server closed a connection that had been idle, just as a request left on it."""


@dataclass(slots=True, eq=False, repr=False)
class Attempt:
    """This is what Dowser knows of one request while it is under way."""

    lease: Lease | None = None  # a side request, such as a rendered page's script, has none
    borrowed_from: Host | None = None  # the host whose turn a side request has taken
    parent: Node | None = None  # the page whose callback yielded it
    wait: float = 0.0  # seconds for which the scheduler is to hold it back
    idle_timeout: float | None = None
    trusted: bool = False  # it may go to a private address
    private: bool = False  # it did
    is_anonymous: bool = False  # another site's script asks for it, so it gets no password
    own_cookies: list[bytes] | None = None  # its Cookie header, before the jar added to it
    unrendered: Response | None = None  # while Splash waits for the host's turn

    first_text: str | None = None  # while it is fetched a second time
    is_rendered: bool = False
    has_met_a_stale_connection: bool = False
    giving_up: Failed | Response | None = None  # how it ends, if its host turns out to be up
    probed: bool = False  # robots.txt has been fetched to find that out

    # On a request for robots.txt
    on_behalf_of: Request | None = None
    hops: int = 0
    truncate_at: int = 0

    document: Document | None = None
    # Read on first use, just before it is recorded, so that few parsed pages are in memory.
    outcome: Callable[[], Outcome] | None = None

    def __deepcopy__(self, memo: object) -> "Attempt":
        return self  # some requests, such as scrapy-splash's, copy their meta in depth


def attempt_of(message: Request | Response) -> Attempt:
    attempt: Attempt = message.meta.get(KEY) or message.meta.setdefault(KEY, Attempt())
    return attempt


def outcome_of(error: BaseException) -> Outcome | None:
    if isinstance(error, Ended):
        return error.outcome
    detail = Detail.TEXT.of(text=str(error))
    if isinstance(error, exceptions.DownloadFailedError | OSError):
        return Failed(Reason.CONNECTION, detail)
    reasons = (reason for reason, raised in SCRAPYS_ERRORS.items() if isinstance(error, raised))
    return next((Failed(reason, detail) for reason in reasons), None)


def header_list(response: Response) -> Headers:
    return [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in dict.items(response.headers)
        for value in values
    ]


def scrapy_headers(headers: Headers) -> http.Headers:
    """This undoes `header_list`."""
    converted = http.Headers()
    for name, value in headers:
        converted.appendlist(name, value.encode("latin-1"))
    return converted


def location_of(response: Response) -> str | None:
    return redirect_target(response.url, response.status, header_list(response))
