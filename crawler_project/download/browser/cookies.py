"""Keeps the browser's cookies and the crawler's in step. Only what has changed is passed on."""

from http.cookiejar import Cookie
from typing import Any

from scrapy import Request

from crawler_project.config.cookie_records import jar_cookie
from crawler_project.download.jars import Jars

_SAME_SITE = {"strict": "Strict", "none": "None"}


class SharedCookies:
    def __init__(self, jars: Jars) -> None:
        self._jars = jars
        self._known: dict[tuple[str, str, str], str] = {}  # the values that both have

    def for_the_browser(self, request: Request) -> list[dict[str, Any]]:
        cookies = (_as_the_browsers(cookie) for cookie in self._jars.of(request).jar)
        return [cookie for cookie in cookies if self._is_news(cookie)]

    def take_from_the_browser(self, request: Request, cookies: list[dict[str, Any]]) -> None:
        for cookie in filter(self._is_news, cookies):
            self._jars.of(request).set_cookie(_as_the_crawlers(cookie))

    def _is_news(self, cookie: dict[str, Any]) -> bool:
        key = cookie["domain"], cookie["path"], cookie["name"]
        is_news, self._known[key] = self._known.get(key) != cookie["value"], cookie["value"]
        return bool(is_news)


def _as_the_browsers(cookie: Cookie) -> dict[str, Any]:
    """Python's jar adds .local to a name with no dot, and keeps attributes as they were spelt."""
    bare = cookie.domain.removesuffix(".local")
    same_site = next(filter(None, map(cookie.get_nonstandard_attr, _spellings("SameSite"))), "")
    return {
        "name": cookie.name,
        "value": cookie.value or "",
        "domain": cookie.domain if "." in bare else bare,
        "path": cookie.path,
        "secure": cookie.secure,
        "httpOnly": any(map(cookie.has_nonstandard_attr, _spellings("HttpOnly"))),
        "sameSite": _SAME_SITE.get(same_site.lower(), "Lax"),
    }


def _spellings(name: str) -> set[str]:
    return {
        name,
        name.lower(),
        name.upper(),
        name.title(),
        name[:4].upper() + name[4:],
        name[0].lower() + name[1:],
    }


def _as_the_crawlers(cookie: dict[str, Any]) -> Cookie:
    return jar_cookie(
        cookie["name"],
        cookie["value"],
        domain=cookie["domain"],
        path=cookie["path"],
        secure=cookie["secure"],
        expires=int(cookie["expires"]) if cookie["expires"] > 0 else None,
        marks={"SameSite": cookie["sameSite"]} | ({"HttpOnly": ""} if cookie["httpOnly"] else {}),
    )
