"""Fetches what a page loads, through the middlewares, so robots.txt and the address rule hold."""

import asyncio
import re
from dataclasses import replace

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from crawler_project.config.logins import Logins
from crawler_project.download.browser.messages import REFUSED, Answer, Wanted
from crawler_project.download.renderer import RESOURCE_SLOT
from crawler_project.guards.actions import sign_of_action
from crawler_project.model import Link
from crawler_project.run.attempt import KEY, Attempt, header_list, outcome_of
from crawler_project.run.outcomes import Refused
from crawler_project.urls.address import normalise, path_of, without_route

KEPT_BYTES = 64 << 20  # of scripts and styles

_NEEDED = ("Document", "Script", "Stylesheet", "XHR", "Fetch", "Preflight", "Other")
_CODE = ("Script", "Stylesheet")
_READING = ("GET", "HEAD", "OPTIONS")
_PAGING = re.compile(r"(?:page|offset|cursor|start|after|before|skip|[?&]p)\w{0,6}[=/-]", re.I)
_ENDS_IN_A_NUMBER = re.compile(r"\d(?:\.\w+)?/?$")
_NOT_PASSED_ON = ("accept-encoding", "host", "content-length", "user-agent")


class Traffic:
    def __init__(self, crawler: Crawler, logins: Logins, *, is_by_default: bool) -> None:
        self._crawler, self._logins, self._is_by_default = crawler, logins, is_by_default
        self._allows_actions = crawler.settings.getbool("ALLOW_ACTION_LINKS")
        self._kept: dict[tuple[object, ...], asyncio.Future[Answer | None]] = {}
        self._kept_bytes = 0

    def allows(self, wanted: Wanted) -> bool:
        if not _may_bring_text(wanted):
            return False
        has_login = self._logins.cover(wanted.url) or self._logins.cover(wanted.page)
        if wanted.method not in _READING and not self._may_write(wanted, has_login=has_login):
            return False
        if wanted.is_a_guess and not (wanted.is_known or _asks_for_a_part(wanted, has_login)):
            return False
        is_risky = has_login or wanted.method not in _READING
        is_guarded = wanted.is_from_a_press or (is_risky and not self._allows_actions)
        return not (is_guarded and _may_act(wanted))

    def _may_write(self, wanted: Wanted, *, has_login: bool) -> bool:
        if has_login and self._is_by_default:
            return False
        if wanted.type == "Document" or wanted.method != "POST":  # a form, or a DELETE
            return False
        if wanted.is_from_a_press:  # some applications read by POST, as GraphQL does
            return wanted.is_known and not has_login and b"mutation" not in wanted.body
        return True

    async def fetch(self, wanted: Wanted) -> Answer | None:
        if wanted.type not in _CODE or wanted.method != "GET":
            return await self._download(wanted)
        key = wanted.url, wanted.is_trusted, wanted.headers.get("origin")
        if key not in self._kept:
            self._kept[key] = asyncio.ensure_future(self._download_to_keep(key, wanted))
            return await asyncio.shield(self._kept[key])
        answer = await asyncio.shield(self._kept[key])
        if answer is None or answer is REFUSED:
            return answer
        return replace(answer, headers=[h for h in answer.headers if h[0].lower() != "set-cookie"])

    async def _download_to_keep(self, key: tuple[object, ...], wanted: Wanted) -> Answer | None:
        answer = await self._download(wanted)
        if answer is None or answer.status >= 500:
            self._kept.pop(key, None)
            return answer
        self._kept_bytes += len(answer.body)
        if self._kept_bytes > KEPT_BYTES:
            self._kept, self._kept_bytes = {}, 0
        return answer

    async def _download(self, wanted: Wanted) -> Answer | None:
        attempt = Attempt(trusted=wanted.is_trusted, is_anonymous=self._is_a_strangers(wanted))
        meta = {"download_slot": RESOURCE_SLOT, KEY: attempt, "max_retry_times": 1}
        meta |= dict.fromkeys(["verbatim_url", "dont_redirect", "dont_merge_cookies"], True)
        meta["dont_retry"] = wanted.method not in _READING
        url, headers = without_route(normalise(wanted.url) or ""), self._headers(wanted)
        request = Request(url, method=wanted.method, headers=headers, body=wanted.body, meta=meta)
        try:
            response = await self._crawler.engine.download_async(request)
        except (IgnoreRequest, RuntimeError) as error:  # RuntimeError: the crawl has ended
            return REFUSED if isinstance(outcome_of(error), Refused) else None
        return Answer(response.status, header_list(response), response.body, attempt.private)

    def _is_a_strangers(self, wanted: Wanted) -> bool:
        """A browser names the origin of any script that could read the answer."""
        origin = wanted.headers.get("origin")
        return origin is not None and not ("://" in origin and self._logins.cover(f"{origin}/"))

    def _headers(self, wanted: Wanted) -> dict[str, str]:
        """A browser sends a cookie to any port, and the user's are only for the usual ones."""
        headers = {k: v for k, v in wanted.headers.items() if k not in _NOT_PASSED_ON}
        if "cookie" in headers and self._logins.is_at_another_port(wanted.url):
            del headers["cookie"]
        return headers


def _asks_for_a_part(wanted: Wanted, has_login: bool) -> bool:
    """A list that came with its page has no earlier request to be like."""
    if wanted.type in _CODE or _PAGING.search(wanted.url):
        return True
    return not has_login and bool(_ENDS_IN_A_NUMBER.search(wanted.url))


def _may_bring_text(wanted: Wanted) -> bool:
    """Beacons, pictures and fonts are of types that no text needs."""
    is_an_icon = wanted.headers.get("accept", "").startswith("image/")
    is_idle = is_an_icon or "sec-purpose" in wanted.headers  # as a prefetch says
    return wanted.type in _NEEDED and not is_idle and normalise(wanted.url) is not None


def _may_act(wanted: Wanted) -> bool:
    is_code = wanted.type in _CODE and path_of(wanted.url).endswith((".js", ".mjs", ".css"))
    return not is_code and sign_of_action(Link(wanted.url), wanted.page, ()) is not None
