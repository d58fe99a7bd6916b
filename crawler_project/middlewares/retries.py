from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.errors import DowserError
from crawler_project.frontier import boosts
from crawler_project.frontier.leases import Lease
from crawler_project.frontier.pace import retry_after
from crawler_project.reasons import TRANSIENT, Reason, http_reason
from crawler_project.run import meta
from crawler_project.run.component import Component
from crawler_project.run.endings import Ending, Failed, HostDown, OverLimit, Postponed
from crawler_project.urls.address import origin_of

PUSH_BACK = (429, 503)
MAX_GIVE_UPS = 5  # URLs in a row, before their host counts as down


class RetryMiddleware(Component):
    """Retries after a pause, and slows the whole host when it says 429 or 503."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._retries = self.settings.getint("RETRY_TIMES") * self.settings.getbool("RETRY_ENABLED")
        self._statuses = {int(code) for code in self.settings.getlist("RETRY_HTTP_CODES")}
        self._backoff = self.settings.getfloat("RETRY_BACKOFF")
        self._max_wait = self.settings.getfloat("RETRY_AFTER_MAX")

    def process_response(self, request: Request, response: Response) -> Request | Response:
        lease: Lease | None = request.meta.get(meta.LEASE)
        if lease is None:
            return response
        is_robots = meta.ON_BEHALF_OF in request.meta
        if response.status in PUSH_BACK and not self._back_off(request, response, lease):
            if is_robots:
                return response
            raise self._counted(lease, OverLimit(Reason.RETRY_AFTER))
        if response.status not in self._statuses:
            if not is_robots:
                lease.host.pace.answered()
            return response
        if again := self._retry(request):
            return again
        if is_robots or (reason := http_reason(response.status)) not in TRANSIENT:
            return response
        if isinstance(ending := self._counted(lease, Failed(reason)), HostDown):
            raise ending
        return self._give_up(request, ending)

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, DowserError):
            self.session.abort(exception)
            raise Postponed
        if not (isinstance(exception, Failed) and exception.reason in TRANSIENT):
            return None
        if meta.LEASE not in request.meta or meta.GIVING_UP in request.meta:
            return None
        # A certificate will not mend itself, and a guess at https gives way to http at once.
        hopeless = exception.reason == Reason.TLS or self._is_a_guess(request)
        if not hopeless and (again := self._retry(request)):
            return again
        return None if meta.ON_BEHALF_OF in request.meta else self._give_up(request, exception)

    def _is_a_guess(self, request: Request) -> bool:
        return origin_of(request.url) in self.session.guessed_origins

    def _back_off(self, request: Request, response: Response, lease: Lease) -> bool:
        """False if the host asks for a longer wait than is obeyed."""
        asked = retry_after((response.headers.get(b"Retry-After") or b"").decode("latin-1"))
        obeyed = asked is None or asked <= self._max_wait
        host, frontier = lease.gate or lease.host, self.session.frontier
        now, again = frontier.clock(), "retry_times" in request.meta
        host.pace.push_back(lease.sent_at or now, now, asked if obeyed else None, again=again)
        if lease.is_open:
            with self.session.guarded():
                frontier.save_pace(host)
        return obeyed

    def _retry(self, request: Request) -> Request | None:
        done = request.meta.get("retry_times", 0)
        if request.meta.get("dont_retry") or done >= request.meta.get(
            "max_retry_times", self._retries
        ):
            return None
        request.meta.update({"retry_times": done + 1, meta.WAIT: self._backoff * 2**done})
        return request

    def _counted(self, lease: Lease, ending: Ending) -> Ending:
        """URLs that failed in an earlier run do not count, so a few bad ones block no host."""
        lease.host.pace.give_ups += lease.node.boost != boosts.INTERRUPTED
        if lease.host.pace.give_ups > MAX_GIVE_UPS:
            return HostDown(ending.reason, "it turns every request away")
        return ending

    def _give_up(self, request: Request, ending: Ending) -> Request:
        """The robots middleware now finds out whether the URL or its host is at fault."""
        request.meta[meta.GIVING_UP] = ending, False
        return request
