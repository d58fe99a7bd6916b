"""Benchmarks of search, and of the commands that only read a crawl."""

import json
import random
import re
import subprocess
import sys
import time
from http.client import HTTPConnection
from statistics import median
from urllib.parse import urlencode

import numpy as np

from benchmarks.harness import command, dowser, measure, new_crawl, show
from benchmarks.real_sites import serving
from crawler_project import settings
from crawler_project.embeddings.encoder import load_encoder
from crawler_project.search.engine import Engine
from crawler_project.search.schema import SECTIONS
from tests.support.product import free_port, start

WORDS = "thread safe list file read socket timeout date format stream the buffer".split()


def search():
    """indexing the Java API site, and queries through the API"""
    with serving("java") as seed, new_crawl() as crawl:
        dowser(crawl, seed, max_pages="none")
        usage = command("search", crawl.out, "ArrayList")
        size = sum(path.stat().st_size for path in (crawl.out / "index").rglob("*")) / 1e6
        (index,) = Engine(crawl.out).crawls.values()
        index.embed(encoder := _SamplingEncoder(), None)
        show(
            f"{len(crawl.lines):,} pages in {index.searchers[SECTIONS].num_docs:,} sections: "
            f"{usage.cpu:.0f} CPU-s, {usage.wall:.0f} s, {size:.0f} MB"
        )
        show(f"embedding: {encoder.count / encoder.cpu:.0f} sections a CPU-second")
        rng = random.Random(0)
        names = [re.findall(r"\w+", line["title"])[0] for line in crawl.lines if line["title"]]
        queries = [*rng.sample(names, 200), *(" ".join(rng.sample(WORDS, 3)) for _ in range(200))]
        for model in "words", "embeddings":
            flags = "--port", (port := free_port()), "--model", model
            with start("serve", crawl.out, *flags, stdout=subprocess.PIPE) as server:
                server.stdout.readline()
                times = sorted(_milliseconds(port, query) for query in queries)
                show(f"{model}: p50 {times[200]:.0f} ms, p95 {times[380]:.0f} ms")
                server.terminate()


class _SamplingEncoder:
    """Embeds a few texts of each batch, and repeats them. A search takes as long for that."""

    def __init__(self):
        self._encode = real = load_encoder("embeddings", vars(settings))
        self.fingerprint, self.size = real.fingerprint, real.size
        self.count = self.cpu = 0

    def in_windows(self, texts):
        began = time.process_time()
        owners, vectors = self._encode.in_windows(texts[:1])
        self.cpu += time.process_time() - began
        self.count += 1
        repeats = len(texts)
        return np.repeat(np.arange(repeats), len(owners)), np.tile(vectors, (repeats, 1))


def _milliseconds(port, query):
    connection, began = HTTPConnection("127.0.0.1", port), time.perf_counter()
    connection.request("GET", f"/api/search?{urlencode({'q': query})}")
    assert "hits" in json.load(connection.getresponse())
    connection.close()
    return 1000 * (time.perf_counter() - began)


def start_up():
    """the CPU of a command on 100 indexed pages, against that of importing Scrapy"""
    with serving("postgres") as seed, new_crawl() as crawl:
        dowser(crawl, seed, max_pages=100)
        for verb, *query in ["status"], ["search", "create an index"], ["search", "创建索引"]:
            ratios = [
                command(verb, crawl.out, *query).cpu
                / measure([sys.executable, "-c", "import scrapy.cmdline"]).cpu
                for _ in range(9)
            ]
            show(f"{' '.join([verb, *query])}: {median(ratios):.2f}")
