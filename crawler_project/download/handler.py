"""Downloads over HTTP with aiohttp, which can time a silence and be told which address to use."""

import asyncio
import os
import ssl
import sys
import time
from base64 import b64decode
from collections.abc import Callable
from contextvars import ContextVar
from functools import cached_property, partial
from tempfile import SpooledTemporaryFile
from typing import IO

import aiohttp
from aiohttp.connector import Connection
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from yarl import URL

from crawler_project.config.config import Config
from crawler_project.details import Detail
from crawler_project.download.addresses import AddressBook
from crawler_project.download.leniency import MAX_HEAD, LenientProtocol
from crawler_project.download.skimming import worth_reading
from crawler_project.download.tls import tls_context
from crawler_project.errors import disk_errors
from crawler_project.frontier.frontier import Frontier
from crawler_project.limits import allow_many_sockets
from crawler_project.page import compression
from crawler_project.reasons import Reason
from crawler_project.run.attempt import Attempt, Ended, StaleConnectionError, attempt_of
from crawler_project.run.health import Health
from crawler_project.run.outcomes import Failed, PutBack, Refused
from crawler_project.run.parts import Component
from crawler_project.urls.address import without_route
from crawler_project.urls.passwords import hide_passwords

LARGE = 2 << 20  # a larger body waits on disk, and enters memory only when there is room
# Seconds for which an idle connection is kept. Windows can wait on only 512 sockets at once.
KEEP_ALIVE = 1.5 if sys.platform == "win32" else 5.0
GRACE = 2.0  # seconds that a download gets to finish when the crawl is stopping

_start_sending: ContextVar[Callable[[], bool]] = ContextVar("start_sending")
_on_sent: ContextVar[Callable[[], object]] = ContextVar("on_sent")


class _ClientRequest(aiohttp.ClientRequest):
    async def send(self, conn: Connection) -> aiohttp.ClientResponse:
        if not _start_sending.get()():
            raise Ended(PutBack())
        return await super().send(conn)


class _ClientResponse(aiohttp.ClientResponse):
    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        _on_sent.get()()  # aiohttp calls this as the request leaves
        protocol = connection.protocol
        try:
            return await super().start(connection)
        except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
            if isinstance(protocol, LenientProtocol) and protocol.requests > 1:
                raise StaleConnectionError(_outcome(error)) from None
            raise


class HttpHandler(Component):
    lazy = True

    def __init__(
        self,
        crawler: Crawler,
        config: Config,
        addresses: AddressBook,
        frontier: Frontier,
        health: Health,
    ) -> None:
        self.crawler, self.settings = crawler, crawler.settings
        self._addresses, self._frontier, self._health = addresses, frontier, health
        self._maxsize = self.settings.getint("DOWNLOAD_MAXSIZE")
        self._compress = self.settings.getbool("COMPRESSION_ENABLED")
        self._checks = config.arguments.check
        self._large_body = asyncio.Lock()
        self._watchdog = asyncio.ensure_future(self._hang_up_when_stopping())

    @cached_property
    def _client(self) -> aiohttp.ClientSession:
        allow_many_sockets()
        bind = self.settings["DOWNLOAD_BIND_ADDRESS"]
        connector = aiohttp.TCPConnector(
            limit=0,
            resolver=self._addresses,
            use_dns_cache=False,
            keepalive_timeout=KEEP_ALIVE,
            local_addr=(bind, 0) if isinstance(bind, str) else bind,
        )
        vars(connector)["_factory"] = partial(LenientProtocol, loop=asyncio.get_running_loop())
        session = aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            request_class=_ClientRequest,
            response_class=_ClientResponse,
            auto_decompress=False,
            skip_auto_headers=("Accept-Encoding", "Content-Type", "User-Agent"),
            max_line_size=MAX_HEAD,
            max_field_size=MAX_HEAD,
            max_headers=10_000,
            read_bufsize=1 << 18,
        )
        session._retry_connection = False  # it would ask again at once, whatever the delay
        return session

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        return tls_context(self.settings)

    async def download_request(self, request: Request) -> Response:
        if self._client.closed:
            raise Ended(PutBack())
        lease = attempt_of(request).lease
        _start_sending.set(lambda: not lease or self._frontier.start_sending(lease))
        _on_sent.set(partial(self._begin_the_delay, attempt_of(request)))
        try:
            return await self._download(request)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise Ended(PutBack() if self._client.closed else _outcome(error)) from None
        except compression.TooLargeError:
            raise Ended(
                Refused(Reason.TOO_LARGE, Detail.OVER_THE_SIZE.of(size=self._limit(request)), True)
            ) from None
        except compression.CorruptError as error:
            raise Ended(Failed(Reason.BAD_ENCODING, Detail.TEXT.of(text=str(error)))) from None
        finally:
            if lease:
                self._frontier.received(lease)

    def _begin_the_delay(self, attempt: Attempt) -> None:
        if attempt.lease:
            self._frontier.sent(attempt.lease)
        elif attempt.borrowed_from:
            attempt.borrowed_from.pace.sent(self._frontier.clock())

    def _limit(self, request: Request) -> int:
        return request.meta.get("download_maxsize", self._maxsize) or sys.maxsize - 1

    def _headers_of(self, request: Request) -> list[tuple[str, str]]:
        headers = [
            (name.decode("latin-1"), value.decode("utf-8", "replace"))
            for name, values in dict.items(request.headers)
            for value in values
            if name != b"Proxy-Authorization"
        ]
        if self._compress and b"Accept-Encoding" not in request.headers:
            headers.append(("Accept-Encoding", compression.ACCEPTED))
        return headers

    async def _download(self, request: Request) -> Response:
        idle = attempt_of(request).idle_timeout
        total = request.meta.get("download_timeout") or None
        began = time.monotonic()
        async with self._client.request(
            request.method,
            _exact_url(without_route(request.url)),
            headers=self._headers_of(request),
            data=request.body or None,
            proxy=_proxy(request),
            allow_redirects=False,
            ssl=self._tls if request.url.startswith("https") else True,
            timeout=aiohttp.ClientTimeout(
                total=total, sock_read=idle, sock_connect=idle, ceil_threshold=float("inf")
            ),
        ) as answer:
            request.meta["download_latency"] = time.monotonic() - began
            with SpooledTemporaryFile(LARGE) as spool:
                lease, most = attempt_of(request).lease, self._worth_reading(request, answer)
                if lease and most:
                    lease.is_skimmed = not await _receive_if_small(answer, spool, most)
                else:
                    await self._receive(answer, request, spool)
                answer.release()
                received = _headers(answer)
                encoding = b",".join(received.pop(b"Content-Encoding", ())).decode("latin-1")
                encoding = encoding if spool.tell() else ""
                if 200 <= answer.status < 300:
                    body = await self._decode(spool, encoding, self._limit(request))
                else:
                    body = _error_page(spool, encoding)
        response = Response(request.url, answer.status, body=body)
        response.headers = received
        return response

    def _worth_reading(self, ask: Request, answer: aiohttp.ClientResponse) -> int | None:
        attempt = attempt_of(ask)
        if self._checks and attempt.lease and not attempt.on_behalf_of and answer.status < 300:
            return worth_reading(attempt.lease.node, answer.headers.get("Content-Type", ""))
        return None

    async def _receive(
        self, answer: aiohttp.ClientResponse, ask: Request, spool: IO[bytes]
    ) -> None:
        is_a_page = 200 <= answer.status < 300
        enough = attempt_of(ask).truncate_at if is_a_page else LARGE
        limit = sys.maxsize if enough else self._limit(ask)
        if (answer.content_length or 0) > limit and ask.method != "HEAD":
            raise compression.TooLargeError
        size = 0
        while chunk := await answer.content.readany():
            size += len(chunk)
            _spool(spool, chunk, size)
            if size > limit:
                raise compression.TooLargeError
            if 0 < enough < size:
                return

    async def _decode(self, spool: IO[bytes], encoding: str, limit: int) -> bytes:
        if spool.tell() <= LARGE:
            try:
                return _unpacked(spool, encoding, min(limit, LARGE))
            except compression.TooLargeError:
                pass
        async with self._large_body:
            await asyncio.sleep(0.01)  # for the last large body to reach the scraper
            scraper = self.crawler.engine.scraper
            while scraper.slot and scraper.slot.needs_backout():
                await asyncio.sleep(0.01)
            return _unpacked(spool, encoding, limit)

    async def _hang_up_when_stopping(self) -> None:
        while self.crawler.crawling and not self._health.error:
            await asyncio.sleep(0.5)
        await asyncio.sleep(GRACE)
        await self._client.close()

    async def close(self) -> None:
        self._watchdog.cancel()
        await self._client.close()


def _unpacked(spool: IO[bytes], encoding: str, limit: int) -> bytes:
    spool.seek(0)
    return compression.decompress(spool.read(), encoding, limit) if encoding else spool.read()


def _error_page(spool: IO[bytes], encoding: str) -> bytes:
    """Its status is what matters, so a body that cannot be unpacked is no further error."""
    try:
        return _unpacked(spool, encoding, LARGE)
    except (compression.TooLargeError, compression.CorruptError):
        return b""


async def _receive_if_small(answer: aiohttp.ClientResponse, spool: IO[bytes], most: int) -> bool:
    """This leaves the spool empty if the body is larger."""
    size = 0
    while max(size, answer.content_length or 0) <= most:
        chunk = await answer.content.readany()
        if not chunk:
            return True
        size += len(chunk)
        _spool(spool, chunk, size)
    spool.seek(0)
    spool.truncate()
    return False


def _spool(spool: IO[bytes], chunk: bytes, size: int) -> None:
    if size <= LARGE:  # it is still in memory
        spool.write(chunk)
    else:
        with disk_errors("a temporary file"):
            spool.write(chunk)


def _headers(answer: aiohttp.ClientResponse) -> Headers:
    """These are bytes already, so Scrapy's costly conversion of each one is skipped."""
    headers = Headers()
    for name, value in answer.raw_headers:
        dict.setdefault(headers, name.title(), []).append(value)
    return headers


def _exact_url(url: str) -> URL:
    exact = URL(url, encoded=True)
    if url.endswith("?") and not exact.raw_query_string:  # yarl would drop the bare question mark
        return exact.with_path(exact.raw_path + "?", encoded=True)
    return exact


def _proxy(request: Request) -> URL | None:
    """Scrapy's proxy middleware has moved the credentials to a header. aiohttp wants them back."""
    proxy = request.meta.get("proxy")
    if not proxy:
        return None
    url = URL(proxy if "://" in proxy else f"http://{proxy}")
    if authorization := request.headers.get(b"Proxy-Authorization"):
        user, _, password = b64decode(authorization.split()[-1]).decode("latin-1").partition(":")
        return url.with_user(user).with_password(password)
    return url


def _outcome(error: Exception) -> Failed | Refused:
    match error:
        case aiohttp.ServerTimeoutError():
            return Failed(Reason.TIMEOUT)
        case aiohttp.ClientSSLError() | ssl.SSLError():
            return Failed(Reason.TLS, Detail.TEXT.of(text=_tls_fault(error)))
        case aiohttp.ClientConnectorDNSError():
            return Failed(Reason.DNS, Detail.HOST_NOT_FOUND.of(host=error.host))
        case aiohttp.ClientPayloadError():
            return Failed(Reason.CUT_SHORT)
        case aiohttp.ClientConnectorError(os_error=ConnectionRefusedError()):
            place = f"{error.host}:{error.port}"
            return Failed(Reason.CONNECTION, Detail.PORT_CLOSED.of(place=place))
        case TimeoutError(errno=None):
            return Refused(Reason.TOO_SLOW, asked=True)
    return Failed(Reason.CONNECTION, Detail.TEXT.of(text=_connection_fault(error)))


def _tls_fault(error: Exception) -> str:
    cause = getattr(error, "certificate_error", None) or getattr(error, "os_error", error)
    return getattr(cause, "verify_message", None) or str(cause)


def _connection_fault(error: Exception) -> str:
    if isinstance(error, aiohttp.ClientConnectorError):
        cause = os.strerror(error.errno) if error.errno else "no connection"
        return f"{cause} at {error.host}:{error.port}"
    if isinstance(error, aiohttp.ClientResponseError):
        return " ".join(error.message.split())
    return hide_passwords(str(error)) or type(error).__name__
