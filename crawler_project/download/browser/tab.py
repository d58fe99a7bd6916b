"""Shows one page: waits until it has settled, and then scrolls and presses for more."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page

from crawler_project.download.browser.loading import Loading
from crawler_project.download.renderer import Rendered, RenderError
from crawler_project.guards.actions import label_acts
from crawler_project.reasons import Reason

LOOK_EVERY = 0.1  # seconds
LOOKS = 4  # that must agree. On a busy machine they take longer, as the page does.
WHILE_BLANK = 3.0  # seconds of quiet, before a page that shows nothing counts as settled
WHILE_OPEN = 6.0  # and before a request that is still open is taken for a long poll
IDLE_PRESSES = 3
NEXT_TO_NOTHING = 100  # characters


class Patience(NamedTuple):
    quiet: float
    timeout: float
    steps: int


@dataclass
class _Look:
    size: list[int]
    is_parsed: bool
    is_empty: bool
    is_thin: bool
    says_loading: bool
    has_timers: bool


class Tab:
    def __init__(self, page: Page, loading: Loading, patience: Patience) -> None:
        self._page, self._loading, self._patience = page, loading, patience
        self._known: dict[str, Any] = {}  # how many lines and links the page has shown so far
        self._idle_presses = 0
        self._cut_by: Reason | None = None
        self.has_crashed = False
        page.on("crash", self._note_the_crash)

    def _note_the_crash(self, page: Page) -> None:
        self.has_crashed = True

    async def render(self, *, is_a_shell: bool) -> Rendered:
        async with asyncio.timeout(self._patience.timeout + self._patience.quiet):
            await self._page.goto(self._loading.url, wait_until="commit", timeout=0)
            look = await self._settle()
            if self._loading.moved_to:
                return Rendered(moved_to=self._loading.moved_to)
            self._check(look)
            is_starved = look is not None and self._is_starved(look)
            self._known = await self._ask("keep()")
            result = await self._ask("result(value)", is_a_shell)
        try:
            await self._go_on()
            async with asyncio.timeout(self._patience.timeout):
                result = await self._ask("result(value)", is_a_shell)
        except (TimeoutError, BrowserError):
            self._cut_by = Reason.BROKE_OFF
        links = [*result["links"], *((url, "") for url in self._loading.left_for)]
        html = _with_lines(result["html"], result["replaced"]) + "".join(map(_as_a_link, links))
        if is_starved:
            return Rendered(html, cut_by=Reason.NEEDS_BROWSER)
        cut_by = Reason.MORE_TO_LOAD if self._loading.is_over_its_limit else self._cut_by
        return Rendered(html, cut_by=cut_by, has_crashed=self.has_crashed)

    async def _ask(self, call: str, value: object = None) -> Any:
        return await self._page.evaluate(f"value => __dowser.{call}", value)

    def _check(self, look: _Look | None) -> None:
        if look is None or (look.is_thin and look.says_loading):
            raise RenderError("it never stopped loading")
        if look.is_thin and self._loading.lost:
            raise RenderError(f"it could not load {self._loading.lost}")

    def _is_starved(self, look: _Look) -> bool:
        """Some of its own data has not come, and that shows."""
        has_gone_without = self._loading.was_refused or self._loading.lost is not None
        return has_gone_without and (look.says_loading or look.size[0] < NEXT_TO_NOTHING)

    async def _settle(self) -> _Look | None:
        began = changed = time.monotonic()
        look, last, looks = None, None, 0
        while time.monotonic() < began + self._patience.timeout / 2 and not self._loading.moved_to:
            with suppress(BrowserError):  # it may be reloading
                look = _Look(**await self._ask("look()"))
            if self._page.is_closed() or self.has_crashed:
                break
            state = look and look.size, self._loading.activity
            if state != last:
                last, changed, looks = state, time.monotonic(), 0
            looks += 1
            if look and looks >= LOOKS and self._has_settled(look, time.monotonic() - changed):
                break
            await asyncio.sleep(LOOK_EVERY)
        return look

    def _has_settled(self, look: _Look, quiet: float) -> bool:
        is_unfinished = look.is_thin or look.says_loading
        if not look.is_parsed or (is_unfinished and look.has_timers):
            return False
        if self._loading.open:
            return not is_unfinished and quiet >= WHILE_OPEN
        if look.is_empty or (look.is_thin and look.says_loading):
            return quiet >= max(WHILE_BLANK, self._patience.quiet)
        return quiet >= self._patience.quiet

    async def _go_on(self) -> None:
        self._loading.stays, self._loading.lost = True, None
        for _ in range(self._patience.steps):
            async with asyncio.timeout(2 * self._patience.timeout):
                if not (await self._scroll() or await self._press()):
                    return
        if self._patience.steps:
            self._cut_by = Reason.MORE_TO_LOAD

    async def _scroll(self) -> bool:
        return await self._ask("scroll()") and await self._has_brought_more()

    async def _press(self) -> bool:
        while self._idle_presses < IDLE_PRESSES:
            controls = enumerate(await self._ask("controls()"))
            harmless = next((each for each in controls if not label_acts(each[1][0])), None)
            if harmless is None:
                return False
            place, (label, says_more) = harmless
            self._loading.is_pressing, self._loading.is_guessing = True, not says_more
            await self._ask("press(value)", place)
            if await self._has_brought_more():
                return True
            await self._ask("passOver(value)", label)
            self._idle_presses += 1
        return False

    async def _has_brought_more(self) -> bool:
        await self._settle()
        before, now = self._known, await self._ask("keep()")
        self._known = now
        if self._loading.lost:
            self._cut_by = Reason.BROKE_OFF
        has_new_text = now["lines"] > before["lines"] and (
            now["is_kept"] or self._loading.is_pressing
        )
        return bool(now["links"] > before["links"] or has_new_text)


def _with_lines(html: str, lines: list[str]) -> str:
    """What a press has shown in the place of other text goes at the end of the content."""
    end = next((place for place in map(html.rfind, ("</main>", "</body>")) if place > 0), len(html))
    return html[:end] + "".join(f"<p>{escape(line)}</p>" for line in lines) + html[end:]


def _as_a_link(link: tuple[str, str]) -> str:
    """A link that the page showed on the way is followed, and adds nothing to its text."""
    return f'<link rel="next" href="{escape(link[0])}" title="{escape(link[1][:200])}">'
