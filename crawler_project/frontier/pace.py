"""When a host may be asked next. Times are seconds on a monotonic clock."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime

from crawler_project.page.http_dates import http_date

TRANSIT = 0.05  # a server may see a request this long after it was sent
FIRST_PENALTY, MAX_PENALTY = 1.0, 30.0
MAX_ASKED = 7 * 86400.0
ANSWERS_WAITED, MAX_ADAPTED = 5, 60.0  # an adaptive delay, in times of an answer and in seconds
SMOOTHING = 0.3  # the latest answer's share of the mean
FIRST_REST, MAX_REST = 30.0, 1800.0


@dataclass(slots=True)
class Pace:
    delay: float
    concurrency: int
    adapts: bool = False
    answer_time: float = 0.0  # a running mean
    ready_at: float = 0.0
    sent_at: float = -math.inf  # of its last request
    in_flight: int = 0
    unsent: int = 0  # in flight but still connecting, so the delay has not begun
    penalty: float = 0.0  # a longer delay after a 429 or 503, which wears off
    give_ups: int = 0  # URLs in a row that it turned away until their retries ran out
    pushed_at: float = 0.0
    rests: int = 0
    asked_until: float = 0.0  # by its Retry-After

    @property
    def gap(self) -> float:
        adapted = min(ANSWERS_WAITED * self.answer_time, MAX_ADAPTED) if self.adapts else 0.0
        return max(self.delay, self.penalty, adapted)

    @property
    def busy(self) -> bool:
        most = 1 if self.adapts else self.concurrency
        return self.in_flight >= most or (self.unsent > 0 and self.gap > 0)

    def wait_until(self, moment: float) -> None:
        self.ready_at = max(self.ready_at, moment)

    def sent(self, now: float) -> None:
        self.sent_at = now
        self.wait_until(now + self.gap + TRANSIT if self.gap else now)

    def received(self, sending_at: float, now: float) -> None:
        took = now - sending_at
        self.answer_time += (took - self.answer_time) * (SMOOTHING if self.answer_time else 1)
        if self.adapts:
            self.wait_until(now + self.gap)

    def slow_to(self, delay: float) -> None:
        """A longer delay holds from the last request on, though that may still be out."""
        if delay > self.delay:
            self.delay = delay
            self.sent(self.sent_at)

    def answered(self) -> None:
        self.give_ups = self.rests = 0
        self.penalty = self.penalty * 0.75 if self.penalty > 0.1 else 0.0

    def push_back(self, sent_at: float, now: float, wait: float | None, *, again: bool) -> None:
        """The host said 429 or 503. One URL's retries, or one burst of requests, count once."""
        if sent_at >= self.pushed_at and not (again and self.penalty):
            self.penalty = min(max(2 * self.penalty, FIRST_PENALTY), MAX_PENALTY)
            self.pushed_at = now
        self.asked_until = max(self.asked_until, now + min(wait or 0.0, MAX_ASKED))
        self.wait_until(max(self.asked_until, now + self.penalty))

    def rest(self, now: float) -> None:
        self.wait_until(now + min(FIRST_REST * 2**self.rests, MAX_REST))
        self.rests += 1


def retry_after(value: str | None) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    value = (value or "").strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return float(value)
    moment = http_date(value)
    return max(0.0, (moment - datetime.now(UTC)).total_seconds()) if moment else None
