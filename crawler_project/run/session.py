"""Finds out whether a login has been lost, by asking again for pages that it once opened.

Denials alone prove nothing, since a site may have an area that this user can never enter.
"""

import asyncio
from collections.abc import Callable

from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project.config.logins import Logins
from crawler_project.errors import LoginError
from crawler_project.guards.walls import is_login_address
from crawler_project.model import Node, Result
from crawler_project.page.document import Document
from crawler_project.run.attempt import KEY, Attempt, header_list
from crawler_project.run.denials import Denials
from crawler_project.run.health import Health
from crawler_project.run.parts import Component
from crawler_project.run.reading import asks_for_a_login
from crawler_project.run.recorder import Recorder
from crawler_project.store.store import Store
from crawler_project.store.turns import fetch_again

FIRST_CHECK = 6  # denials; the number doubles each time that the login proves to be live
TEMPORARY_REDIRECTS = (302, 303, 307)
LAST_CHECK = 2  # denials that are worth a check when the crawl ends


class SessionCheck(Component):
    def __init__(
        self, crawler: Crawler, store: Store, logins: Logins, recorder: Recorder, health: Health
    ) -> None:
        self._crawler, self._store, self._logins = crawler, store, logins
        self._denials: Denials = recorder.denials
        self._health = health
        self._checked, self._patience = 0, FIRST_CHECK
        self._task: asyncio.Future[None] | None = None
        self._has_seen_a_logout = False

    def start(self, when_done: Callable[[], None]) -> None:
        self._when_done = when_done
        self._denials.on_denial = lambda: self._check_after(self._patience)

    def is_pending(self) -> bool:
        """This is asked when nothing is left to fetch."""
        self._check_after(LAST_CHECK)
        if self._task is None and self._opens_nothing():
            raise LoginError(expired=True)
        return self._task is not None

    def _opens_nothing(self) -> bool:
        """A login that was dead from the start gets the public pages, and walls for the rest."""
        denials = self._denials
        if self._has_seen_a_logout or len(denials.walled_areas) < 2:
            return False
        return denials.walls >= FIRST_CHECK and denials.walls > self._store.pages.count()

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    def _check_after(self, denials: int) -> None:
        node = self._denials.latest
        if node and self._task is None and self._denials.count - self._checked >= denials:
            self._checked = self._denials.count
            self._task = asyncio.ensure_future(self._check(node))

    async def _check(self, denied: Node) -> None:
        try:
            with self._health:
                if await self._is_lost(denied):
                    self._requeue_those_sent_away()
                    raise LoginError(expired=True)
                self._patience *= 2
        finally:
            self._task = None
            self._when_done()

    def _requeue_those_sent_away(self) -> None:
        with self._store.edit():
            for node in self._store.urls.by_ids(self._denials.sent_away):
                if node.result == Result.REDIRECTED:
                    fetch_again(self._store, node)

    async def _is_lost(self, denied: Node) -> bool:
        """With no login, a part of a public site may have been closed, which loses none."""
        samples = self._store.pages.samples(denied.host)
        verdicts = [await self._is_denied(url) for url in samples if not is_login_address(url)]
        if not verdicts:
            return self._denials.walls > 0 and self._store.notes.fetched > 0
        return any(verdicts) if self._logins.cover(denied.url) else all(verdicts)

    async def _is_denied(self, url: str) -> bool:
        meta = {KEY: Attempt(), "dont_redirect": True, "verbatim_url": True}
        try:
            response = await self._crawler.engine.download_async(Request(url, meta=meta))
        except Exception:  # no answer says nothing about the login, whatever its cause
            return False
        answer = Document(url, header_list(response), response.body, status=response.status)
        from crawler_project.guards.actions import LOGS_OUT, sign_of_action  # only a login needs it

        signs = (sign_of_action(link, url, ()) for link in answer.links)
        self._has_seen_a_logout = self._has_seen_a_logout or LOGS_OUT in signs
        if answer.status in TEMPORARY_REDIRECTS and self._logins.cover(url):
            return True
        return answer.status == 403 or asks_for_a_login(answer)
