"""Starts the browser when the first page needs it, and hands it pages."""

import asyncio
import logging
from contextlib import suppress

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.config.config import Config
from crawler_project.download.browser.chromium import (
    BrowserLostError,
    Chromium,
    NoSandboxError,
    TabCrashedError,
)
from crawler_project.download.browser.cookies import SharedCookies
from crawler_project.download.browser.finding import find_browser
from crawler_project.download.browser.loading import Loading
from crawler_project.download.browser.messages import Answer, on_loop
from crawler_project.download.browser.tab import Patience
from crawler_project.download.browser.traffic import Traffic
from crawler_project.download.jars import Jars
from crawler_project.download.renderer import STILL_QUEUED, Rendered, Renderer, RendererLostError
from crawler_project.page.document import Document
from crawler_project.reasons import NoBrowser
from crawler_project.run.attempt import Ended, attempt_of, header_list
from crawler_project.run.health import Health
from crawler_project.run.outcomes import PutBack

logger = logging.getLogger(__name__)

TABS = 4


class BrowserRenderer(Renderer):
    def __init__(self, crawler: Crawler, config: Config, jars: Jars, health: Health) -> None:
        super().__init__(crawler)
        self._health, self._jars = health, jars
        self._is_by_default = config.arguments.render != "browser"
        self._traffic = Traffic(crawler, config.logins, is_by_default=self._is_by_default)
        self._patience = Patience(self.wait, self.timeout, self.settings.getint("RENDER_MAX_STEPS"))
        self._path = find_browser(self.settings["BROWSER_PATH"]) or ""
        self._chromium: Chromium | None = None
        self._starting, self._tabs = asyncio.Lock(), asyncio.Semaphore(TABS)

    async def render(self, request: Request, plain: Response, *, is_a_shell: bool) -> Rendered:
        async with self._tabs:
            if self._health.error or not self.crawler.crawling:
                raise Ended(PutBack())
            chromium = None
            try:
                chromium = await self._running()
                rendered = await self._render_twice_if_need_be(chromium, request, plain, is_a_shell)
            except BrowserLostError as error:
                if chromium in (None, self._chromium):  # or else another tab has noticed it first
                    self.deaths += 1
                    await self.close()
                cause = NoBrowser.SANDBOX if isinstance(error, NoSandboxError) else NoBrowser.BROKEN
                message = f"The browser ({self._path}) is not running: {error}. {STILL_QUEUED}"
                raise RendererLostError(message, cause) from None
            if not self.crawler.crawling:  # what it asked for meanwhile was refused
                raise Ended(PutBack())
            return rendered

    async def _render_twice_if_need_be(
        self, chromium: Chromium, request: Request, plain: Response, is_a_shell: bool
    ) -> Rendered:
        """A page is blamed for a crash only when it crashes a second tab too."""
        with suppress(TabCrashedError):
            rendered = await self._render(chromium, request, plain, is_a_shell)
            if not rendered.has_crashed:
                return rendered
        return await self._render(chromium, request, plain, is_a_shell)

    async def _render(
        self, chromium: Chromium, request: Request, plain: Response, is_a_shell: bool
    ) -> Rendered:
        answer = _as_an_answer(request, plain)
        loading = Loading(request.url, answer, self._traffic, asyncio.get_running_loop())
        has_cookies = self.settings.getbool("COOKIES_ENABLED")
        cookies = self._cookies.for_the_browser(request) if has_cookies else []
        work = chromium.render(loading, self._patience, cookies, is_a_shell=is_a_shell)
        rendered, cookies = await on_loop(chromium.loop, work)
        self._cookies.take_from_the_browser(request, cookies)
        return rendered

    async def _running(self) -> Chromium:
        async with self._starting:
            if self._chromium is None:
                chromium = self._chromium = Chromium(self._path, self.settings["USER_AGENT"])
                self._cookies = SharedCookies(self._jars)
                needs_sandbox = self._is_by_default and self.settings.getbool("BROWSER_SANDBOX")
                await on_loop(chromium.loop, chromium.start(needs_sandbox=needs_sandbox))
                if not chromium.has_sandbox:
                    logger.warning("Chromium cannot have its sandbox here, and runs without it.")
            assert self._chromium is not None
            return self._chromium

    async def close(self) -> None:
        chromium, self._chromium = self._chromium, None
        if chromium:
            await on_loop(chromium.loop, chromium.close())


def _as_an_answer(request: Request, plain: Response) -> Answer:
    """The browser is told what the crawler has found the page to be. It has the cookies already."""
    document = Document(request.url, header_list(plain), plain.body)
    headers = [h for h in document.headers if h[0].lower() not in ("content-type", "set-cookie")]
    headers.append(("Content-Type", f"{document.media_type}; charset={document.charset}"))
    return Answer(200, headers, plain.body, attempt_of(request).private)
