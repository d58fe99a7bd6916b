from datetime import UTC, datetime, timedelta

from scrapy import Request
from scrapy.http import Response
from scrapy.settings import Settings

from crawler_project.errors import DowserError
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.leases import Lease
from crawler_project.frontier.pace import retry_after
from crawler_project.messages import _
from crawler_project.model import Boost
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
        self._retries = settings.getint("RETRY_TIMES") * settings.getbool("RETRY_ENABLED")
        self._statuses = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}
        self._backoff = settings.getfloat("RETRY_BACKOFF")
        self._max_wait = settings.getfloat("RETRY_AFTER_MAX")

    def process_response(self, request: Request, response: Response) -> Request | Response:
        attempt = attempt_of(request)
        if attempt.probed:
            return response
        if (lease := attempt.lease) and response.status in PUSH_BACK:
            self._back_off(request, response, lease)
        if response.status not in self._statuses:
            if lease and not attempt.on_behalf_of:
                lease.host.pace.answered()
            return response
        if self._retry(request):
            return request
        if (
            not lease
            or attempt.on_behalf_of
            or (reason := http_reason(response.status)) not in TRANSIENT
        ):
            return response
        # URLs that failed in an earlier run do not count, so a few bad ones block no host.
        lease.host.pace.give_ups += lease.node.boost != Boost.INTERRUPTED
        if lease.host.pace.give_ups > MAX_GIVE_UPS:
            raise Ended(PutBack(Failed(reason, _("it turns every request away"))))
        attempt.giving_up = response  # the robots middleware finds out who is at fault
        return request

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, DowserError):
            self._health.report(exception)
            raise Ended(PutBack())
        attempt, failed = attempt_of(request), outcome_of(exception)
        is_repeatable = request.method in ("GET", "HEAD") and not attempt.has_met_a_stale_connection
        if isinstance(exception, StaleConnectionError) and is_repeatable:
            attempt.has_met_a_stale_connection = True  # nobody is at fault, so it costs no retry
            return request
        if not (isinstance(failed, Failed) and failed.reason in TRANSIENT) or attempt.giving_up:
            return None
        # A certificate will not mend itself, and a guess at https gives way to http at once.
        hopeless = failed.reason == Reason.TLS or origin_of(request.url) in self._seeds.guessed
        if not hopeless and self._retry(request):
            return request
        if attempt.on_behalf_of or attempt.lease is None:
            return None
        attempt.giving_up = failed
        return request

    def _back_off(self, request: Request, response: Response, lease: Lease) -> None:
        asked = retry_after((response.headers.get(b"Retry-After") or b"").decode("latin-1"))
        host, now, again = (
            lease.slot_host or lease.host,
            self._frontier.clock(),
            "retry_times" in request.meta,
        )
        host.pace.push_back(lease.sent_at or now, now, asked, again=again)
        if lease.is_open:
            with self._health:
                self._frontier.save_pace(host)
        if asked and asked > self._max_wait:  # too long to wait for
            until = datetime.now(UTC) + timedelta(seconds=host.pace.asked_until - now)
            cause = (
                f"it asks to be left alone until {until:%Y-%m-%d %H:%M} UTC, past RETRY_AFTER_MAX"
            )
            raise Ended(PutBack(Failed(Reason.RETRY_AFTER, cause)))

    def _retry(self, request: Request) -> bool:
        meta, done = request.meta, request.meta.get("retry_times", 0)
        if meta.get("dont_retry") or done >= meta.get("max_retry_times", self._retries):
            return False
        meta["retry_times"], attempt_of(request).wait = done + 1, self._backoff * 2**done
        return True
