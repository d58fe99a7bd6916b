"""Which hosts and folders belong to a crawl."""

from collections.abc import Collection, Iterable

from crawler_project.model import Node
from crawler_project.urls.address import domain_of, host_of, hostname_of, is_within, path_of

SCOPES = ("prefix", "host", "domain", "any")  # from narrow to wide


class Scope:
    def __init__(self, kind: str = "host", domains: Iterable[str] = ()) -> None:
        """With `domains`, a spider's allowed_domains, a URL must be on one of those too."""
        self.kind, self.domains = kind, tuple(domains)
        self._folders: dict[str, tuple[str, ...]] = {}  # by host or domain

    def centre_on(self, seeds: Iterable[Node]) -> None:
        self._folders = {}
        for seed in seeds:
            # A seed that redirects hands its folder on: /docs gives way to /docs/.
            self.widen(seed.url, with_folder=seed.target is None)

    def widen(self, url: str, *, with_folder: bool = True) -> None:
        key, path = self._key(url), path_of(url)
        folder = (path[: path.rindex("/") + 1],) if with_folder and self.kind == "prefix" else ()
        self._folders[key] = tuple({*self._folders.get(key, ()), *folder})

    def _key(self, url: str) -> str:
        return domain_of(hostname_of(url)) if self.kind == "domain" else host_of(url)

    def has_host_of(self, url: str) -> bool:
        return self._key(url) in self._folders or url in self

    def __contains__(self, url: str) -> bool:
        if self.domains and not is_within(url, self.domains):
            return False
        if self.kind == "prefix":
            return path_of(url).startswith(self._folders.get(host_of(url), ()))
        return self.kind == "any" or self._key(url) in self._folders


def narrowest_scope(seeds: Collection[str], url: str) -> str:
    """This names the narrowest scope of whole hosts that takes `url` in."""
    if host_of(url) in map(host_of, seeds):
        return "host"
    name = hostname_of(url)
    # Most names differ in their last two labels, which spares loading the Public Suffix List.
    akin = [own for own in map(hostname_of, seeds) if own.split(".")[-2:] == name.split(".")[-2:]]
    return "domain" if any(domain_of(own) == domain_of(name) for own in akin) else "any"
