"""Serves the bundled sample site on loopback, for a first crawl with no seed."""

import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

from crawler_project.store.store import Store

_TYPES = {"html": "text/html; charset=utf-8", "txt": "text/plain; charset=utf-8"}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        *folders, name = path.split("/")[1:] or [""]
        entry = files("crawler_project") / "sample_site"
        # Only names that the site lists are followed, so no path leads out of it.
        for part in [*folders, name or "index.html"]:
            children = entry.iterdir() if entry.is_dir() else ()
            if (child := next((c for c in children if c.name == part), None)) is None:
                break
            entry = child
        found = child is not None and entry.is_file()
        body = entry.read_bytes() if found else b"Not found\n"
        self.send_response(200 if found else 404)
        self.send_header("Content-Type", _TYPES.get(entry.name.split(".")[-1], _TYPES["txt"]))
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


class SampleSite(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        self.shutdown()
        self.server_close()


def serve_sample(store: Store) -> SampleSite:
    """Serves it where this crawl last saw it. If that port is taken, the crawl moves along."""
    port = store.notes.sample_port
    try:
        site = SampleSite(port)
    except OSError:
        site = SampleSite()
    with store.edit():
        if port and port != site.server_port:
            store.urls.rename_host(f"127.0.0.1:{port}", f"127.0.0.1:{site.server_port}")
            store.note(listing=None)
        store.note(sample_port=site.server_port)
    return site
