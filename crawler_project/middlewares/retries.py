from datetime import UTC, datetime, timedelta

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import Settings

from crawler_project.details import Detail
from crawler_project.errors import DowserError
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.leases import Lease
from crawler_project.frontier.pace import retry_after
from crawler_project.model import PriorityClass
from crawler_project.reasons import TRANSIENT, Reason, http_reason
from crawler_project.run.attempt import Ended, StaleConnectionError, attempt_of, outcome_of
from crawler_project.run.health import Health
from crawler_project.run.outcomes import Failed, PutBack
from crawler_project.run.parts import Component
from crawler_project.urls.address import origin_of
from crawler_project.urls.seeds import Seeds

PUSH_BACK = (429, 503)
MAX_GIVE_UPS = 5  # URLs in a row, before their host counts as down


class RetryMiddleware(Component):
    """Retries after a pause, and slows the whole host when it says 429 or 503."""

    def __init__(
        self, settings: Settings, frontier: Frontier, seeds: Seeds, health: Health
    ) -> None:
        self._frontier, self._seeds, self._health = frontier, seeds, health
        self._retries = settings.getint("RETRY_TIMES") if settings.getbool("RETRY_ENABLED") else 0
        self._statuses = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}
        self._backoff = settings.getfloat("RETRY_BACKOFF")
        self._max_wait = settings.getfloat("RETRY_AFTER_MAX")

    def process_response(self, request: Request, response: Response) -> Request | Response:
        attempt = attempt_of(request)
        if attempt.probed:
            return response
        if attempt.lease and response.status in PUSH_BACK:
            self._back_off(request, response, attempt.lease)
        lease = None if attempt.on_behalf_of else attempt.lease
        if response.status not in self._statuses:
            if lease:
                lease.host.pace.answered()
            return response
        if self._retry(request):
            return request
        if not lease or http_reason(response.status) not in TRANSIENT:
            return response
        _count_give_up(lease, response)
        attempt.giving_up = response  # the robots middleware finds out who is at fault
        return request

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, DowserError):
            self._health.report(exception)
            raise Ended(PutBack())
        if isinstance(exception, StaleConnectionError) and _gets_a_free_try(request):
            return request
        attempt, failed = attempt_of(request), outcome_of(exception)
        if not (isinstance(failed, Failed) and failed.reason in TRANSIENT) or attempt.giving_up:
            return None
        return self._retry_or_give_up(request, failed)

    def _retry_or_give_up(self, request: Request, failed: Failed) -> Request | None:
        # A certificate will not mend itself, and a guess at https gives way to http at once.
        is_hopeless = failed.reason == Reason.TLS or origin_of(request.url) in self._seeds.guessed
        if not is_hopeless and self._retry(request):
            return request
        attempt = attempt_of(request)
        if attempt.on_behalf_of or attempt.lease is None:
            return None
        attempt.giving_up = failed
        return request

    def _back_off(self, request: Request, response: Response, lease: Lease) -> None:
        asked = retry_after((response.headers.get(b"Retry-After") or b"").decode("latin-1"))
        host, now = lease.slot_host or lease.host, self._frontier.clock()
        host.pace.push_back(lease.sent_at or now, now, asked, again="retry_times" in request.meta)
        if lease.is_open:
            with self._health:
                self._frontier.save_pace(host)
        if asked and asked > self._max_wait:  # too long to wait for
            until = datetime.now(UTC) + timedelta(seconds=host.pace.asked_until - now)
            detail = Detail.ASKS_FOR_A_PAUSE.of(until=f"{until:%Y-%m-%d %H:%M}")
            raise Ended(PutBack(Failed(Reason.RETRY_AFTER, detail)))

    def _retry(self, request: Request) -> bool:
        meta, done = request.meta, request.meta.get("retry_times", 0)
        if meta.get("dont_retry") or done >= meta.get("max_retry_times", self._retries):
            return False
        meta["retry_times"], attempt_of(request).wait = done + 1, self._backoff * 2**done
        return True


def _count_give_up(lease: Lease, response: Response) -> None:
    # URLs that failed in an earlier run do not count, so a few bad ones block no host.
    if lease.node.priority_class != PriorityClass.INTERRUPTED:
        lease.host.pace.give_ups += 1
    if lease.host.pace.give_ups > MAX_GIVE_UPS:
        raise Ended(PutBack(Failed(http_reason(response.status), Detail.TURNS_ALL_AWAY.of())))


def _gets_a_free_try(request: Request) -> bool:
    """Nobody is at fault for a stale connection, so the first one costs no retry."""
    attempt = attempt_of(request)
    is_the_first = not attempt.has_met_a_stale_connection
    attempt.has_met_a_stale_connection = True
    return is_the_first and request.method in ("GET", "HEAD")
