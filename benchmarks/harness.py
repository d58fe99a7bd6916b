"""Runs and measures whole processes, start-up included."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.product import BIN, ROOT, Crawl

ENV = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
FLAT_OUT = {"DOWNLOAD_DELAY": 0, "CONCURRENT_REQUESTS": 16, "CONCURRENT_REQUESTS_PER_DOMAIN": 16}


class Usage(NamedTuple):
    cpu: float
    wall: float
    mb: float
    output: str


def measure(command, cwd=ROOT, allowed=(0,)):
    with tempfile.TemporaryFile("w+") as said:
        began = time.monotonic()
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=ENV, stdout=said, stderr=said
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.monotonic() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        said.seek(0)
        output = said.read(100_000)
    if process.returncode not in allowed:
        sys.exit(f"{output[-2000:]}\nFailed: {command}")
    return Usage(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024, output)


def command(*words):
    return measure([BIN / "dowser", *words])


def dowser(crawl, seed, spider="bfs", **given):
    return command(*crawl.words(seed, spider, **FLAT_OUT | {"RETRY_BACKOFF": None} | given))


def stock(seed, pages, **settings):
    """The spider that a Scrapy user would write for the same job."""
    with new_crawl() as crawl:
        _, _, *words = crawl.words(seed, CLOSESPIDER_PAGECOUNT=pages, **FLAT_OUT | settings)
        spider = Path(__file__).with_name("stock_spider.py")
        usage = measure([BIN / "scrapy", "runspider", spider, *words], cwd=crawl.out.parent)
        return usage, len(crawl.lines)


@contextmanager
def new_crawl():
    with tempfile.TemporaryDirectory(prefix="dowser-bench-") as folder:
        yield Crawl(Path(folder, "out"))


def show(text):
    print(f"  {text}", flush=True)
