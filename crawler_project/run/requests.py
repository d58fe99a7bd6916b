"""Makes Scrapy Requests from leases, and stores those that a spider makes itself."""

import logging
import pickle
import uuid
from functools import partial
from typing import Any

from scrapy import Request, Spider
from scrapy.exceptions import IgnoreRequest
from scrapy.utils.request import fingerprint, request_from_dict
from twisted.python.failure import Failure

from crawler_project.frontier.intake import Intake
from crawler_project.frontier.leases import Lease
from crawler_project.job.job import Job
from crawler_project.model import header
from crawler_project.reasons import Reason
from crawler_project.run.backends import Backend
from crawler_project.run.fetch import KEY, Ended, Fetch
from crawler_project.run.outcomes import Failed, Redirected, Refused
from crawler_project.run.parts import Component
from crawler_project.run.recorder import Recorder
from crawler_project.urls.address import host_of, normalise

logger = logging.getLogger(__name__)

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class Requests(Component):
    def __init__(
        self, spider: Spider, job: Job, intake: Intake, recorder: Recorder, backend: Backend
    ) -> None:
        self._spider, self._scale = spider, job.strategy.order.priority_scale
        self._intake, self._recorder, self._has_body = intake, recorder, backend.has_body
        self._unstorable: dict[bytes, Request] = {}

    def build(self, lease: Lease) -> Request:
        node, saved = lease.node, lease.turn.saved
        if saved and not self._has_body(saved):
            lease.turn, saved = lease.turn._replace(saved=None), None
        meta = {KEY: Fetch(lease), "depth": node.depth, "download_slot": lease.host.name}
        meta["verbatim_url"] = True
        own = self._load(lease.turn.request, node.address) if lease.turn.request else None
        errback = partial(self._ended, lease, own)
        if own:
            return own.replace(url=node.address, meta=own.meta | meta, errback=errback)
        request = Request(node.address, meta=meta, errback=errback)
        request.priority = round(node.score * self._scale)
        for name, ask in _VALIDATORS.items() if saved else ():
            if saved and (value := header(saved.headers, name)):
                request.headers[ask] = value.encode("latin-1")
        return request

    def _ended(self, lease: Lease, own: Request | None, failure: Failure) -> Any:
        if isinstance(error := failure.value, Ended):
            outcome = error.outcome
        elif isinstance(error, IgnoreRequest):
            outcome = Refused(Reason.DROPPED)
        else:
            logger.error("Could not fetch %s: %r", lease.node.address, error)
            outcome = Failed(Reason.ERROR, repr(error))
        logger.debug("%s: %s", lease.node.address, outcome)
        if own and isinstance(outcome, Redirected):
            outcome.request, own = self._dump(_carried(own, lease, outcome)), None
        self._recorder.record(lease, outcome)
        return own.errback(failure) if own and own.errback else None

    def store(self, request: Request) -> bool:
        """A GET is that URL's page. Any other request, or `dont_filter`, is fetched beside it."""
        url = normalise(request.url)
        if url is None:
            return False
        if request.dont_filter:
            url += f"#{uuid.uuid4().hex}"
        elif request.method != "GET" or request.body:
            url += f"#{fingerprint(request).hex()}"
        parent = request.meta.pop(KEY, Fetch()).parent
        return self._intake.add_request(url, parent, request.priority, self._dump(request))

    def _dump(self, request: Request) -> bytes:
        try:
            return pickle.dumps(request.to_dict(spider=self._spider))
        except (ValueError, TypeError, AttributeError, pickle.PicklingError) as error:
            if not self._unstorable:
                logger.warning("A request's callback or meta will not survive a restart: %s", error)
            self._unstorable[token := pickle.dumps(uuid.uuid4().hex)] = request
            return token

    def _load(self, data: bytes, url: str) -> Request | None:
        stored = pickle.loads(data)
        if isinstance(stored, str):
            return self._unstorable.get(data)
        try:
            return request_from_dict(stored, spider=self._spider)
        except ValueError as error:  # the spider no longer has that callback
            logger.warning("%s is fetched as a plain page: %s", url, error)
            return None


def _carried(own: Request, lease: Lease, hop: Redirected) -> Request:
    """A redirect's target keeps the callback, but no credentials meant for another host."""
    request = own.replace() if hop.status in (307, 308) else own.replace(method="GET", body=b"")
    if host_of(hop.url) != lease.host.name:
        request = request.replace(cookies={})
        for name in "Authorization", "Cookie":
            request.headers.pop(name, None)
    return request
