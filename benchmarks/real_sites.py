"""Benchmarks on documentation sites from Debian's packages. They need apt-get and nginx."""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.harness import dowser, measure, new_crawl, scrapy, show, stock
from tests.support.product import free_port, is_listening, start, wait_for

CACHE = Path.home() / ".cache/dowser-bench"
SITES = {
    "postgres": ("postgresql-doc-15", "postgresql-doc-15/html"),
    "python": ("python3.11-doc", "python3.11/html"),
    "java": ("openjdk-17-doc", "openjdk-17-jre-headless/api"),
}
SPEED_PAGES = 3000
NGINX = """
daemon off; master_process off; pid {tmp}/pid; error_log {tmp}/errors; events {{}}
http {{
  include /etc/nginx/mime.types; access_log off; sendfile on; keepalive_requests 100000;
  server {{ listen 127.0.0.1:{port}; root {root}; }}
}}
"""


def unpacked(name):
    package, root = SITES[name]
    if not (CACHE / package).exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as tmp:
            measure(["apt-get", "download", package], cwd=tmp)
            measure(["dpkg-deb", "-x", next(Path(tmp).glob("*.deb")), f"{tmp}/files"])
            Path(tmp, "files").rename(CACHE / package)
    return CACHE / package / "usr/share/doc" / root


@contextmanager
def serving(name):
    if not shutil.which("nginx"):
        sys.exit("This benchmark needs nginx: apt-get install nginx-light wget2")
    with tempfile.TemporaryDirectory() as tmp:
        port, config = free_port(), Path(tmp, "nginx.conf")
        config.write_text(NGINX.format(tmp=tmp, port=port, root=unpacked(name)))
        with subprocess.Popen(["nginx", "-c", config]) as nginx:
            try:
                wait_for(lambda: is_listening(port))
                yield f"http://127.0.0.1:{port}/index.html"
            finally:
                nginx.terminate()


def speed():
    """pages per CPU-second, beside stock Scrapy and wget2"""
    for name in SITES:
        with serving(name) as seed, new_crawl() as crawl:
            ours = dowser(crawl, seed, max_pages=SPEED_PAGES)
            rate = len(crawl.lines) / ours.cpu
            theirs, pages = stock(seed, SPEED_PAGES)
            line = (
                f"{name}: {rate:.0f} in {ours.mb:.0f} MB, {rate * theirs.cpu / pages:.1f} x stock"
            )
            if shutil.which("wget2"):
                (folder := crawl.out.with_name("wget2")).mkdir()
                flags = "-q -r -l inf --follow-tags=a -A html".split()
                wget = measure(["wget2", *flags, seed], cwd=folder, allowed=(0, 8))
                line += f"; wget2 is {len(list(folder.rglob('*.html'))) / wget.cpu / rate:.1f} x"
            show(line)


def search():
    """indexing the Java API site, and queries through the API"""
    with serving("java") as seed, new_crawl() as crawl:
        dowser(crawl, seed, max_pages="none")
        usage = scrapy("search", crawl.out, "ArrayList")
        size = sum(path.stat().st_size for path in (crawl.out / "index").iterdir()) / 1e6
        show(
            f"{len(crawl.lines):,} pages: {usage.cpu:.0f} CPU-s, {usage.wall:.0f} s, {size:.0f} MB"
        )
        rng = random.Random(0)
        names = [re.findall(r"\w+", line["title"])[0] for line in crawl.lines if line["title"]]
        words = "thread safe list file read socket timeout date format stream the buffer".split()
        queries = [*rng.sample(names, 200), *(" ".join(rng.sample(words, 3)) for _ in range(200))]
        with start(
            "serve", crawl.out, "--port", port := free_port(), stdout=subprocess.PIPE
        ) as server:
            server.stdout.readline()
            times = sorted(ask(port, query)[0] for query in queries)
            show(f"{len(times)} queries: p50 {times[200]:.0f} ms, p95 {times[380]:.0f} ms")
            for name in "ConcurrentHashMap", "ArrayList":
                show(f"{name}: {ask(port, name)[1][0]['url'].split('/', 3)[3]}")
            server.terminate()


def ask(port, query):
    connection, began = HTTPConnection("127.0.0.1", port), time.perf_counter()
    connection.request("GET", f"/api/search?{urlencode({'q': query})}")
    hits = json.load(connection.getresponse())["hits"]
    connection.close()
    return 1000 * (time.perf_counter() - began), hits


def topic():
    """what learning the topic "security" finds and costs on the Java API site"""
    with serving("java") as seed:
        for pages in 200, 2000:
            with new_crawl() as crawl, new_crawl() as plain:
                given = {"max_pages": pages, "CONCURRENT_REQUESTS_PER_DOMAIN": 2}
                learning = dowser(crawl, seed, "focused", topic="security", **given)
                extra = 1000 * (learning.cpu - dowser(plain, seed, **given).cpu) / pages
                found = sum("security" in line["url"] for line in crawl.lines)
                show(
                    f"{pages} pages: {found} saved from the section; {extra:.1f} ms a page over bfs"
                )
