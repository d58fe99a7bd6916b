import asyncio

from scrapy import Request
from scrapy.settings import Settings

from crawler_project.details import Detail
from crawler_project.download.addresses import AddressBook, Location
from crawler_project.reasons import Reason
from crawler_project.run.attempt import Ended, attempt_of
from crawler_project.run.outcomes import Failed, Refused
from crawler_project.run.parts import Component
from crawler_project.store.hosts import Hosts
from crawler_project.urls.address import host_of, hostname_of
from crawler_project.urls.seeds import Seeds


class AddressMiddleware(Component):
    """Keeps a public page from sending the crawler to a private address."""

    def __init__(
        self, settings: Settings, addresses: AddressBook, seeds: Seeds, hosts: Hosts
    ) -> None:
        self._allow_all = settings.getbool("ALLOW_PRIVATE_ADDRESSES")
        self._splash = host_of(f"{settings['SPLASH_URL']}///")
        self._addresses, self._seeds, self._hosts = addresses, seeds, hosts

    async def process_request(self, request: Request) -> None:
        hostname, attempt = hostname_of(request.url), attempt_of(request)
        location = self._addresses.known(hostname) or await self._locate(hostname, request)
        if location is None or not location.private:
            return
        if not (self._allow_all or (not location.was_public and self._is_trusted(request))):
            raise Ended(
                Refused(
                    Reason.PRIVATE,
                    Detail.PRIVATE_HOST.of(host=hostname, address=location.addresses[0]),
                )
            )
        attempt.private = True
        if attempt.lease and not attempt.on_behalf_of:
            attempt.lease.private = True

    async def _locate(self, hostname: str, request: Request) -> Location | None:
        try:
            async with asyncio.timeout(attempt_of(request).idle_timeout):
                return await self._addresses.locate(hostname)
        except (OSError, UnicodeError):
            if request.meta.get("proxy"):
                return None  # only the proxy knows this name
            raise Ended(Failed(Reason.DNS, Detail.HOST_NOT_FOUND.of(host=hostname))) from None

    def _is_trusted(self, request: Request) -> bool:
        """A seed's host is, and so is one that a private page leads to."""
        host = host_of(request.url)
        to_splash = host == self._splash and "splash" in request.meta
        if host in self._seeds.hosts or attempt_of(request).trusted or to_splash:
            return True
        return self._hosts.is_trusted(host)
