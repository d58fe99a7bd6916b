import math
import time
from asyncio import sleep
from dataclasses import dataclass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.content.robots import TOKEN, Robots
from crawler_project.frontier.leases import Lease
from crawler_project.middlewares.answers import redirect_target
from crawler_project.reasons import Reason, describe, http_reason
from crawler_project.run import meta
from crawler_project.run.component import Component
from crawler_project.run.endings import Ending, Failed, HostDown, OverLimit, Refused
from crawler_project.urls.address import host_of, origin_of

LIFETIME = 24 * 3600  # RFC 9309, 2.4
RETRY_DEAD_ORIGIN = 60
MAX_HOPS = 10
MAX_ORIGINS = 20_000
_SHARED_META = (meta.LEASE, meta.TRUSTED, "download_slot", "verbatim_url", "proxy")


@dataclass(slots=True)
class _Entry:
    rules: Robots | Ending  # or why there are none to be had
    expires: float


class RobotsMiddleware(Component):
    """Applies robots.txt.

    A request whose rules are unknown is replaced by one for robots.txt, and comes back after it.
    Both go through the scheduler, so the delay holds and nothing can slip ahead. The same fetch
    tells a dead URL from a dead host, before a URL is given up.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._obey = self.settings.getbool("ROBOTSTXT_OBEY")
        self._token = self.settings["ROBOTSTXT_USER_AGENT"] or TOKEN
        self._max_size = self.settings.getint("ROBOTSTXT_MAXSIZE")
        self._max_delay = self.settings.getfloat("CRAWL_DELAY_MAX")
        self._entries: dict[str, _Entry] = {}
        self._fetching: dict[str, Lease | None] = {}
        self._answered: set[str] = set()

    async def process_request(self, request: Request) -> Request | None:
        if meta.ON_BEHALF_OF in request.meta:
            return None
        origin, lease = origin_of(request.url), request.meta.get(meta.LEASE)
        giving_up = request.meta.get(meta.GIVING_UP)
        if not (self._obey or giving_up):
            return None
        entry = self._entries.get(origin)
        if entry is None or entry.expires < time.monotonic() or (giving_up and not giving_up[1]):
            return await self._fetch_first(request, origin, lease)
        if giving_up:
            raise giving_up[0]
        if isinstance(entry.rules, Ending):
            raise Refused(entry.rules.reason, entry.rules.detail)
        if lease and entry.rules.crawl_delay > self._max_delay:
            raise Refused(Reason.CRAWL_DELAY, f"it asks for {entry.rules.crawl_delay:g} s")
        if not entry.rules.allows(request.url):
            raise Refused(Reason.ROBOTS)
        if lease:
            lease.host.pace.delay = max(lease.host.pace.delay, entry.rules.crawl_delay)
        return None

    async def _fetch_first(self, request: Request, origin: str, lease: Lease | None) -> Request:
        if origin in self._fetching and getattr(self._fetching[origin], "is_open", True):
            if lease and self._fetching[origin]:
                request.meta[meta.WAIT] = math.inf
            else:  # one of the two is a side request, which the scheduler knows nothing of
                await sleep(0.05)
            return request
        self._fetching[origin] = lease
        if lease:
            lease.host.paused_by = lease
        return self._request_for(f"{origin}/robots.txt", request)

    def _request_for(self, url: str, original: Request, hops: int = 0) -> Request:
        shared = {key: original.meta[key] for key in _SHARED_META if key in original.meta}
        ours = {meta.ON_BEHALF_OF: (original, hops), meta.TRUNCATE_AT: self._max_size}
        headers = {"Accept-Encoding": "identity"}  # so that its start can be read on its own
        return Request(url, headers=headers, meta=shared | ours, errback=original.errback)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if meta.ON_BEHALF_OF not in request.meta:
            return response
        original, hops = request.meta[meta.ON_BEHALF_OF]
        if hops < MAX_HOPS and (target := redirect_target(response)):
            hop = self._request_for(target, original, hops + 1)
            hop.meta[meta.TRUSTED] = request.meta.get(meta.PRIVATE, False)
            return hop
        if response.status >= 500 or response.status == 429:
            return self._unreachable(original, Failed(http_reason(response.status)))
        body = response.body if 200 <= response.status < 300 else b""
        if 0 < self._max_size < len(body):  # a rule that is cut short would mean something else
            body = body[: body.rfind(b"\n", 0, self._max_size) + 1]
        rules = Robots(body, self._token)
        self._answered.add(origin_of(original.url))
        self.session.guessed_origins.discard(origin_of(original.url))
        lease = original.meta.get(meta.LEASE)
        if lease and self._obey and rules.crawl_delay <= self._max_delay:
            lease.host.pace.delay = max(lease.host.pace.delay, rules.crawl_delay)
        return self._resolve(original, _Entry(rules, time.monotonic() + LIFETIME))

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if meta.ON_BEHALF_OF not in request.meta:
            return None
        original, _ = request.meta[meta.ON_BEHALF_OF]
        if isinstance(exception, Failed | OverLimit):
            return self._unreachable(original, exception)
        self._resolve(original, None)
        return None

    def _unreachable(self, original: Request, failure: Ending) -> Request:
        """While robots.txt cannot be had, nothing else may be fetched (RFC 9309, 2.3.1.4)."""
        cause = failure.detail or describe(failure.reason)[0]
        down = HostDown(failure.reason, f"{cause}, when asked for robots.txt")
        if meta.LEASE in original.meta and not self._is_side_door(origin_of(original.url)):
            self._resolve(original, None)
            raise down
        return self._resolve(original, _Entry(down, time.monotonic() + RETRY_DEAD_ORIGIN))

    def _is_side_door(self, origin: str) -> bool:
        """A site may link to itself by a scheme that it does not serve. That is no outage."""
        twins = {f"{scheme}://{host_of(origin + '/')}" for scheme in ("http", "https")} - {origin}
        working = self._answered | self.session.seed_origins
        return origin not in working and twins <= working

    def _resolve(self, original: Request, entry: _Entry | None) -> Request:
        origin = origin_of(original.url)
        self._entries.pop(origin, None)
        if entry:
            if len(self._entries) >= MAX_ORIGINS:
                del self._entries[next(iter(self._entries))]
            self._entries[origin] = entry
        if lease := self._fetching.pop(origin, None):
            self.session.frontier.resume(lease.host)
        if giving_up := original.meta.get(meta.GIVING_UP):
            original.meta[meta.GIVING_UP] = giving_up[0], True
        return original
