"""Resolves host names once, so that the address that was checked is the one that is used."""

import asyncio
import socket
import time
from dataclasses import dataclass
from ipaddress import IPv6Address, ip_address, ip_network

from aiohttp.abc import AbstractResolver, ResolveResult
from cachetools import LRUCache
from scrapy.utils.misc import load_object

from crawler_project.errors import UsageError

LIFETIME = 300  # seconds
MAX_NAMES = 50_000
_NAT64 = ip_network("64:ff9b::/96")


class Resolver:
    """The system's resolver. HOST_RESOLVER can name a subclass."""

    async def resolve(self, hostname: str) -> list[str]:
        found = await asyncio.get_running_loop().getaddrinfo(hostname, 0, type=socket.SOCK_STREAM)
        return list(dict.fromkeys(str(info[4][0]) for info in found))

    def is_private(self, address: str) -> bool:
        ip = ip_address(address)
        if isinstance(ip, IPv6Address):
            translated = ip_address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else None
            ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
        return not ip.is_global or ip.is_multicast


@dataclass(slots=True)
class Location:
    addresses: list[str]
    private: bool
    expires: float
    was_public: bool  # ever, in this run: a name that turns private is being rebound


class AddressBook(AbstractResolver):
    def __init__(self, resolver_path: str) -> None:
        try:
            self._resolver: Resolver = load_object(resolver_path)()
        except (ImportError, NameError, ValueError) as error:
            raise UsageError(f"HOST_RESOLVER: cannot load {resolver_path!r}: {error}") from None
        self._known: LRUCache[str, Location] = LRUCache(MAX_NAMES)

    def known(self, hostname: str) -> Location | None:
        location = self._known.get(hostname)
        return location if location and location.expires > time.monotonic() else None

    async def locate(self, hostname: str) -> Location:
        if location := self.known(hostname):
            return location
        try:
            addresses = [str(ip_address(hostname))]
        except ValueError:
            addresses = await self._resolver.resolve(hostname)
        if location := self.known(hostname):  # another request was quicker, and may have checked
            return location
        public = [address for address in addresses if not self._resolver.is_private(address)]
        earlier = self._known.get(hostname)
        was_public = bool(public) or bool(earlier and earlier.was_public)
        location = Location(
            public or addresses, not public, time.monotonic() + LIFETIME, was_public
        )
        self._known[hostname] = location
        return location

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        """For aiohttp."""
        location = self._known.get(host) or await self.locate(host)
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in location.addresses
        ]

    async def close(self) -> None:
        self._known.clear()
