"""Makes Scrapy Requests from leases, and stores those that a spider makes itself."""

import logging
import uuid
from functools import partial
from typing import Any

from scrapy import Request
from scrapy.exceptions import DownloadFailedError, IgnoreRequest
from twisted.python.failure import Failure

from crawler_project.config.config import Config
from crawler_project.frontier.intake import Intake
from crawler_project.frontier.leases import Lease
from crawler_project.model import Headers, State, header
from crawler_project.page.robots import robots_tags
from crawler_project.reasons import Reason
from crawler_project.run.attempt import KEY, SCRAPYS_ERRORS, Attempt, Ended, attempt_of, outcome_of
from crawler_project.run.backends import Backend
from crawler_project.run.outcomes import Failed, Redirected, Refused
from crawler_project.run.parts import Component
from crawler_project.run.recorder import Recorder
from crawler_project.run.stored_requests import StoredRequests, is_secret, mark_of
from crawler_project.store.store import Store
from crawler_project.urls.address import normalise, origin_of, referrer_for

logger = logging.getLogger(__name__)

VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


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
        self._logins = config.logins
        self._forms: set[str] = set()  # each is sent once a run

    def build(self, lease: Lease) -> Request:
        node, saved = lease.node, lease.turn.saved
        saved.body = self._body_of(node.id, saved.record) if saved.record else None
        meta = {KEY: Attempt(lease), "depth": node.depth, "download_slot": lease.host.name}
        meta["verbatim_url"] = True
        own = self._stored.load(lease.turn.request, node.address) if lease.turn.request else None
        errback = partial(self._ended, lease, own)
        if own:
            return own.replace(url=node.address, meta=own.meta | meta, errback=errback)
        request = Request(node.address, meta=meta, errback=errback)
        request.priority = round(node.score * self._scale)
        if saved.record and saved.body is not None:
            request.headers.update(_conditions(saved.record.headers))
        if lease.turn.embedder and (referrer := referrer_for(node.address, lease.turn.embedder)):
            request.headers["Referer"] = referrer
        return request

    def _ended(self, lease: Lease, own: Request | None, failure: Any) -> Any:
        error, read = failure.value, attempt_of(failure.request).outcome
        outcome = outcome_of(error) or (read and read())
        if outcome is None and isinstance(error, IgnoreRequest):
            outcome = Refused(Reason.DROPPED)
        elif outcome is None:
            logger.error("Could not fetch %s: %r", lease.node.address, error)
            outcome = Failed(Reason.ERROR, repr(error))
        logger.debug("%s: %s", lease.node.address, outcome)
        if own and isinstance(outcome, Redirected):
            outcome.request = self._stored.dump(_carried(own, lease, outcome))
        self._recorder.record(lease, outcome)
        if not (own and own.errback and isinstance(outcome, Failed | Refused)):
            return None
        if isinstance(error, Ended) and (isinstance(outcome, Failed) or outcome.asked):
            kind = SCRAPYS_ERRORS.get(outcome.reason, DownloadFailedError)
            request, failure = failure.request, Failure(kind(outcome.detail or outcome.reason))  # type: ignore[no-untyped-call]
            failure.request = request
        return own.errback(failure)

    def store(self, request: Request, *, as_seed: bool = False) -> bool:
        """A GET is that URL's page. Any other request, or `dont_filter`, is fetched beside it."""
        if (url := normalise(request.url)) is None:
            logger.warning("%s is not fetched: only http and https are.", request.url[:100])
            return False
        mark = f"#{uuid.uuid4().hex}" if request.dont_filter and not as_seed else mark_of(request)
        if mark in self._forms:
            return False
        if mark and not request.dont_filter:
            self._forms.add(mark)
        self._logins.sends_forms |= request.method != "GET"
        parent = request.meta.pop(KEY, Attempt()).parent
        own = self._stored.dump(request.replace(url=url) if "@" in request.url else request)
        return self._intake.add_request(url + mark, parent, request.priority, own)

    def erase_sent_forms(self, store: Store) -> None:
        """Format 1 kept them."""
        with store.edit():
            for node in store.urls.with_requests() if store.notes.unsorted_requests else ():
                fields = self._stored.fields_of(data := store.urls.request_of(node))
                if fields and is_secret(fields):
                    store.urls.attach(node, data, True)
                    if node.standing > State.ACTIVE:
                        store.record(node, node.standing, node.reason)
            store.note(unsorted_requests=False)


def _conditions(saved: Headers) -> dict[str, bytes]:
    if robots_tags(saved):  # a 304 would not show that it has been lifted
        return {}
    values = {ask: header(saved, name) for name, ask in VALIDATORS.items()}
    return {ask: value.encode("latin-1") for ask, value in values.items() if value}


def _carried(own: Request, lease: Lease, hop: Redirected) -> Request:
    """A redirect's target keeps the callback, but no credentials meant for another origin."""
    request = own.replace() if hop.status in (307, 308) else own.replace(method="GET", body=b"")
    for key, value in ("redirect_urls", lease.node.address), ("redirect_reasons", hop.status):
        request.meta[key] = [*own.meta.get(key, ()), value]
    if origin_of(hop.url) not in (origin_of(lease.node.url), f"https://{lease.host.name}"):
        request = request.replace(cookies={})
        for name in "Authorization", "Cookie":
            request.headers.pop(name, None)
    return request
