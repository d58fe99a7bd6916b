"""Serves the bundled sample site on loopback, for a first crawl with no seed."""

import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from crawler_project.store.store import Store


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    extensions_map = {".html": "text/html; charset=utf-8", ".txt": "text/plain; charset=utf-8"}  # noqa: RUF012

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, format: str, *args: object) -> None:
        pass


class SampleSite(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, port: int = 0) -> None:
        pages = Path(__file__).parents[1] / "sample_site"
        super().__init__(("127.0.0.1", port), partial(_Handler, directory=pages))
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
