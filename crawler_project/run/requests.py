"""Makes Scrapy Requests from leases, and stores those that a spider makes itself."""

import logging
import pickle
import uuid
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from scrapy import Request, Spider
from scrapy.utils.request import fingerprint, request_from_dict
from twisted.python.failure import Failure

from crawler_project.frontier.leases import Lease
from crawler_project.model import Node, State, header
from crawler_project.run import meta
from crawler_project.run.endings import Redirected
from crawler_project.urls.address import normalise

if TYPE_CHECKING:
    from crawler_project.run.session import Session

logger = logging.getLogger(__name__)

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


class RequestFactory:
    def __init__(self, session: "Session", spider: Spider) -> None:
        self._session, self._spider = session, spider
        self._unstorable: dict[bytes, Request] = {}

    def build(self, lease: Lease) -> Request:
        node = lease.node
        ours = {
            meta.LEASE: lease,
            "depth": node.depth,
            "verbatim_url": True,
            "download_slot": lease.host.name,
        }
        priority = round(node.score * self._session.job.strategy.order.priority_scale)
        if node.custom and (own := self._load(node)):
            errback = partial(self._ended, lease, own)
            return own.replace(url=node.address, meta=own.meta | ours, errback=errback)
        return Request(
            node.address,
            headers=self._validators(node) if node.was == State.SAVED else None,
            meta=ours,
            priority=priority,
            errback=partial(self._ended, lease, None),
        )

    def _validators(self, node: Node) -> dict[str, bytes]:
        page = self._session.store.pages.get(node.id)
        if page is None or not self._session.has_body(page.record):
            return {}
        values = {ask: header(page.record.headers, name) for name, ask in _VALIDATORS.items()}
        return {ask: value.encode("latin-1") for ask, value in values.items() if value}

    def _ended(self, lease: Lease, own: Request | None, failure: Failure) -> Any:
        ending = failure.value
        if own and isinstance(ending, Redirected):
            self._session.outcomes.settle(lease, ending, carry=self._carrier(lease, own, ending))
            return None
        self._session.outcomes.settle(lease, ending)
        return own.errback(failure) if own and own.errback else None

    def _carrier(self, lease: Lease, own: Request, hop: Redirected) -> Callable[[Node], None]:
        """A redirect's target keeps the callback, but no credentials meant for another host."""

        def carry(target: Node) -> None:
            request = own.replace()
            if hop.status not in (307, 308):
                request = request.replace(method="GET", body=b"")
            if target.host != lease.node.host:
                request = request.replace(cookies={})
                for name in "Authorization", "Cookie":
                    request.headers.pop(name, None)
            self._session.intake.attach_request(target, self._dump(request))

        return carry

    def store(self, request: Request) -> bool:
        """A GET is that URL's page. Any other request, or `dont_filter`, is fetched beside it."""
        url = normalise(request.url)
        if url is None:
            return False
        if request.dont_filter:
            url += f"#{uuid.uuid4().hex}"
        elif request.method != "GET" or request.body:
            url += f"#{fingerprint(request).hex()}"
        parent = request.meta.pop(meta.PARENT, None)
        return self._session.intake.add_request(url, parent, request.priority, self._dump(request))

    def _dump(self, request: Request) -> bytes:
        try:
            return pickle.dumps(request.to_dict(spider=self._spider))
        except (ValueError, TypeError, AttributeError, pickle.PicklingError) as error:
            if not self._unstorable:
                logger.warning("A request's callback or meta will not survive a restart: %s", error)
            self._unstorable[token := pickle.dumps(uuid.uuid4().hex)] = request
            return token

    def _load(self, node: Node) -> Request | None:
        data = self._session.store.db.one("SELECT request FROM requests WHERE id = ?", (node.id,))
        stored = pickle.loads(data)
        if isinstance(stored, str):
            return self._unstorable.get(data)
        try:
            return request_from_dict(stored, spider=self._spider)
        except ValueError as error:  # the spider no longer has that callback
            logger.warning("%s is fetched as a plain page: %s", node.address, error)
            return None
