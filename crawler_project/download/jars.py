"""One cookie jar for each registered domain and port, so a cookie never reaches another site."""

from http.cookiejar import DefaultCookiePolicy
from typing import TYPE_CHECKING

from cachetools import LRUCache
from scrapy import Request

from crawler_project.config.logins import Logins
from crawler_project.urls.address import domain_of, host_of, hostname_of

if TYPE_CHECKING:
    from scrapy.http.cookies import CookieJar

MAX_SITES = 10_000


class Jars:
    def __init__(self, logins: Logins) -> None:
        self._logins = logins
        self._jars: LRUCache[tuple[object, ...], CookieJar] = LRUCache(MAX_SITES)

    def may_have_one_for(self, request: Request) -> bool:
        return bool(self._logins.cookies) or (bool(self._jars) and _site(request) in self._jars)

    def of(self, request: Request) -> "CookieJar":
        from scrapy.http.cookies import CookieJar

        site = _site(request)
        if site not in self._jars:
            policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
            self._jars[site] = CookieJar(policy)
            for cookie in self._logins.cookies_for(request.url):
                self._jars[site].set_cookie(cookie)
        return self._jars[site]


def _site(request: Request) -> tuple[object, ...]:
    hostname, jar = hostname_of(request.url), request.meta.get("cookiejar")
    return domain_of(hostname), host_of(request.url).removeprefix(hostname), jar
