"""Ends each lease: stores how its fetch went, then frees its slot."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

from scrapy.exceptions import IgnoreRequest

from crawler_project.frontier.leases import Lease
from crawler_project.model import Node, Via
from crawler_project.reasons import Reason, describe
from crawler_project.run import endings
from crawler_project.urls.address import hostname_of, origin_of

if TYPE_CHECKING:
    from crawler_project.run.session import Session

logger = logging.getLogger(__name__)

Change = Callable[[Node], object]


class Outcomes:
    def __init__(self, session: "Session") -> None:
        self._session, self._ledger = session, session.ledger

    def record(self, lease: Lease, change: Change) -> bool:
        """Applies `change` to the lease's node in one transaction, if the lease still holds."""
        session, stored = self._session, False
        if lease.is_open and session.is_usable:
            with session.guarded():
                with session.store.edit():
                    node = session.store.nodes.find(lease.node.url)
                    assert node is not None
                    change(node)
                stored = True
        if lease.is_open:
            session.frontier.end(lease)
        return stored

    def postpone(self, lease: Lease) -> None:
        self.record(lease, self._ledger.postponed)

    def settle(
        self, lease: Lease, ending: BaseException | None, carry: Change | None = None
    ) -> None:
        """Records a fetch that ended without a page."""
        ledger, url = self._ledger, lease.node.address
        logger.debug("%s: %s %s", url, type(ending).__name__, ending)
        match ending:
            case endings.Redirected():
                self.record(lease, lambda node: self._redirect(node, ending, carry))
            case endings.HostDown() if origin_of(url) in self._session.guessed_origins:
                plain = endings.Redirected("http" + url.removeprefix("https"), 307)
                self.settle(lease, plain, carry)
            case endings.HostDown():
                self._rest(lease, ending)
            case endings.Failed() if lease.node.is_sitemap and url.endswith("/robots.txt"):
                self.record(lease, lambda node: self.sitemaps_named(node, []))
            case endings.Failed(reason=reason, detail=detail):
                self.record(lease, lambda node: ledger.failed(node, reason, detail))
            case endings.Refused(reason=reason) | endings.OverLimit(reason=reason):
                counted, detail = isinstance(ending, endings.OverLimit), ending.detail
                self.record(lease, lambda n: ledger.refused(n, reason, detail, counted=counted))
            case endings.NotModified():
                self.record(lease, ledger.unchanged)
            case endings.Postponed():
                self.postpone(lease)
            case IgnoreRequest() | None:
                self.record(lease, lambda node: ledger.refused(node, Reason.DROPPED))
            case _:
                logger.error("Could not fetch %s: %r", url, ending)
                self.record(lease, lambda node: ledger.failed(node, Reason.ERROR, repr(ending)))

    def sitemaps_named(self, robots: Node, urls: list[str]) -> None:
        default = f"{origin_of(robots.url)}/sitemap.xml"
        self._session.intake.add_sitemaps(urls or [default], robots)
        self._ledger.read(robots, counted=False)

    def _redirect(self, node: Node, hop: endings.Redirected, carry: Change | None) -> None:
        is_seed = node.via == Via.SEED
        private = self._session.addresses.is_private(hostname_of(node.url))
        target = self._ledger.redirected(node, hop.url, set_cookie=hop.set_cookie, private=private)
        if target and carry:
            carry(target)
        if is_seed:
            self._session.seed_moved(hop.url)

    def _rest(self, lease: Lease, why: endings.HostDown) -> None:
        if not lease.is_open:
            return
        host, frontier = lease.host, self._session.frontier
        cause = why.detail or describe(why.reason)[0]
        host.problem = f"{why.reason}: {cause}"[:300]
        host.pace.rest(frontier.clock())
        with self._session.guarded():
            frontier.save_pace(host)
        self.postpone(lease)
        for waiting in [other for other in host.leases if other.gate is None]:
            self.postpone(waiting)
