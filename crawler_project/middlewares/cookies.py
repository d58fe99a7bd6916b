from http.cookiejar import DefaultCookiePolicy
from typing import TYPE_CHECKING, Any

from scrapy import Request
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.settings import Settings

from crawler_project.config.logins import Logins
from crawler_project.run.attempt import attempt_of
from crawler_project.run.parts import Component
from crawler_project.urls.address import domain_of, host_of, hostname_of

if TYPE_CHECKING:
    from scrapy.http.cookies import CookieJar

MAX_SITES = 10_000


class CookiesMiddleware(Component):
    """One jar for each registered domain and port, so a cookie never reaches another site.

    Scrapy's own middleware downloads the Public Suffix List, and costs time on every request.
    """

    def __init__(self, settings: Settings, logins: Logins) -> None:
        if not settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        self._logins = logins
        self._jars: dict[tuple[object, ...], CookieJar] = {}

    def process_request(self, request: Request) -> None:
        if request.cookies:
            self._keep(request, Response(request.url, headers={"Set-Cookie": _given(request)}))
        if self._logins.cookies and _site(request) not in self._jars:
            self._jar(request)
        if not self._jars or request.meta.get("dont_merge_cookies"):
            return
        if jar := self._jars.get(_site(request)):
            # A request comes by again when it is retried, with the header that it got here.
            if (attempt := attempt_of(request)).own_cookies is None:
                attempt.own_cookies = request.headers.getlist(b"Cookie")
            request.headers.pop(b"Cookie", None)
            jar.add_cookie_header(request)
            if cookies := [*attempt.own_cookies, *request.headers.getlist(b"Cookie")]:
                request.headers[b"Cookie"] = b"; ".join(cookies)

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies"):
            self._keep(request, response)
            if request.method == "POST" and attempt_of(request).lease:  # the spider has logged in
                self._logins.hosts.add(host_of(request.url))
        return response

    def _keep(self, request: Request, response: Response) -> None:
        self._jar(request).extract_cookies(response, request)

    def _jar(self, request: Request) -> "CookieJar":
        from scrapy.http.cookies import CookieJar

        site = _site(request)
        if site not in self._jars:
            if len(self._jars) >= MAX_SITES:
                del self._jars[next(iter(self._jars))]
            policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
            self._jars[site] = CookieJar(policy)
            for cookie in self._logins.cookies_for(request.url):
                self._jars[site].set_cookie(cookie)
        return self._jars[site]


def _site(request: Request) -> tuple[object, ...]:
    hostname, jar = hostname_of(request.url), request.meta.get("cookiejar")
    return domain_of(hostname), host_of(request.url).removeprefix(hostname), jar


def _given(request: Request) -> list[str]:
    """`Request(cookies=…)`, in either of its forms, as Set-Cookie values."""
    cookies: Any = request.cookies
    pairs = (
        cookies.items() if isinstance(cookies, dict) else [(c["name"], c["value"]) for c in cookies]
    )
    return [f"{name}={value}; Path=/" for name, value in pairs]
