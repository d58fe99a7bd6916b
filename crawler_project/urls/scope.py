"""Which hosts and folders belong to a crawl."""

from collections.abc import Iterable

from crawler_project.model import Node
from crawler_project.urls.address import domain_of, host_of, hostname_of, path_of

SCOPES = ("host", "domain", "prefix", "any")


class Scope:
    def __init__(self, kind: str = "host") -> None:
        self.kind = kind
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

    def has_host(self, url: str) -> bool:
        return self.kind == "any" or self._key(url) in self._folders

    def __contains__(self, url: str) -> bool:
        if self.kind == "prefix":
            return path_of(url).startswith(self._folders.get(host_of(url), ()))
        return self.has_host(url)
