"""Benchmarks on documentation sites from Debian's packages. They need apt-get and nginx."""

import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from benchmarks.harness import dowser, measure, new_crawl, show, stock
from tests.support.product import free_port, is_listening, wait_for

CACHE = Path.home() / ".cache/dowser-bench"
SITES = {
    "postgres": ("postgresql-doc-15", "postgresql-doc-15/html"),
    "python": ("python3.11-doc", "python3.11/html"),
    "java": ("openjdk-17-doc", "openjdk-17-jre-headless/api"),
    "apache": ("apache2-doc", "apache2-doc/manual"),
}
SPEED_SITES = ("postgres", "python", "java")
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
    if not (shutil.which("nginx") and shutil.which("wget2")):
        sys.exit("This benchmark needs nginx and wget2: apt-get install nginx-light wget2")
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
    """pages per CPU-second, beside stock Scrapy and wget2: the median of three turns"""
    for name in SPEED_SITES:
        with serving(name) as seed:
            rate, mb, gain, wget2 = map(median, zip(*(_turn(seed) for _ in range(3)), strict=True))
        show(f"{name}: {rate:.0f} in {mb:.0f} MB, {gain:.1f} x stock; wget2 is {wget2:.1f} x that")


def _turn(seed):
    with new_crawl() as crawl:
        ours = dowser(crawl, seed, max_pages=SPEED_PAGES)
        rate = len(crawl.lines) / ours.cpu
        theirs, pages = stock(seed, SPEED_PAGES)
        (folder := crawl.out.with_name("wget2")).mkdir()
        flags = "-q -r -l inf --follow-tags=a -A html".split()
        wget2 = measure(["wget2", *flags, seed], cwd=folder, allowed=(0, 8))
        downloads = len(list(folder.rglob("*.html"))) / wget2.cpu
        return rate, ours.mb, rate * theirs.cpu / pages, downloads / rate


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
