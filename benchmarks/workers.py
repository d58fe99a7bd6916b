"""Several workers on one PostgreSQL, which this starts."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg

from benchmarks.generated_site import Web, serving, steady_rate
from benchmarks.harness import dowser, new_crawl, show
from tests.support.postgres import Postgres

PAGES_A_WORKER = 200
SETTINGS = {"CONCURRENT_REQUESTS": 8, "STORE_COPY": False}
_WORK = """
SELECT xact_commit, tup_inserted, tup_updated, tup_fetched, active_time
FROM pg_stat_database WHERE datname = current_database()
"""


def speed_up():
    """requests a second over 100 hosts, at 1 s of latency and 8 requests a worker"""
    with closing(Postgres()) as postgres:
        one, four = (rate(postgres.new_database(), count) for count in (1, 4))
        show(f"four workers are {four / one:.2f} times as fast as one")


def rate(store, count):
    web, pages = Web(hosts=100, latency=1.0), PAGES_A_WORKER * count
    with new_crawl() as crawl, serving(web, crawl.out.parent) as requests:
        with ThreadPoolExecutor(count) as pool:
            given = {"store": store, "max_pages": pages} | SETTINGS
            list(pool.map(lambda _: dowser(crawl, web.seeds, **given), range(count)))
        # Each host's robots.txt takes a slot too, and is a larger share of a shorter run.
        speed = steady_rate([(time, host, "200") for time, host, _ in requests()])
    with psycopg.connect(store) as connection:
        work = [value / pages for value in connection.execute(_WORK).fetchone()]
    each = "{:.1f} transactions, {:.0f} rows inserted, {:.0f} updated, {:.0f} read, {:.1f} ms"
    show(f"{count}: {speed:.1f} requests a second; for each page {each.format(*work)}")
    return speed
