"""The browser, on a thread of its own, since Scrapy's loop cannot start a process on Windows.

Requests are caught by Chromium's own Fetch domain. Playwright's routes would add CORS headers and
answer preflights, which lifts the same-origin rules.
"""

import asyncio
import sys
import threading
from base64 import b64encode
from contextlib import suppress
from importlib.resources import files
from typing import Any, cast

from playwright.async_api import Browser, Page, Playwright, async_playwright
from playwright.async_api import Error as BrowserError

from crawler_project.download.browser.finding import is_root
from crawler_project.download.browser.loading import Loading
from crawler_project.download.browser.messages import Answer
from crawler_project.download.browser.tab import Patience, Tab
from crawler_project.download.renderer import Rendered, RenderError

TO_ANSWER = 30  # seconds
TO_CLOSE = 10  # seconds
FRAME_NOTICE = 0.3  # seconds by which a frame's first request may come before the news of it

_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND",  # for whatever is not caught, as a WebSocket
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--block-new-web-contents",
]
_NOT_PASSED_ON = ("content-length", "transfer-encoding", "content-disposition", "refresh")

Cookies = list[dict[str, Any]]


class BrowserLostError(Exception):
    pass


class NoSandboxError(BrowserLostError):
    pass


class TabCrashedError(RenderError):
    """Its process died. The page may be at fault, or the system may have ended it."""


class Chromium:
    """Its coroutines are to run on its `loop`."""

    def __init__(self, path: str, user_agent: str) -> None:
        self._path, self._user_agent = path, user_agent
        if sys.platform == "win32":
            self.loop: asyncio.AbstractEventLoop = asyncio.ProactorEventLoop()
        else:
            self.loop = asyncio.SelectorEventLoop()
        self.loop.set_exception_handler(lambda *_: None)  # a closed tab leaves calls unanswered
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        self.has_sandbox = False
        self._driver: Playwright | None = None
        self._browser: Browser | None = None
        self._frames: dict[str, Loading] = {}

    async def start(self, *, needs_sandbox: bool) -> None:
        try:
            self._driver = await async_playwright().start()
            self._browser = await self._launch(self._driver, needs_sandbox=needs_sandbox)
            self._context = await self._browser.new_context(
                user_agent=self._user_agent, service_workers="block", accept_downloads=False
            )
            await self._context.add_init_script((files(__package__) / "page.js").read_text("utf-8"))
            self._session = await self._browser.new_browser_cdp_session()
            self._session.on("Fetch.requestPaused", self._serve)
            await self._session.send("Fetch.enable")
        except NoSandboxError:
            raise
        except Exception as error:  # Playwright raises plain ones when its driver dies
            raise BrowserLostError(_first_line(error)) from None

    async def _launch(self, driver: Playwright, *, needs_sandbox: bool) -> Browser:
        options: Any = {"executable_path": self._path, "args": _FLAGS, "handle_sigint": False}
        try:
            if not is_root():
                browser = await driver.chromium.launch(chromium_sandbox=True, **options)
                self.has_sandbox = True
                return browser
        except BrowserError as error:
            if "sandbox" not in str(error).lower():
                raise
        if needs_sandbox:
            raise NoSandboxError
        return await driver.chromium.launch(chromium_sandbox=False, **options)

    async def render(
        self, loading: Loading, patience: Patience, cookies: Cookies, *, is_a_shell: bool
    ) -> tuple[Rendered, Cookies]:
        page, tab, is_open = None, None, False
        try:
            async with asyncio.timeout(TO_ANSWER):  # a tab that dies as it opens never answers
                await self._add_cookies(cookies)
                page = await self._context.new_page()
                tab = Tab(page, loading, patience)
                await self._watch_frames(page, loading)
            is_open = True
            rendered = await tab.render(is_a_shell=is_a_shell)
            cookies = cast(Cookies, await self._context.cookies(loading.url))
        except Exception as error:
            await self._check_that_it_runs()
            if not is_open or (tab and tab.has_crashed):
                raise TabCrashedError("its tab crashed") from None
            raise RenderError(_first_line(error) or "it took longer than RENDER_TIMEOUT") from None
        finally:
            self._frames = {id_: each for id_, each in self._frames.items() if each is not loading}
            with suppress(Exception):
                await asyncio.wait_for(page.close() if page else asyncio.sleep(0), TO_CLOSE)
        return rendered, cookies

    async def _add_cookies(self, cookies: Cookies) -> None:
        for cookie in cookies:
            with suppress(BrowserError):  # it refuses some that servers set
                await self._context.add_cookies([cast(Any, cookie)])

    async def _check_that_it_runs(self) -> None:
        """A browser that dies can make a page fail in any way, so each failure is checked."""
        try:
            await asyncio.wait_for(self._context.cookies(), TO_ANSWER)
        except Exception as error:
            raise BrowserLostError(_first_line(error) or "it does not answer") from None

    async def _watch_frames(self, page: Page, loading: Loading) -> None:
        def attached(event: dict[str, Any]) -> None:
            self._frames[event["frameId"]] = loading

        session = await self._context.new_cdp_session(page)
        session.on("Page.frameAttached", attached)
        await session.send("Page.enable")
        loading.main_frame = (await session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._frames[loading.main_frame] = loading

    async def _serve(self, paused: dict[str, Any]) -> None:
        """What belongs to no tab, such as the browser's own traffic, is refused."""
        frame = paused.get("frameId", "")
        if frame not in self._frames:
            await asyncio.sleep(FRAME_NOTICE)
        answer = await self._frames[frame].answer(paused) if frame in self._frames else None
        request = {"requestId": paused["requestId"]}
        with suppress(BrowserError):  # the tab may have closed, or the headers may be unusable
            if answer:
                await self._session.send("Fetch.fulfillRequest", request | _for_chromium(answer))
                return
        with suppress(BrowserError):
            await self._session.send("Fetch.failRequest", request | {"errorReason": "Aborted"})

    async def close(self) -> None:
        with suppress(Exception):  # it may be dead already
            if self._browser:
                await asyncio.wait_for(self._browser.close(), TO_CLOSE)
        with suppress(Exception):
            if self._driver:
                await asyncio.wait_for(self._driver.stop(), TO_CLOSE)


def _for_chromium(answer: Answer) -> dict[str, Any]:
    lines = (
        f"{name}: {value}" for name, value in answer.headers if name.lower() not in _NOT_PASSED_ON
    )
    return {
        "responseCode": answer.status,
        "responsePhrase": "OK",
        "binaryResponseHeaders": b64encode("\0".join(lines).encode("latin-1")).decode(),
        "body": b64encode(answer.body).decode(),
    }


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
