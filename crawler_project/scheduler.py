"""Scrapy's scheduler, on top of the frontier."""

import asyncio
from collections import deque

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler

from crawler_project.frontier.leases import Lease
from crawler_project.run import meta
from crawler_project.run.component import Component
from crawler_project.run.requests import RequestFactory
from crawler_project.urls.address import host_of


class FrontierScheduler(Component, BaseScheduler):
    """Builds a Request only when a slot is free, so the newest scores count.

    Its priority carries the order's score. A Request that comes back from a downloader
    middleware, such as a retry, waits its turn at the host like any other.
    """

    def open(self, spider: Spider) -> None:
        self._requests = RequestFactory(self.session, spider)
        self._leased: deque[Lease] = deque()
        self._alarm: asyncio.TimerHandle | None = None
        self.session.start(self.crawler, self.wake, lambda: bool(self._leased))

    def close(self, reason: str) -> None:
        if self._alarm:
            self._alarm.cancel()
        self.session.stop(reason)

    def has_pending_requests(self) -> bool:
        return self.session.has_work()

    def enqueue_request(self, request: Request) -> bool:
        lease: Lease | None = request.meta.get(meta.LEASE)
        if lease is None:
            with self.session.guarded():
                return self._requests.store(request)
        elif lease.is_open and lease.host.problem:
            self.session.outcomes.postpone(lease)
        elif lease.is_open:
            frontier, name = self.session.frontier, host_of(request.url)
            # robots.txt may redirect to another host, whose delay holds too.
            elsewhere = None if name == lease.host.name else frontier.host_named(name)
            frontier.park(lease, request, request.meta.pop(meta.WAIT, 0.0), at=elsewhere)
            return True
        return False

    def next_request(self) -> Request | None:
        if not self.session.is_usable:
            return None
        with self.session.guarded():
            if not self._leased:
                self._leased.extend(self.session.frontier.lease_all())
            while self._leased:
                lease = self._leased.popleft()
                parked: Request | None = lease.parcel
                lease.parcel = None
                if lease.is_open:
                    return parked or self._requests.build(lease)
            self._set_alarm(self.session.frontier.next_alarm())
        return None

    def _set_alarm(self, seconds: float | None) -> None:
        if self._alarm:
            self._alarm.cancel()
        if seconds is not None:
            self._alarm = asyncio.get_event_loop().call_later(seconds + 0.001, self.wake)

    def wake(self) -> None:
        """The engine would sleep until its next heartbeat, and has no public way to wake it."""
        if slot := self.crawler.engine._slot:
            slot.nextcall.schedule()
