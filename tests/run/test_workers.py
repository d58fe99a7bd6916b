"""Several workers on one PostgreSQL."""

import json
import signal
from collections import Counter

import psycopg
import pytest

from crawler_project import open_crawl
from tests.support.postgres import PASSWORD
from tests.support.product import Crawl, finish, free_port, run, wait_for
from tests.support.site import prose


@pytest.fixture
def store(postgres):
    return postgres.new_database()


@pytest.fixture
def web(new_site):
    """Six hosts of 20 pages, all reached from the first."""
    sites = [new_site() for _ in range(6)]
    for site in sites:
        site.add_tree(20)
    sites[0].add_page("/", "/1", "/2", "/3", "/4", *(site.url for site in sites[1:]))
    return sites


def launch(count, tmp_path, sites, spider="bfs", **given):
    crawls = [Crawl(tmp_path / f"worker{n}") for n in range(count)]
    given = {"scope": "any", "DOWNLOAD_DELAY": 0.2} | given
    return crawls, [crawl.start(sites[0], spider, **given) for crawl in crawls]


def asked(sites):
    return Counter(site.origin + path for site in sites for path in site.asked)


def workers(store):
    return json.loads(run("status", store, "--json"))["workers"]


def test_workers_share_the_hosts_keep_the_delay_and_meet_the_budget(store, web, tmp_path):
    options = {"store": store, "max_pages": 100, "by": "pagerank", "DOWNLOAD_DELAY": 0.4}
    crawls, processes = launch(3, tmp_path, web, "ranked", LOG_LEVEL="DEBUG", **options,
                               LOG_FILE=tmp_path / "log")  # fmt: skip
    wait_for(lambda: len(asked(web)) > 5)
    wait_for(lambda: [worker["hosts"] for worker in workers(store)] == [2, 2, 2])
    outputs = [finish(process) for process in processes]
    assert list(asked(web).values()) == [1] * 100
    assert min(gap for site in web for gap in site.gaps) >= 0.4
    for crawl in crawls:
        assert sorted(line["url"] for line in crawl.lines) == sorted(asked(web))
        assert crawl.pages
    assert open_crawl(crawls[2].out).search("link")
    assert PASSWORD not in "".join(outputs)
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    assert not any(PASSWORD.encode() in path.read_bytes() for path in files)


def test_a_killed_and_a_frozen_worker_lose_nothing_and_write_nothing_stale(store, web, tmp_path):
    crawls, (killed, frozen, survivor) = launch(3, tmp_path, web, store=store, DOWNLOAD_DELAY=0.3)
    wait_for(lambda: len(asked(web)) > 40)
    killed.kill()
    frozen.send_signal(signal.SIGSTOP)
    finish(survivor)
    frozen.send_signal(signal.SIGCONT)
    finish(frozen)
    killed.communicate()
    assert len(crawls[2].lines) == len(asked(web)) == crawls[2].status["fetched"] == 120
    assert crawls[1].lines == crawls[2].lines


def test_workers_wait_out_a_restart_of_the_database(postgres, store, web, tmp_path):
    crawls, processes = launch(2, tmp_path, web, store=store)
    wait_for(lambda: len(asked(web)) > 30)
    postgres.stop()
    try:
        assert "127.0.0.1" in run("status", store, status=1)
    finally:
        postgres.start()
    assert all("Connected to the database again" in finish(process) for process in processes)
    assert len(crawls[0].lines) == len({line["url"] for line in crawls[0].lines}) == 120


def test_named_crawls_a_later_copy_and_the_password_from_the_environment(store, site, crawl):
    site.add_page("/", "/lava", "/tea")
    site.add_page("/lava", text="volcano " * 9)
    site.add_page("/tea")
    given = {"store": store.replace(f":{PASSWORD}", ""), "env": {"PGPASSWORD": PASSWORD}}
    crawl(site, name="all", STORE_COPY=False, **given)
    crawl(site, "focused", topic="volcano", name="hot", STORE_COPY=False, **given)
    assert not crawl.out.exists()
    assert "holds another crawl" in crawl(site, "dfs", name="all", status=2, **given).output
    assert "all, hot" in run("status", store, status=2)
    run("pull", store, crawl.out, "--name", "hot")
    assert set(crawl.pages) == {"/lava"}
    assert "would erase" in run("pull", store, crawl.out, "--name", "all", status=2)


def test_a_refresh_through_the_store(store, site, crawl):
    site.add_tree(6)
    crawl(site, store=store, sitemaps=True)
    site.add_page("/2", text="edited")
    del site.routes["/3"]
    assert "1 changed, 4 unchanged, 1 gone" in crawl(site, store=store, refresh=True).output
    assert len(crawl.pages) == 5


@pytest.mark.parametrize(("password", "status"), [("s3cret", 1), ("s3@cret", 2), ("s3cret%zz", 2)])
def test_a_wrong_url_or_a_dead_server_is_named_without_the_password(site, crawl, password, status):
    crawl(site, store=f"postgresql://ann:{password}@127.0.0.1:{free_port()}/db", status=status)
    assert "postgresql://" in crawl.output
    assert "cret" not in crawl.output


def test_an_impossible_host_name_and_an_error_that_will_not_pass_hang_nothing(store, site, crawl):
    site.add_page("/", f"http://{prose(1, 600).replace(' ', '.')}/", "/next")
    site.add_page("/next")
    assert len(crawl(site, store=store).pages) == 2
    with psycopg.connect(store, autocommit=True) as connection:
        (schema,) = connection.execute(
            "SELECT schemaname FROM pg_tables WHERE tablename = 'urls'"
        ).fetchone()
        connection.execute(f'CREATE INDEX ON "{schema}".urls (url)')
    site.add_page("/next", "/" + prose(2, 560).replace(" ", ""))
    assert "index row" in crawl(site, store=store, refresh=True, status=1).output
