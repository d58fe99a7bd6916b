from typing import Any

from scrapy import Request
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.settings import Settings

from crawler_project.config.logins import Logins
from crawler_project.download.jars import Jars
from crawler_project.run.attempt import attempt_of
from crawler_project.run.parts import Component
from crawler_project.urls.address import host_of


class CookiesMiddleware(Component):
    """Scrapy's own downloads the Public Suffix List, and costs time on every request."""

    def __init__(self, settings: Settings, logins: Logins, jars: Jars) -> None:
        if not settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._logins, self._jars = logins, jars

    def process_request(self, request: Request) -> None:
        if request.cookies:
            self._keep(request, Response(request.url, headers={"Set-Cookie": _given(request)}))
        if not self._jars.may_have_one_for(request) or request.meta.get("dont_merge_cookies"):
            return
        attempt = attempt_of(request)
        if attempt.own_cookies is None:  # a retry comes by with the header that it got here
            attempt.own_cookies = request.headers.getlist(b"Cookie")
        request.headers.pop(b"Cookie", None)
        self._jars.of(request).add_cookie_header(request)
        cookies = [*attempt.own_cookies, *request.headers.getlist(b"Cookie")]
        if cookies:
            request.headers[b"Cookie"] = b"; ".join(cookies)

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies"):
            self._keep(request, response)
            if request.method == "POST" and attempt_of(request).lease:  # the spider has logged in
                self._logins.hosts.add(host_of(request.url))
        return response

    def _keep(self, request: Request, response: Response) -> None:
        self._jars.of(request).extract_cookies(response, request)


def _given(request: Request) -> list[str]:
    """`Request(cookies=…)`, in either of its forms, as Set-Cookie values."""
    cookies: Any = request.cookies
    pairs = (
        cookies.items() if isinstance(cookies, dict) else [(c["name"], c["value"]) for c in cookies]
    )
    return [f"{name}={value}; Path=/" for name, value in pairs]
