"""A quick server for generated sites, on loopback. Page n of each host links on to new pages."""

import asyncio
import multiprocessing
import random
import resource
import time
from contextlib import contextmanager
from dataclasses import dataclass

from tests.support.product import free_port
from tests.support.site import html, prose

VOCABULARY = prose("vocabulary", 5000).split()


@dataclass
class Web:
    hosts: int = 1
    fan_out: int = 10
    backlinks: int = 5  # to pages that are known already
    latency: float = 0
    hanging: bool = False  # the first host answers robots.txt and its home page, and no more
    changing: bool = False  # each visit finds another text
    abroad: int = 0  # links to other hosts
    port: int = 0

    def address(self, host):
        return f"127.1.{host // 250}.{host % 250 + 1}"

    @property
    def seeds(self):
        return " ".join(f"http://{self.address(h)}:{self.port}/p/0" for h in range(self.hosts))

    def page(self, host, n):
        rng, first = random.Random(f"{host} {n}"), (n * self.fan_out + 1) % 99_999_989
        targets = [
            *range(first, first + self.fan_out),
            *rng.choices(range(first + 1), k=self.backlinks),
        ]
        words = rng.choices(VOCABULARY, k=200) + ["volcano"] * 8 * (n % 5 == 0)
        words += random.choices(VOCABULARY, k=5 * self.changing)
        links = [(f"/p/{m}", VOCABULARY[m % len(VOCABULARY)]) for m in targets]
        for other in rng.choices(range(self.hosts), k=self.abroad):
            links.append(f"http://{self.address(other)}:{self.port}/p/{rng.randrange(first + 1)}")
        return html(" ".join(words[:4]), *links, text=" ".join(words)).encode()


class _Connection(asyncio.Protocol):
    def __init__(self, web, log):
        self.web, self.log = web, log

    def connection_made(self, transport):
        self.transport, self.host = transport, transport.get_extra_info("sockname")[0]

    def data_received(self, data):
        path, status, body = data.split(b" ", 2)[1], b"404 Not Found", b""
        if path.startswith(b"/p/"):
            if self.web.hanging and self.host == self.web.address(0) and path != b"/p/0":
                return
            status, body = b"200 OK", self.web.page(self.host, int(path[3:]))
        self.log.write(f"{time.time()} {self.host} {status[:3].decode()}\n")
        head = b"HTTP/1.1 %b\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n"
        answer = head % (status, len(body)) + body
        asyncio.get_running_loop().call_later(self.web.latency, self.transport.write, answer)


def _serve(web, log_path, ready):
    async def listen():
        addresses = [web.address(host) for host in range(web.hosts)]
        with open(log_path, "a", buffering=1) as log:
            loop = asyncio.get_running_loop()
            server = await loop.create_server(lambda: _Connection(web, log), addresses, web.port)
            ready.set()
            await server.serve_forever()

    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(hard, 10_000), hard))
    asyncio.run(listen())


@contextmanager
def serving(web, folder):
    """Yields a function that gives the time, host and status of each request so far."""
    web.port, log, ready = free_port(), folder / "access.log", multiprocessing.Event()
    process = multiprocessing.Process(target=_serve, args=(web, log, ready), daemon=True)
    process.start()
    ready.wait(30)

    def requests():
        return [(float(t), h, s) for t, h, s in map(str.split, log.read_text().splitlines())]

    try:
        yield requests
    finally:
        process.kill()
        process.join()


def steady_rate(requests, skip=None):
    """Pages a second over the middle of a run, without its start and its end."""
    times = [t for t, host, status in requests if status == "200" and host != skip]
    first, last = len(times) // 5, len(times) * 9 // 10
    return (last - first) / (times[last] - times[first])
