"""Makes Scrapy Requests from leases, and stores those that a spider makes itself."""

import logging
import pickle
import uuid
from functools import partial
from typing import Any

from scrapy import Request, Spider
from scrapy.exceptions import DownloadFailedError, IgnoreRequest
from scrapy.utils.request import fingerprint, request_from_dict
from twisted.python.failure import Failure

from crawler_project.frontier.intake import Intake
from crawler_project.frontier.leases import Lease
from crawler_project.job.job import Job
from crawler_project.model import OwnRequest, State, header
from crawler_project.reasons import Reason
from crawler_project.run.backends import Backend
from crawler_project.run.fetch import KEY, SCRAPYS_ERRORS, Ended, Fetch, fetch_of, outcome_of
from crawler_project.run.outcomes import Failed, Redirected, Refused
from crawler_project.run.parts import Component
from crawler_project.run.recorder import Recorder
from crawler_project.store.store import Store
from crawler_project.urls.address import normalise, origin_of

logger = logging.getLogger(__name__)

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Requests(Component):
    def __init__(
        self, spider: Spider, job: Job, intake: Intake, recorder: Recorder, backend: Backend
    ) -> None:
        self._spider, self._scale = spider, job.strategy.order.priority_scale
        self._intake, self._recorder, self._body_of = intake, recorder, backend.body_of
        self._logins = job.logins
        self._unstorable: dict[bytes, Request] = {}
        self._forms: set[str] = set()  # each is sent once a run

    def build(self, lease: Lease) -> Request:
        node, saved = lease.node, lease.turn.saved
        saved.body = self._body_of(node.id, saved.record) if saved.record else None
        meta = {KEY: Fetch(lease), "depth": node.depth, "download_slot": lease.host.name}
        meta["verbatim_url"] = True
        own = self._load(lease.turn.request, node.address) if lease.turn.request else None
        errback = partial(self._ended, lease, own)
        if own:
            return own.replace(url=node.address, meta=own.meta | meta, errback=errback)
        request = Request(node.address, meta=meta, errback=errback)
        request.priority = round(node.score * self._scale)
        for name, ask in _VALIDATORS.items() if saved.body is not None else ():
            if saved.record and (value := header(saved.record.headers, name)):
                request.headers[ask] = value.encode("latin-1")
        return request

    def _ended(self, lease: Lease, own: Request | None, failure: Any) -> Any:
        error, read = failure.value, fetch_of(failure.request).outcome
        outcome = outcome_of(error) or (read and read())
        if outcome is None and isinstance(error, IgnoreRequest):
            outcome = Refused(Reason.DROPPED)
        elif outcome is None:
            logger.error("Could not fetch %s: %r", lease.node.address, error)
            outcome = Failed(Reason.ERROR, repr(error))
        logger.debug("%s: %s", lease.node.address, outcome)
        if own and isinstance(outcome, Redirected):
            outcome.request = self._dump(_carried(own, lease, outcome))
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
        parent = request.meta.pop(KEY, Fetch()).parent
        own = self._dump(request.replace(url=url) if "@" in request.url else request)
        return self._intake.add_request(url + mark, parent, request.priority, own)

    def erase_sent_forms(self, store: Store) -> None:
        """Format 1 kept them."""
        with store.edit():
            for node in store.urls.with_requests() if store.notes.unsorted_requests else ():
                stored = pickle.loads(data := store.urls.request_of(node))
                if isinstance(stored, dict) and _is_secret(stored):
                    store.urls.attach(node, data, True)
                    if node.standing > State.ACTIVE:
                        store.record(node, node.standing, node.reason)
            store.note(unsorted_requests=False)

    def _dump(self, request: Request) -> OwnRequest:
        try:
            stored = request.to_dict(spider=self._spider)
            return OwnRequest(pickle.dumps(stored), _is_secret(stored))
        except (ValueError, TypeError, AttributeError, pickle.PicklingError) as error:
            if not self._unstorable:
                logger.warning("A request's callback or meta will not survive a restart: %s", error)
            self._unstorable[token := pickle.dumps(uuid.uuid4().hex)] = request
            return OwnRequest(token, bool(mark_of(request)))

    def _load(self, data: bytes, url: str) -> Request | None:
        stored = pickle.loads(data)
        if isinstance(stored, str):
            return self._unstorable.get(data)
        try:
            return request_from_dict(stored, spider=self._spider)
        except ValueError as error:  # the spider no longer has that callback
            logger.warning("%s is fetched as a plain page: %s", url, error)
            return None


def mark_of(request: Request) -> str:
    """What keeps a form apart from the page at its URL."""
    return f"#{fingerprint(request).hex()}" if request.method != "GET" or request.body else ""


def _is_secret(stored: dict[str, Any]) -> bool:
    login = {b"Authorization", b"Cookie"} & stored["headers"].keys() or "http_pass" in stored[
        "meta"
    ]
    return bool(stored["method"] != "GET" or stored["body"] or stored["cookies"] or login)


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
