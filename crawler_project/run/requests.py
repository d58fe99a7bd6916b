"""Makes Scrapy Requests from leases, and stores those that a spider makes itself."""

import logging
import uuid
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.exceptions import DownloadFailedError, IgnoreRequest
from twisted.python.failure import Failure

from crawler_project.config.config import Config
from crawler_project.details import Detail, sentence
from crawler_project.frontier.intake import Intake
from crawler_project.frontier.leases import Lease
from crawler_project.model import Headers, Role, header
from crawler_project.page.robots import robots_tags
from crawler_project.reasons import Reason
from crawler_project.run.attempt import KEY, SCRAPYS_ERRORS, Attempt, Ended, attempt_of, outcome_of
from crawler_project.run.backends import Backend
from crawler_project.run.outcomes import Failed, Outcome, Redirected, Refused
from crawler_project.run.parts import Component
from crawler_project.run.reading import current_page, needs_scripts
from crawler_project.run.recorder import Recorder
from crawler_project.run.stored_requests import StoredRequests, tag_of
from crawler_project.urls.address import is_image_address, normalise, origin_of, referrer_for

logger = logging.getLogger(__name__)

VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
PROBE_TIMEOUT = 60  # seconds for the whole answer


class Requests(Component):
    def __init__(
        self,
        stored: StoredRequests,
        config: Config,
        intake: Intake,
        recorder: Recorder,
        backend: Backend,
    ) -> None:
        self._stored, self._scale = stored, config.strategy.order.priority_scale
        self._intake, self._recorder, self._body_of = intake, recorder, backend.body_of
        self._logins, self._renders_all = config.logins, config.render in ("browser", "splash")
        self._forms: set[str] = set()  # each is sent once a run

    def build(self, lease: Lease) -> Request:
        node, turn = lease.node, lease.turn
        if turn.previous:
            turn.previous.body = self._body_of(turn.previous.page)
        meta = {KEY: Attempt(lease), "depth": node.depth, "download_slot": lease.host.name}
        meta["verbatim_url"] = True
        own = self._stored.load(turn.request, node.url) if turn.request else None
        errback = partial(self._ended, lease, own)
        if own:
            return own.replace(url=node.url, meta=own.meta | meta, errback=errback)
        request = Request(node.url, meta=meta, errback=errback)
        request.priority = round(node.score * self._scale)
        current = current_page(lease)
        # A shell stays the same while the data behind it changes.
        if current and current.body is not None and not (self._renders_all or needs_scripts(lease)):
            request.headers.update(_conditions(current.page.fetch.headers))
        if turn.kept:
            request.headers.update(_conditions(turn.kept.headers))
        if node.role == Role.PROBE:
            request.meta["download_timeout"] = PROBE_TIMEOUT
        if referrer := _referrer(lease):
            request.headers["Referer"] = referrer
        return request

    def _ended(self, lease: Lease, own: Request | None, failure: Any) -> Any:
        outcome = _outcome_in(failure, lease)
        logger.debug("%s: %s", lease.node.url, outcome)
        if own and isinstance(outcome, Redirected):
            outcome.request = self._stored.dump(_carried(own, lease, outcome))
        self._recorder.record(lease, outcome)
        if own and own.errback and isinstance(outcome, Failed | Refused):
            return own.errback(_as_scrapy_fails(failure, outcome))
        return None

    def store(self, request: Request, *, as_seed: bool = False) -> bool:
        """A GET is that URL's page. Any other request, or `dont_filter`, is fetched beside it."""
        url = normalise(request.url)
        if url is None:
            logger.warning("%s is not fetched: only http and https are.", request.url[:100])
            return False
        tag = uuid.uuid4().hex if request.dont_filter and not as_seed else tag_of(request)
        if tag in self._forms:
            return False
        if tag and not request.dont_filter:
            self._forms.add(tag)
        if request.method != "GET":
            self._logins.sends_forms = True
        parent = request.meta.pop(KEY, Attempt()).parent
        own = self._stored.dump(request.replace(url=url) if "@" in request.url else request)
        return self._intake.add_request(url, tag, parent, request.priority, own)


def _outcome_in(failure: Any, lease: Lease) -> Outcome:
    error, read = failure.value, attempt_of(failure.request).outcome
    outcome = outcome_of(error) or (read and read())
    if outcome:
        return outcome
    if isinstance(error, IgnoreRequest):
        return Refused(Reason.DROPPED)
    logger.error("Could not fetch %s: %r", lease.node.url, error)
    return Failed(Reason.ERROR, Detail.TEXT.of(text=repr(error)))


def _as_scrapy_fails(failure: Any, outcome: Failed | Refused) -> Any:
    """An errback expects Scrapy's own exception for a download that has failed."""
    if not (isinstance(failure.value, Ended) and (isinstance(outcome, Failed) or outcome.asked)):
        return failure
    error = SCRAPYS_ERRORS.get(outcome.reason, DownloadFailedError)
    message = sentence(outcome.detail) if outcome.detail else outcome.reason
    translated: Any = Failure(error(message))  # type: ignore[no-untyped-call]
    translated.request = failure.request
    return translated


def _referrer(lease: Lease) -> str | None:
    node, parent = lease.node, lease.turn.parent
    if node.is_resource and not node.embedded:  # another site need not learn who links to it
        return None
    if parent and (node.embedded or is_image_address(node.url)):
        return referrer_for(node.url, parent)
    return None


def _conditions(saved: Headers) -> dict[str, bytes]:
    if robots_tags(saved):  # a 304 would not show that it has been lifted
        return {}
    values = {ask: header(saved, name) for name, ask in VALIDATORS.items()}
    return {ask: value.encode("latin-1") for ask, value in values.items() if value}


def _carried(own: Request, lease: Lease, hop: Redirected) -> Request:
    """A redirect's target keeps the callback, but no credentials meant for another origin."""
    request = own.replace() if hop.status in (307, 308) else own.replace(method="GET", body=b"")
    for key, value in ("redirect_urls", lease.node.url), ("redirect_reasons", hop.status):
        request.meta[key] = [*own.meta.get(key, ()), value]
    if origin_of(hop.url) not in (origin_of(lease.node.url), f"https://{lease.host.name}"):
        request = request.replace(cookies={})
        for name in "Authorization", "Cookie":
            request.headers.pop(name, None)
    return request
