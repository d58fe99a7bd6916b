from scrapy import Request, Spider
from scrapy.exceptions import NotConfigured
from scrapy.settings import Settings
from w3lib.http import basic_auth_header

from crawler_project.run.attempt import attempt_of
from crawler_project.run.parts import Component
from crawler_project.urls.address import host_of, is_within, origin_of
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
        self._logins = {origin_of(s.url): _basic(*s.login) for s in seeds.given if s.login}
        self._origins = {origin_of(seed.url) for seed in seeds.given}
        self._defaults = _secret_headers(settings.getdict("DEFAULT_REQUEST_HEADERS"))
        if not (self._login or self._logins or self._defaults):
            raise NotConfigured

    def process_request(self, request: Request) -> None:
        is_anonymous = attempt_of(request).is_anonymous
        homes = [] if is_anonymous else self._homes(request.url)
        if not homes:
            for name, value in self._defaults.items():
                if request.headers.get(name) == value:
                    del request.headers[name]
        if is_anonymous:
            return
        own = next((self._logins[home] for home in homes if home in self._logins), None)
        if login := own or (self._login if self._is_in_domain(request.url, homes) else None):
            request.headers.setdefault(b"Authorization", login)

    def _homes(self, url: str) -> list[str]:
        """The seeds' origins whose secrets it may have. What https was given never goes by http."""
        plain, secure = (f"{scheme}://{host_of(url)}" for scheme in ("http", "https"))
        may_have_both = url.startswith("https") or secure in self._seeds.guessed
        homes = [secure, plain] if may_have_both else [plain]
        return [home for home in homes if home in self._origins]

    def _is_in_domain(self, url: str, homes: list[str]) -> bool:
        if not self._domain:
            return bool(homes)
        was_given_for_http = all(origin.startswith("http://") for origin in self._origins)
        is_safe = bool(homes) or url.startswith("https") or was_given_for_http
        return is_safe and is_within(url, [self._domain])


def _basic(user: str | None, password: str | None) -> bytes:
    return basic_auth_header(user or "", password or "", encoding="utf-8")


def _secret_headers(headers: dict[str, object]) -> dict[bytes, bytes]:
    encoded = {name.title().encode(): str(value).encode() for name, value in headers.items()}
    return {name: value for name, value in encoded.items() if name in _SECRET_HEADERS}
