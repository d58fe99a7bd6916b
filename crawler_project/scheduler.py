"""Scrapy's scheduler, on top of the frontier."""

import asyncio
from collections import deque
from dataclasses import dataclass

from scrapy import Request, Spider
from scrapy.core.scheduler import BaseScheduler

from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.leases import Lease
from crawler_project.run.attempt import attempt_of
from crawler_project.run.health import Health
from crawler_project.run.outcomes import PutBack
from crawler_project.run.parts import Component
from crawler_project.run.recorder import Recorder
from crawler_project.run.requests import Requests
from crawler_project.run.supervisor import Supervisor
from crawler_project.urls.address import host_of


@dataclass
class FrontierScheduler(Component, BaseScheduler):
    """Builds a Request only when a slot is free, so the newest scores count.

    Its priority carries the order's score. A Request that comes back from a downloader
    middleware, such as a retry, waits its turn at the host like any other.
    """

    _frontier: Frontier
    _requests: Requests
    _recorder: Recorder
    _supervisor: Supervisor
    _health: Health

    def open(self, spider: Spider) -> None:
        self._leased: deque[Lease] = deque()
        self._alarm: asyncio.TimerHandle | None = None
        self._supervisor.start(lambda: bool(self._leased))

    def close(self, reason: str) -> None:
        self._set_alarm(None)
        self._supervisor.stop(reason)

    def has_pending_requests(self) -> bool:
        return self._supervisor.has_work()

    def enqueue_request(self, request: Request) -> bool:
        attempt = attempt_of(request)
        lease = attempt.lease
        if lease is None:
            with self._health:
                return self._requests.store(request)
        elif lease.host.problem:
            self._recorder.record(lease, PutBack())
        elif lease.is_open:
            # robots.txt may redirect to another host, whose delay holds too.
            name, elsewhere = host_of(request.url), None
            with self._health:
                elsewhere = None if name == lease.host.name else self._frontier.host_named(name)
            self._frontier.park(lease, request, attempt.wait, at=elsewhere)
            attempt.wait = 0.0
            return True
        return False

    def next_request(self) -> Request | None:
        if not self._health.is_usable:
            return None
        with self._health:
            if not self._leased:
                self._leased.extend(self._frontier.lease_all())
            while self._leased:
                lease = self._leased.popleft()
                parked: Request | None = lease.next_request
                lease.next_request = None
                if lease.is_open:
                    return parked or self._requests.build(lease)
            self._set_alarm(self._frontier.next_alarm())
        return None

    def _set_alarm(self, seconds: float | None) -> None:
        if self._alarm:
            self._alarm.cancel()
        if seconds is not None:
            self._alarm = asyncio.get_event_loop().call_later(seconds + 0.001, self._frontier.wake)
