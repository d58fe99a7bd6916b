"""Several workers on one PostgreSQL, which this starts."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from benchmarks.generated_site import Web, serving, steady_rate
from benchmarks.harness import dowser, new_crawl, show
from tests.support.postgres import Postgres
from tests.support.wire import Wire

PAGES_A_WORKER, ROUND_TRIP = 300, 0.02
SETTINGS = {"CONCURRENT_REQUESTS": 4, "STORE_COPY": False, "scope": "any"}


def speed_up():
    """one worker and four, with 64 hosts at 500 ms and the database 20 ms away"""
    with closing(Postgres()) as postgres:
        for spider in "bfs", "ranked":
            one, four = (_rate(postgres.new_database(), spider, count) for count in (1, 4))
            show(f"{spider}: four workers are {four / one:.1f} times as fast as one")


def _rate(store, spider, count):
    web, pages = Web(hosts=64, latency=0.5, abroad=3), PAGES_A_WORKER * count
    with (
        new_crawl() as crawl,
        serving(web, crawl.out.parent) as requests,
        closing(Wire(store, ROUND_TRIP)) as wire,
        ThreadPoolExecutor(count) as pool,
    ):
        given = {"store": wire.url, "max_pages": pages} | SETTINGS
        runs = list(pool.map(lambda _: dowser(crawl, web.seeds, spider, **given), range(count)))
        # Each host's robots.txt takes a slot too, and is a larger share of a shorter run.
        speed = steady_rate([(time, host, "200") for time, host, _ in requests()])
    show(
        f"{spider}, {count}: {speed:.1f} requests a second; {wire.round_trips / pages:.1f} round "
        f"trips and {1000 * sum(run.cpu for run in runs) / pages:.0f} ms of CPU a page"
    )
    return speed
