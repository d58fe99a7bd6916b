import asyncio

from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project.download.addresses import Location
from crawler_project.reasons import Reason
from crawler_project.run import meta
from crawler_project.run.component import Component
from crawler_project.run.endings import Failed, Refused
from crawler_project.urls.address import host_of, hostname_of


class AddressMiddleware(Component):
    """Keeps a public page from sending the crawler to a private address."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._allow_all = self.settings.getbool("ALLOW_PRIVATE_ADDRESSES")

    async def process_request(self, request: Request) -> None:
        hostname = hostname_of(request.url)
        location = self.session.addresses.known(hostname) or await self._locate(hostname, request)
        if location is None or not location.private:
            return
        if not (self._allow_all or (not location.was_public and self._is_trusted(request))):
            raise Refused(Reason.PRIVATE, f"{hostname} is at {location.addresses[0]}")
        request.meta[meta.PRIVATE] = True

    async def _locate(self, hostname: str, request: Request) -> Location | None:
        try:
            async with asyncio.timeout(request.meta.get(meta.IDLE_TIMEOUT) or None):
                return await self.session.addresses.locate(hostname)
        except (OSError, UnicodeError):
            if request.meta.get("proxy"):
                return None  # only the proxy knows this name
            raise Failed(Reason.DNS, f"{hostname} was not found") from None

    def _is_trusted(self, request: Request) -> bool:
        """A seed's host is, and so is one that a private page leads to."""
        host = host_of(request.url)
        if host in self.session.seed_hosts or request.meta.get(meta.TRUSTED):
            return True
        return bool(self.session.store.db.one("SELECT trusted FROM hosts WHERE name = ?", (host,)))
