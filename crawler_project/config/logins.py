"""Where the user's own cookies and logins go."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from http.cookiejar import Cookie
from pathlib import Path
from typing import Any

from crawler_project.config.arguments import Arguments
from crawler_project.config.cookies import read_cookies
from crawler_project.errors import UsageError
from crawler_project.urls.address import domain_of, host_of, hostname_of, is_within
from crawler_project.urls.seeds import Seed


@dataclass(repr=False)
class Logins:
    cookies: dict[str, list[Cookie]] = field(default_factory=dict)
    hosts: set[str] = field(default_factory=set)  # where a password, a header or a form logs in
    domain: str = ""  # the same, with its subdomains
    seed_hosts: set[str] = field(default_factory=set)
    sends_forms: bool = False  # the spider has done so itself

    @property
    def are_given(self) -> bool:
        return bool(self.cookies or self.hosts or self.domain)

    def cookies_for(self, url: str) -> list[Cookie]:
        """Of its registered domain. A cookie knows no port, so it goes to the usual or a seed's."""
        is_meant = host_of(url) in self.seed_hosts or host_of(url) == hostname_of(url)
        return (
            self.cookies.get(domain_of(hostname_of(url)), []) if self.cookies and is_meant else []
        )

    def is_at_another_port(self, url: str) -> bool:
        """The user has cookies for its domain, which are not meant for it."""
        return domain_of(hostname_of(url)) in self.cookies and not self.cookies_for(url)

    def cover(self, url: str) -> bool:
        if self.domain and is_within(url, [self.domain]):
            return True
        return host_of(url) in self.hosts or bool(self.cookies_for(url))


def read_logins(given: Arguments, settings: Mapping[str, Any], seeds: list[Seed]) -> Logins:
    logins = Logins(seed_hosts={host_of(seed.url) for seed in seeds})
    logins.hosts = {host_of(seed.url) for seed in seeds if seed.login}
    if given.http_user or given.http_pass or settings["HTTPAUTH_USER"] or settings["HTTPAUTH_PASS"]:
        logins.domain = (given.http_auth_domain or settings["HTTPAUTH_DOMAIN"] or "").lower()
        logins.hosts |= logins.seed_hosts
    if _has_a_login(settings["DEFAULT_REQUEST_HEADERS"]):
        logins.hosts |= logins.seed_hosts
    if given.cookies_file:
        _add_cookies(logins, given.cookies_file, settings, seeds)
    return logins


def _has_a_login(headers: Mapping[str, str]) -> bool:
    return any(name.lower() in ("authorization", "cookie") for name in headers)


def _add_cookies(
    logins: Logins, file: Path, settings: Mapping[str, Any], seeds: list[Seed]
) -> None:
    if not settings["COOKIES_ENABLED"]:
        raise UsageError("cookies_file needs COOKIES_ENABLED.")
    logins.cookies = read_cookies(file)
    if seeds and not any(logins.cookies_for(seed.url) for seed in seeds):
        raise UsageError(
            f"cookies_file {file} has no live cookie for {hostname_of(seeds[0].url)}. "
            "Log in there, and export the cookies again."
        )
