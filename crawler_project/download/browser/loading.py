"""Answers one tab's requests, and keeps count of them."""

import asyncio
import re
from base64 import b64decode
from dataclasses import dataclass, field
from typing import Any

from crawler_project.download.browser.messages import REFUSED, Answer, Wanted, on_loop
from crawler_project.download.browser.traffic import Traffic
from crawler_project.urls.address import domain_of, hostname_of, normalise, without_route

MAX_REQUESTS = 1000
MAX_RELOADS = 2  # as after a script has set a cookie
POLLS = 3  # requests for one address, after which it is no sign that the page is still loading

_STAY = Answer(204)  # to a navigation
_DATA = ("XHR", "Fetch", "Script")


@dataclass
class Loading:
    url: str
    _plain: Answer
    _traffic: Traffic
    _crawlers_loop: asyncio.AbstractEventLoop
    main_frame: str = ""
    stays: bool = False  # it has settled, so it is no redirect if it now tries to leave
    is_pressing: bool = False
    is_guessing: bool = False  # the pressed control does not say that it brings more

    open: int = 0
    activity: int = 0  # rises as requests begin and end
    moved_to: str | None = None
    left_for: list[str] = field(default_factory=list)
    lost: str | None = None  # data of its own site that could not be had
    was_refused: bool = False  # such data, by a rule
    _navigations: int = 0
    _asked: list[str] = field(default_factory=list)
    _endpoints: set[str] = field(default_factory=set)
    _public: set[str] = field(
        default_factory=set
    )  # frames and requests that a public host answered

    @property
    def is_over_its_limit(self) -> bool:
        return len(self._asked) > MAX_REQUESTS

    async def answer(self, paused: dict[str, Any]) -> Answer | None:
        """This takes Chromium's Fetch.requestPaused. None means that the request fails."""
        wanted = self._wanted(paused)
        if wanted.type == "Document" and paused["frameId"] == self.main_frame:
            return await self._navigate(wanted)
        answer = await self._fetch(wanted) if self._traffic.allows(wanted) else REFUSED
        if answer is REFUSED:
            self.was_refused |= self._is_own_data(wanted)
            return None
        if answer and not answer.is_private:
            self._public.add(paused["frameId" if wanted.type == "Document" else "requestId"])
        return answer

    def _wanted(self, paused: dict[str, Any]) -> Wanted:
        request = paused["request"]
        sources = paused["frameId"], paused.get("redirectedRequestId")
        return Wanted(
            request["url"],
            request["method"],
            {name.lower(): value for name, value in request["headers"].items()},
            b"".join(b64decode(e.get("bytes", "")) for e in request.get("postDataEntries", ())),
            paused["resourceType"],
            self.url,
            is_trusted=self._plain.is_private and self._public.isdisjoint(sources),
            is_from_a_press=self.is_pressing,
            is_a_guess=self.is_guessing,
            is_known=_endpoint(request["method"], request["url"]) in self._endpoints,
        )

    async def _navigate(self, wanted: Wanted) -> Answer | None:
        """The first is the page itself. A later one is for the crawler to follow."""
        self._navigations += 1
        if self._navigations == 1:
            return self._plain
        target = normalise(wanted.url)
        if target is None or wanted.method != "GET":
            return _STAY
        if self.stays:
            self.left_for.append(target)
        elif target != without_route(self.url):
            self.moved_to = target
        elif self._navigations <= 1 + MAX_RELOADS:
            answer = await self._fetch(wanted)
            return answer if answer and answer.status == 200 else _STAY
        return _STAY

    async def _fetch(self, wanted: Wanted) -> Answer | None:
        address = wanted.url if self.stays else re.sub(r"\d{10,}|0\.\d+", "", wanted.url)
        is_news = int(self.is_pressing or self._asked.count(address) < POLLS)
        self._asked.append(address)
        if self.is_over_its_limit:
            return None
        if not self.stays:
            self._endpoints.add(_endpoint(wanted.method, wanted.url))
        self.open, self.activity = self.open + is_news, self.activity + is_news
        try:
            answer = await on_loop(self._crawlers_loop, self._traffic.fetch(wanted))
        finally:
            self.open, self.activity = self.open - is_news, self.activity + is_news
        has_failed = answer is None or answer.status >= 500 or answer.status == 429
        if has_failed and self._is_own_data(wanted):
            self.lost = wanted.url
        return answer

    def _is_own_data(self, wanted: Wanted) -> bool:
        url = normalise(wanted.url)
        return wanted.type in _DATA and url is not None and _site_of(url) == _site_of(self.url)


def _endpoint(method: str, url: str) -> str:
    return f"{method} {re.sub('[0-9]+', '', url.partition('?')[0])}"


def _site_of(url: str) -> str:
    return domain_of(hostname_of(url))
