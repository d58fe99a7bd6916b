import math
import time
from asyncio import sleep
from dataclasses import dataclass

from cachetools import LRUCache
from scrapy import Request
from scrapy.http import Response
from scrapy.settings import Settings

from crawler_project.config.config import Config
from crawler_project.details import Detail, cause_of
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.leases import Lease
from crawler_project.page.robots import TOKEN, Robots
from crawler_project.reasons import Reason, http_reason
from crawler_project.run.attempt import KEY, Attempt, Ended, attempt_of, location_of, outcome_of
from crawler_project.run.outcomes import Failed, PutBack, Redirected, Refused
from crawler_project.run.parts import Component
from crawler_project.urls.address import host_of, origin_of, without_route
from crawler_project.urls.seeds import Seeds

LIFETIME = 24 * 3600  # RFC 9309, 2.4
RETRY_DEAD_ORIGIN = 60
MAX_HOPS = 10
MAX_ORIGINS = 20_000
NOT_THE_SITES_ANSWER = (407, 408, 429)  # unlike other 4xx, these do not say that it has no rules
_SHARED_META = ("download_slot", "verbatim_url")


@dataclass(slots=True)
class _Entry:
    rules: Robots | Failed  # or why there are none to be had
    expires: float


class RobotsMiddleware(Component):
    """Applies robots.txt.

    A request whose rules are unknown is replaced by one for robots.txt, and comes back after it.
    Both go through the scheduler, so the delay holds and nothing can slip ahead. The same fetch
    tells a dead URL from a dead host, before a URL is given up.
    """

    def __init__(
        self, settings: Settings, frontier: Frontier, seeds: Seeds, config: Config
    ) -> None:
        self._frontier, self._seeds, self._scope = frontier, seeds, config.admission.scope
        self._obey = settings.getbool("ROBOTSTXT_OBEY")
        self._token = settings["ROBOTSTXT_USER_AGENT"] or TOKEN
        self._max_size = settings.getint("ROBOTSTXT_MAXSIZE")
        self._max_delay = settings.getfloat("CRAWL_DELAY_MAX")
        self._entries: LRUCache[str, _Entry] = LRUCache(MAX_ORIGINS)
        self._fetching: dict[str, Lease | None] = {}
        self._answered: set[str] = set()

    async def process_request(self, request: Request) -> Request | Response | None:
        attempt, origin = attempt_of(request), origin_of(request.url)
        applies = self._obey and not request.meta.get("dont_obey_robotstxt")
        if attempt.on_behalf_of or not (applies or attempt.giving_up):
            return None
        if self._must_ask(origin, attempt):
            return await self._fetch_first(request, origin, attempt)
        if isinstance(attempt.giving_up, Response):
            return attempt.giving_up
        if attempt.giving_up:
            raise Ended(attempt.giving_up)
        self._apply(self._entries[origin].rules, request.url, attempt.lease)
        return None

    def _must_ask(self, origin: str, attempt: Attempt) -> bool:
        entry = self._entries.get(origin)
        needs_a_probe = attempt.giving_up is not None and not attempt.probed
        return entry is None or entry.expires < time.monotonic() or needs_a_probe

    def _apply(self, rules: Robots | Failed, url: str, lease: Lease | None) -> None:
        if isinstance(rules, Failed):
            raise Ended(Refused(rules.reason, rules.detail))
        if lease and not self._keep_delay(lease, rules):
            detail = Detail.ASKS_FOR_A_DELAY.of(seconds=f"{rules.crawl_delay:g}")
            raise Ended(Refused(Reason.CRAWL_DELAY, detail))
        if not rules.allows(without_route(url)):
            raise Ended(Refused(Reason.ROBOTS))

    def _keep_delay(self, lease: Lease, rules: Robots) -> bool:
        is_bearable = rules.crawl_delay <= self._max_delay
        if is_bearable:
            lease.host.pace.slow_to(rules.crawl_delay)
        return is_bearable

    async def _fetch_first(self, request: Request, origin: str, attempt: Attempt) -> Request:
        if origin in self._fetching and getattr(self._fetching[origin], "is_open", True):
            if attempt.lease and self._fetching[origin]:
                attempt.wait = math.inf
            else:  # one of the two is a side request, which the scheduler knows nothing of
                await sleep(0.05)
            return request
        self._fetching[origin] = attempt.lease
        if attempt.lease:
            attempt.lease.host.paused_by = attempt.lease
        return self._request_for(f"{origin}/robots.txt", request, 0, trusted=attempt.trusted)

    def _request_for(self, url: str, original: Request, hops: int, *, trusted: bool) -> Request:
        meta = {key: original.meta[key] for key in _SHARED_META if key in original.meta}
        meta[KEY] = attempt = Attempt(attempt_of(original).lease, trusted=trusted)
        attempt.on_behalf_of, attempt.hops, attempt.truncate_at = original, hops, self._max_size
        headers = {"Accept-Encoding": "identity"}  # so that its start can be read on its own
        request = Request(url, headers=headers, meta=meta, errback=original.errback)
        # A proxy from the environment is chosen anew for each URL, and a spider's own is kept.
        if "proxy" in original.meta and "_scheme_proxy" not in original.meta:
            request.meta["proxy"] = original.meta["proxy"]
            if login := original.headers.get(b"Proxy-Authorization"):
                request.headers[b"Proxy-Authorization"] = login
        return request

    def process_response(self, request: Request, response: Response) -> Request | Response:
        attempt = attempt_of(request)
        original = attempt.on_behalf_of
        if original is None:
            return response
        if attempt.hops < MAX_HOPS and (target := location_of(response)):
            return self._request_for(target, original, attempt.hops + 1, trusted=attempt.private)
        if response.status >= 500 or response.status in NOT_THE_SITES_ANSWER:
            return self._unreachable(original, Failed(http_reason(response.status)))
        body = response.body if 200 <= response.status < 300 else b""
        if 0 < self._max_size < len(body):  # a rule that is cut short would mean something else
            body = body[: body.rfind(b"\n", 0, self._max_size) + 1]
        rules = Robots(body, self._token)
        self._answered.add(origin_of(original.url))
        self._seeds.guessed.discard(origin_of(original.url))
        if attempt.lease and self._obey:
            self._keep_delay(attempt.lease, rules)
        return self._resolve(original, _Entry(rules, time.monotonic() + LIFETIME))

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        original = attempt_of(request).on_behalf_of
        if original is None:
            return None
        match outcome_of(exception):
            case Failed(reason, detail) | Refused(reason, detail, asked=True):
                return self._unreachable(original, Failed(reason, detail))
        self._resolve(original, None)
        return None

    def _unreachable(self, original: Request, failure: Failed) -> Request:
        """While robots.txt cannot be had, nothing else may be fetched (RFC 9309, 2.3.1.4)."""
        cause, origin = cause_of(failure.reason, failure.detail), origin_of(original.url)
        down = Failed(failure.reason, Detail.AT_ROBOTS.of(cause=cause))
        lease = attempt_of(original).lease
        if lease is None or self._only_has_resources(lease) or self._is_side_door(origin):
            return self._resolve(original, _Entry(down, time.monotonic() + RETRY_DEAD_ORIGIN))
        self._resolve(original, None)
        if origin in self._seeds.guessed:
            raise Ended(Redirected("http" + original.url.removeprefix("https"), 307))
        raise Ended(PutBack(down))

    def _only_has_resources(self, lease: Lease) -> bool:
        """The crawl does not wait for another site to come back."""
        return lease.node.is_resource and not self._scope.has_host_of(lease.node.url)

    def _is_side_door(self, origin: str) -> bool:
        """A site may link to itself by a scheme that it does not serve. That is no outage."""
        twins = {f"{scheme}://{host_of(origin + '/')}" for scheme in ("http", "https")} - {origin}
        working = self._answered | self._seeds.origins
        return origin not in working and twins <= working

    def _resolve(self, original: Request, entry: _Entry | None) -> Request:
        origin, attempt = origin_of(original.url), attempt_of(original)
        self._entries.pop(origin, None)
        if entry:
            self._entries[origin] = entry
        if lease := self._fetching.pop(origin, None):
            self._frontier.resume(lease.host)
        attempt.probed = attempt.giving_up is not None
        return original
