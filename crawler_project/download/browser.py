"""Renders in Chromium. The browser has no network of its own: the crawler fetches for it."""

import asyncio
import shutil
from contextlib import suppress
from dataclasses import dataclass, field

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from crawler_project.details import Detail
from crawler_project.download.renderer import RESOURCE_SLOT, STILL_QUEUED, Renderer
from crawler_project.errors import DowserError, MissingExtraError
from crawler_project.reasons import Reason
from crawler_project.run.attempt import KEY, Attempt, Ended, attempt_of, location_of
from crawler_project.run.health import Health
from crawler_project.run.outcomes import Failed, PutBack, Redirected
from crawler_project.urls.address import normalise

try:
    from playwright.async_api import Error as BrowserError
    from playwright.async_api import Page, Route
    from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler
    from scrapy_playwright.page import PageMethod
except ImportError:
    raise MissingExtraError("render=browser", "browser") from None

TABS = 4
MAX_RESOURCES, MAX_HOPS = 300, 10  # for one page, and for one resource

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_UNNEEDED = ("image", "media", "font")
_BROWSERS_OWN = ("accept-encoding", "user-agent", "host", "content-length")
_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",  # for whatever gets past the routes, as a WebSocket
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
]


@dataclass
class _Tab:
    request: Request
    plain: Response
    page: Page | None = None
    deadline: asyncio.Timeout | None = None
    opened: bool = False
    moved_to: str | None = None
    started: int = 0
    loading: set[Route] = field(default_factory=set)


class BrowserRenderer(Renderer):
    def __init__(self, crawler: Crawler, health: Health) -> None:
        super().__init__(crawler)
        self._health = health
        self._handler = ScrapyPlaywrightDownloadHandler(crawler)
        self._path = find_browser(self.settings["BROWSER_PATH"])
        config = self._handler.config
        config.launch_options |= {"executable_path": self._path, "handle_sigint": False}
        config.launch_options["args"] = [*config.launch_options.get("args", ()), *_FLAGS]
        config.navigation_timeout_ms, config.target_closed_max_retries = 0, 0
        self._tabs = asyncio.Semaphore(TABS)

    async def render(self, request: Request, plain: Response) -> str:
        tab = _Tab(request, plain)
        async with self._tabs:
            if self._health.error or not self.crawler.crawling:
                raise Ended(PutBack())
            try:
                async with asyncio.timeout(self.timeout + self.wait) as tab.deadline:
                    response = await self._handler.download_request(self._request_for(tab))
            except Exception as error:  # Playwright raises plain ones when its driver dies
                if not tab.moved_to:
                    raise self._blame(error) from None
            finally:
                tab.deadline = None
                await self._close_tab(tab)
        if tab.moved_to:
            raise Ended(Redirected(tab.moved_to, 302))
        return str(response.text)

    def _request_for(self, tab: _Tab) -> Request:
        async def prepare(page: Page, _: Request) -> None:
            tab.page = page
            await page.route("**", lambda route: self._serve(tab, route))

        async def settle(_: Page) -> None:
            """Waits until nothing has been loading for RENDER_WAIT, or half the time is up."""
            with suppress(TimeoutError):
                async with asyncio.timeout(self.timeout / 2):
                    seen = -1
                    while (tab.loading or seen != tab.started) and not tab.moved_to:
                        seen = tab.started
                        await asyncio.sleep(max(self.wait, 0.05))

        context = {"service_workers": "block", "user_agent": self.settings["USER_AGENT"]}
        playwright = {
            "playwright": True,
            "playwright_context_kwargs": context,
            "playwright_page_init_callback": prepare,
            "playwright_page_goto_kwargs": {"wait_until": "domcontentloaded"},
            "playwright_page_methods": [PageMethod(settle)],
        }
        return Request(tab.request.url, meta=playwright | {"verbatim_url": True})

    async def _serve(self, tab: _Tab, route: Route) -> None:
        wanted = route.request
        tab.started += 1
        tab.loading.add(route)
        with suppress(BrowserError):  # the tab may have closed meanwhile
            if wanted.is_navigation_request() and wanted.frame.parent_frame is None:
                await self._navigate(tab, route)
            elif response := await self._fetch(tab, route):
                await _fulfil(route, response)
            else:
                await route.abort()
        tab.loading.discard(route)

    async def _navigate(self, tab: _Tab, route: Route) -> None:
        """The first is the page itself. A later one is a redirect, which the crawler follows."""
        if not tab.opened:
            tab.opened = True
            await _fulfil(route, tab.plain)
            return
        url = normalise(route.request.url)
        if url and url != tab.request.url:
            tab.moved_to = url
            if tab.deadline and not tab.deadline.expired():
                tab.deadline.reschedule(0)  # there is nothing more to wait for
        await route.fulfill(status=204)  # the browser stays where it is

    async def _fetch(self, tab: _Tab, route: Route) -> Response | None:
        """Through the middlewares, so robots.txt and the address rule hold at every hop."""
        wanted = route.request
        if wanted.resource_type in _UNNEEDED or tab.started > MAX_RESOURCES:
            return None
        headers = {k: v for k, v in wanted.headers.items() if k not in _BROWSERS_OWN}
        url, method, body = normalise(wanted.url), wanted.method, wanted.post_data_buffer
        trusted = attempt_of(tab.request).private
        for _ in range(MAX_HOPS):
            if url is None:
                break
            ours = {"download_slot": RESOURCE_SLOT, KEY: Attempt(trusted=trusted)}
            ours |= dict.fromkeys(["verbatim_url", "dont_redirect", "dont_retry"], True)
            request = Request(url, method=method, headers=headers, body=body, meta=ours)
            try:
                response = await self.crawler.engine.download_async(request)
            except (IgnoreRequest, RuntimeError):  # RuntimeError: the crawl has ended
                break
            if not 300 <= response.status < 400:
                return response
            url, method, body, headers = location_of(response), "GET", None, {}
            trusted = attempt_of(request).private
        return None

    def _blame(self, error: Exception) -> Exception:
        cause = (str(error) or "it took longer than RENDER_TIMEOUT").splitlines()[0]
        browser = getattr(self._handler, "browser", None)
        if browser and browser.is_connected() and "closed" not in cause:
            return Ended(Failed(Reason.RENDER, Detail.TEXT.of(text=cause)))
        return DowserError(f"The browser ({self._path}) is not running: {cause}. {STILL_QUEUED}")

    async def _close_tab(self, tab: _Tab) -> None:
        if tab.page:
            with suppress(Exception):
                await asyncio.wait_for(tab.page.close(), 5)

    async def close(self) -> None:
        with suppress(Exception):  # it may be dead already
            await asyncio.wait_for(self._handler.close(), 10)


async def _fulfil(route: Route, response: Response) -> None:
    headers = {
        name.decode("latin-1"): b"\n".join(values).decode("latin-1")
        for name, values in response.headers.items()
        if name not in (b"Content-Length", b"Transfer-Encoding", b"Content-Disposition")
    }
    await route.fulfill(status=response.status, headers=headers, body=response.body)


def find_browser(setting: str) -> str:
    found = next(filter(None, map(shutil.which, [setting] if setting else _NAMES)), None)
    if found is None:
        where = f"at BROWSER_PATH={setting}" if setting else "on PATH"
        raise DowserError(
            f"render=browser needs Chromium or Chrome, and there is none {where}. "
            "Install one, or name it with -s BROWSER_PATH=/path/to/chromium."
        )
    return found
