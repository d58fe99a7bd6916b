"""Every way in which a URL can be turned away, fail or be read only in part."""

from enum import StrEnum
from http import HTTPStatus
from typing import Self

_LOGIN = "-a http_user=USER -a http_pass=PASSWORD"


class Reason(StrEnum):
    """The value is what is stored and counted. `remedy` lifts it when added to the command."""

    meaning: str
    remedy: str

    def __new__(cls, value: str, meaning: str = "", remedy: str = "") -> Self:
        member = str.__new__(cls, value)
        member._value_, member.meaning, member.remedy = value, meaning, remedy
        return member

    SCOPE = "scope", "outside the crawl's scope", "-a scope=any"
    DEPTH = "depth", "too many links from a seed", "-a max_depth=none"
    DENY = "deny", "matches the deny pattern", "-a deny='^$'"
    ALLOW = "allow", "does not match the allow pattern", "-a allow=."
    IMAGE = "image", "an image", "-a images=true"
    NOFOLLOW = "nofollow", "linked only from pages that say nofollow", "-s ROBOTS_META_OBEY=False"
    OFF_TOPIC = "off-topic", "linked only from pages that are not relevant"
    NOT_A_PAGE = "not-a-page", "robots.txt is read, but is not a page"
    MASKED_EMAIL = "masked-email", "an e-mail address that the page's script unmasks"
    TRACKING = "tracking", "queued without its tracking parameters", "-s TRACKING_PARAMETERS="
    URL_TOO_LONG = "url-too-long", "the URL is too long", "-s URLLENGTH_LIMIT=65536"
    PATH_TOO_DEEP = "path-too-deep", "the path has too many segments", "-s URL_MAX_SEGMENTS=1000"
    TRAP = "trap", "many URLs like it brought nothing new", "-s TRAP_PATIENCE=0"
    DUPLICATE = (
        "duplicate",
        "differs from a fetched page only by a parameter that changes nothing",
        "-s TRAP_PATIENCE=0",
    )
    KIND = (
        "kind",
        "a view of another page, like many that add nothing",
        "-s TRAP_PATIENCE=0",
    )
    ACTION = "action", "it would log out or act in your name", "-s ALLOW_ACTION_LINKS=True"
    LOGIN = "login", "the site asks for a login", "-a cookies_file=cookies.txt"
    ROBOTS = "robots", "disallowed by robots.txt", "-s ROBOTSTXT_OBEY=False"
    CRAWL_DELAY = "crawl-delay", "the site's Crawl-delay is too long", "-s CRAWL_DELAY_MAX=86400"
    PRIVATE = "private-address", "a private address", "-s ALLOW_PRIVATE_ADDRESSES=True"
    SLOW_PATTERN = "slow-pattern", "a pattern took too long on it", "-s PATTERN_TIMEOUT=60"
    TOO_MANY_ASSETS = "too-many-assets", "the crawl has too many assets", "-s MAX_ASSETS=1000000"
    DROPPED = "dropped", "dropped by a middleware or pipeline"
    PENDING = "pending", "found by a worker, and not yet taken in by its host's"

    TOO_LARGE = "too-large", "the body is too large", "-s DOWNLOAD_MAXSIZE=1000000000"
    TOO_SLOW = "too-slow", "the whole response took too long", "-s DOWNLOAD_TIMEOUT=3600"
    TIMEOUT = "timeout", "the server fell silent", "-s DOWNLOAD_IDLE_TIMEOUT=60"
    RETRY_AFTER = "retry-after", "the site's Retry-After is too long", "-s RETRY_AFTER_MAX=86400"
    DNS = "dns", "the host name was not found"
    CONNECTION = "connection", "the connection failed"
    TLS = "tls", "the TLS handshake or certificate is bad"
    CUT_SHORT = "cut-short", "the body ended early"
    BAD_ENCODING = "bad-encoding", "the body could not be decompressed"
    BAD_REDIRECT = "bad-redirect", "redirects to no http or https URL"
    REDIRECT_LOOP = "redirect-loop", "redirects in a circle"
    TOO_MANY_REDIRECTS = "too-many-redirects", "too many redirects", "-s REDIRECT_MAX_TIMES=100"
    BAD_SITEMAP = "bad-sitemap", "not a sitemap or feed"
    RENDER = "render", "the page could not be rendered"
    INTERSTITIAL = "interstitial", "a bot check or a maintenance notice answered in its place"
    ERROR = "error", "an unexpected error; see the log"
    REVISIT = "revisit", "its latest revisit failed, so the copy may be old"

    # These are only ever the reason for a check's verdict.
    NO_ANCHOR = "no-anchor", "the page has no such anchor"
    UNKNOWN_ANCHOR = "unknown-anchor", "the page shows no such anchor, but scripts may make it"
    BAD_ADDRESS = "bad-address", "not a valid address"
    NOT_HTTP = "not-http", "only http and https addresses are checked"
    NOT_REACHED = "not-reached", "the check ended before its turn"

    TOO_MANY_LINKS = "too-many-links", "only its first links were read", "-s PAGE_MAX_LINKS=1000000"
    TOO_NESTED = "too-nested", "read up to where it nests too deeply", "-s PAGE_MAX_NESTING=50000"
    TOO_MUCH_MARKUP = "too-much-markup", "only its first tags were read", "-s PAGE_MAX_TAGS=6000000"
    NEEDS_BROWSER = "needs-browser", "it looks empty without JavaScript"
    BROKE_OFF = "broke-off", "loading the rest of it broke off, so it is incomplete"
    MORE_TO_LOAD = (
        "more-to-load",
        "it had more to load, so it is incomplete",
        "-s RENDER_MAX_STEPS=1000",
    )


class NoBrowser(StrEnum):
    """This says why a run could not render."""

    OFF = "off"
    EXTRA = "extra"
    PROGRAM = "program"
    BOTH = "both"
    SANDBOX = "sandbox"
    BROKEN = "broken"


def http_reason(status: int) -> str:
    return f"http-{status}"


# These say more about the host or the network than about the URL, so the next run tries again.
# From 520 on, a content network says that it cannot reach the site behind it.
TRANSIENT = frozenset(
    {Reason.TIMEOUT, Reason.DNS, Reason.CONNECTION, Reason.TLS, Reason.CUT_SHORT}
    | {Reason.RETRY_AFTER, Reason.RENDER, Reason.ERROR}
    | {http_reason(status) for status in (429, 502, 503, 504, *range(520, 531))}
)
GUESSES = (Reason.TRAP, Reason.DUPLICATE, Reason.KIND)  # that a URL is junk
OVER_A_PAGE_LIMIT = (Reason.TOO_MANY_LINKS, Reason.TOO_NESTED, Reason.TOO_MUCH_MARKUP)

FORBIDDEN = http_reason(403)
GONE = frozenset({http_reason(404), http_reason(410)})


def describe(reason: str) -> tuple[str, str]:
    """What a stored reason means, and what lifts it."""
    try:
        if reason.startswith("http-"):
            status = HTTPStatus(int(reason.removeprefix("http-")))
            return status.phrase, _LOGIN if status == HTTPStatus.UNAUTHORIZED else ""
        known = Reason(reason)
    except ValueError:
        return "", ""
    return known.meaning, known.remedy
