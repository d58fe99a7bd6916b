from scrapy import Request, Spider
from scrapy.exceptions import NotConfigured
from scrapy.settings import Settings
from w3lib.http import basic_auth_header

from crawler_project.run.parts import Component
from crawler_project.urls.address import host_of, hostname_of
from crawler_project.urls.seeds import Seeds

_SECRET_HEADERS = (b"Authorization", b"Cookie")


class CredentialsMiddleware(Component):
    """Sends a login only where it belongs: to its seed's host, or to HTTPAUTH_DOMAIN."""

    def __init__(self, settings: Settings, spider: Spider, seeds: Seeds) -> None:
        self._seeds = seeds
        user, password, self._domain = (
            getattr(spider, attribute, None) or settings[setting]
            for attribute, setting in (
                ("http_user", "HTTPAUTH_USER"),
                ("http_pass", "HTTPAUTH_PASS"),
                ("http_auth_domain", "HTTPAUTH_DOMAIN"),
            )
        )
        self._login = _basic(user, password) if user or password else None
        self._logins = {
            host_of(seed.url): _basic(*seed.login) for seed in seeds.given if seed.login
        }
        defaults = settings.getdict("DEFAULT_REQUEST_HEADERS")
        self._defaults = {
            key: str(value).encode()
            for name, value in defaults.items()
            if (key := name.title().encode()) in _SECRET_HEADERS
        }
        if not (self._login or self._logins or self._defaults):
            raise NotConfigured

    def process_request(self, request: Request) -> None:
        host = host_of(request.url)
        if host not in self._seeds.hosts:
            for name, value in self._defaults.items():
                if request.headers.get(name) == value:
                    del request.headers[name]
        if login := self._logins.get(host) or (self._is_in_domain(request.url) and self._login):
            request.headers.setdefault(b"Authorization", login)

    def _is_in_domain(self, url: str) -> bool:
        if not self._domain:
            return host_of(url) in self._seeds.hosts
        ending = f".{self._domain.lower()}"
        return any(f".{name}".endswith(ending) for name in (host_of(url), hostname_of(url)))


def _basic(user: str | None, password: str | None) -> bytes:
    return basic_auth_header(user or "", password or "", encoding="utf-8")
