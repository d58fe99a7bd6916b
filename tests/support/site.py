"""A loopback web site that a test builds in a few lines."""

import os
import random
import socket
import ssl
import struct
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise

NO_LINGER = struct.pack("ii", 1, 0)
SO_TIMESTAMP, TIMEVAL = 29, struct.Struct("ll")  # as Linux has them
HAS_TIMESTAMPS = sys.platform == "linux"
HTML = {"Content-Type": "text/html; charset=utf-8"}


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=lambda: dict(HTML))
    delay: float = 0
    raw: bytes | None = None  # the whole response
    resets: bool = False  # the connection is reset after `raw`
    chunks: object = None  # bytes to write as they come, in place of the body


@dataclass
class Visit:
    time: float
    path: str
    headers: dict
    method: str = "GET"
    body: bytes = b""


def prose(seed, count=40):
    """Text that no other seed gives."""
    rng = random.Random(str(seed))
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    return " ".join("".join(rng.choices(syllables, k=3)) for _ in range(count))


def html(title, *links, text=None, head=""):
    pairs = [(link, "link") if isinstance(link, str) else link for link in links]
    anchors = " ".join(f'<a href="{href}">{anchor}</a>' for href, anchor in pairs)
    text = prose(title) if text is None else text
    return f"<!DOCTYPE html><head><title>{title}</title>{head}</head><p>{text}</p>{anchors}"


def next_arrival(connection):
    """Waits for a request, and says when the kernel took it in, or None if that is not known.

    On a busy machine a thread wakes late, and the gap to the next request would look too short.
    """
    if not HAS_TIMESTAMPS or isinstance(connection, ssl.SSLSocket):
        return None
    notes = connection.recvmsg(1, socket.CMSG_SPACE(TIMEVAL.size), socket.MSG_PEEK)[1]
    for _level, _kind, data in notes:
        seconds, microseconds = TIMEVAL.unpack(data)
        age = time.time() - (seconds + microseconds / 1e6)
        return time.monotonic() - age
    return None


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_one_request(self):
        self.arrived = next_arrival(self.connection)
        super().handle_one_request()

    def do_GET(self):
        moment = self.arrived or time.monotonic()
        visit = Visit(moment, self.requestline.split()[1], self.headers, self.command)
        visit.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.answer(visit)
        self.server.closed.wait(reply.delay)
        if self.server.closed.is_set():
            self.close_connection = True
            return
        if reply.raw is not None:
            self.close_connection = True
            self.wfile.write(reply.raw)
            if reply.resets:
                time.sleep(0.2)
                self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, NO_LINGER)
                os.close(self.connection.detach())
            return
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        if reply.chunks is None:
            self.send_header("Content-Length", str(len(body)))
        self.close_connection = reply.chunks is not None
        self.end_headers()
        for chunk in reply.chunks or [body]:
            self.wfile.write(chunk)

    do_POST = do_CONNECT = do_GET

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *args):
        pass


class Site(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, address="127.0.0.1", port=0, tls=None):
        super().__init__((address, port), Handler)
        if HAS_TIMESTAMPS:
            self.socket.setsockopt(socket.SOL_SOCKET, SO_TIMESTAMP, 1)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.host = f"{address}:{self.server_port}"
        self.origin = f"{'https' if tls else 'http'}://{self.host}"
        self.url = f"{self.origin}/"
        self.routes, self.visits, self.fallback = {}, [], None
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        if not self.closed.is_set():
            self.closed.set()
            self.shutdown()
            self.server_close()

    def answer(self, visit):
        self.visits.append(visit)
        reply = self.routes.get(visit.path, self.fallback if visit.path != "/robots.txt" else None)
        if isinstance(reply, list):  # one answer after another, and the last for ever
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        reply = reply(visit) if callable(reply) else reply
        return Reply(reply) if isinstance(reply, str) else reply or Reply("Not found", 404)

    def add_page(self, path, *links, title=None, text=None, head="", delay=0, headers=None):
        body = html(title or path, *links, text=text, head=head)
        self.routes[path] = Reply(body, headers=HTML | (headers or {}), delay=delay)

    def add_file(self, path, body, kind, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.routes[path] = Reply(body, headers=({"Content-Type": kind} if kind else {}) | named)

    def add_redirect(self, path, to, status=302):
        self.routes[path] = Reply(status=status, headers={"Location": to})

    def add_robots(self, rules):
        self.add_file("/robots.txt", f"User-agent: *\n{rules}\n", "text/plain")

    def add_tree(self, size, fan_out=4, delay=0):
        """`/` leads to /1 to /4, those to the next, and so on. Returns all the paths."""
        paths = ["/", *(f"/{n}" for n in range(1, size))]
        for n, path in enumerate(paths):
            self.add_page(path, *paths[n * fan_out + 1 : (n + 1) * fan_out + 1], delay=delay)
        return paths

    @property
    def asked(self):
        return [visit.path for visit in self.visits if visit.path != "/robots.txt"]

    @property
    def gaps(self):
        times = sorted(visit.time for visit in self.visits)
        return [later - earlier for earlier, later in pairwise(times)]
