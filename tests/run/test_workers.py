"""Several workers on one PostgreSQL."""

import json
import random
import re
import signal
from collections import Counter
from contextlib import closing, suppress
from urllib.parse import urljoin, urlsplit

import psycopg
import pytest

from crawler_project import open_crawl
from crawler_project.store.postgres.store import SharedStore
from tests.support.postgres import PASSWORD
from tests.support.product import Crawl, finish, free_port, run, wait_for
from tests.support.site import prose
from tests.support.wire import Wire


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
    assert PASSWORD not in "".join(outputs) and "Running." not in "".join(outputs)
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    assert not any(PASSWORD.encode() in path.read_bytes() for path in files)


def test_a_killed_and_a_frozen_worker_lose_nothing_and_write_nothing_stale(store, web, tmp_path):
    crawls, (killed, frozen, survivor) = launch(3, tmp_path, web, store=store, DOWNLOAD_DELAY=0.3)
    wait_for(lambda: len(asked(web)) > 40)
    killed.kill()
    frozen.send_signal(signal.SIGSTOP)
    finish(survivor)
    before = asked(web)
    frozen.send_signal(signal.SIGCONT)
    finish(frozen)
    assert asked(web) == before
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


def test_kills_cuts_and_restarts_at_random_lose_nothing(postgres, store, new_site, tmp_path):
    """Most pages are known only from another host's, so a lost message would lose one."""
    rng, sites = random.Random(7), [new_site() for _ in range(5)]
    for number, site in enumerate(sites):
        site.add_file("/robots.txt", "User-agent: *\nCrawl-delay: 0.4", "text/plain")
        for n in range(31):
            links = (f"{sites[number - 1].origin}/{m}" for m in (2 * n + 1, 2 * n + 2) if m < 31)
            site.add_page(f"/{n}", *links, text=prose((number, n)))
    seeds = " ".join(f"{site.origin}/0" for site in sites)
    with closing(Wire(store)) as wire:
        given = {"store": wire.url, "max_pages": 140, "DOWNLOAD_DELAY": 0}
        crawls = [Crawl(tmp_path / f"worker{n}") for n in range(3)]
        processes = [crawl.start(seeds, "ranked", **given) for crawl in crawls]
        wait_for(lambda: len(workers(store)) == 3 if asked(sites) else False)
        for blow in rng.sample(["cut", "cut", "cut", "restart", "kill", "kill"], 6):
            enough = len(asked(sites)) + rng.randrange(2, 9)
            wait_for(lambda: len(asked(sites)) >= enough)  # noqa: B023
            if blow == "cut":
                wire.cut()
            elif blow == "restart":
                postgres.stop()
                postgres.start()
            else:
                processes[victim := rng.randrange(3)].kill()
                processes[victim] = crawls[victim].start(seeds, "ranked", **given)
                wait_for(lambda: "the ranked crawl" in processes[victim].output())
        for process in processes:
            finish(process)
    status, urls = crawls[0].status, [line["url"] for line in crawls[0].lines]
    assert len(urls) == len(set(urls)) == status["fetched"] == 140
    linked = {urljoin(url, link) for url in urls for link in links_of(sites, url)}
    assert status["queued"] == len(linked - set(urls)) and not status["refused"]
    assert min(gap for site in sites for gap in site.gaps) >= 0.4


def links_of(sites, url):
    (body,) = [
        site.routes[urlsplit(url).path].body for site in sites if url.startswith(f"{site.origin}/")
    ]
    return re.findall('href="(.*?)"', body)


@pytest.mark.parametrize("hosts", [4, 40])
def test_a_page_takes_few_round_trips_however_many_hosts_and_seeds(store, new_site, crawl, hosts):
    sites = [new_site() for _ in range(hosts)]
    for number, site in enumerate(sites):
        for n in range(200 // hosts):
            site.add_page(f"/{n}", "/0", f"{sites[number - 1].origin}/{n}", text=prose((number, n)))
    seeds = " ".join(site.origin + path for site in sites for path in site.routes)
    with closing(Wire(store)) as wire:
        crawl(seeds, "ranked", store=wire.url, STORE_COPY=False)
    assert len(asked(sites)) == 200
    assert wire.round_trips < 4 * 200


def test_links_to_a_kind_that_is_put_off_take_no_more_round_trips(store, new_site, crawl):
    sites = [new_site() for _ in range(3)]
    for number, site in enumerate(sites):
        for n in range(200):  # short pages, which `ranked` puts behind any richer kind
            abroad = [f"{other.origin}/{(n * 7 + 3) % 200}" for other in sites if other is not site]
            site.add_page(f"/{n}", f"/{(n * 2 + 1) % 200}", *abroad, text=prose((number, n)))
    seeds = " ".join(f"{site.origin}/0" for site in sites)
    with closing(Wire(store)) as wire:
        crawl(seeds, "ranked", store=wire.url, STORE_COPY=False, max_pages=200)
    assert len(asked(sites)) == 200
    assert wire.round_trips < 4 * 200


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_works_while_the_database_is_silent(store, site, crawl, number):
    site.add_tree(500)
    with closing(Wire(store)) as wire:
        process = crawl.start(site, store=wire.url, DOWNLOAD_DELAY=0.1)
        wait_for(lambda: len(site.asked) > 2)
        wire.flowing.clear()
        trips = wire.round_trips
        with suppress(AssertionError):  # unless it was waiting for an answer already
            wait_for(lambda: wire.round_trips > trips, timeout=2)
        process.send_signal(number)
        finish(process, 130)


def test_pgbouncer_in_transaction_mode(postgres, store, web, tmp_path):
    with postgres.pooler(store) as pooled:
        crawls, processes = launch(2, tmp_path, web, store=pooled, DOWNLOAD_DELAY=0.05)
        for process in processes:
            finish(process)
        assert len(run("urls", pooled, "--json").splitlines()) == len(crawls[0].lines) == 120


def test_a_database_that_is_not_utf8_is_refused(postgres, site, crawl):
    store = postgres.new_database("ENCODING LATIN1 LOCALE 'C' TEMPLATE template0")
    assert "LATIN1" in crawl(site, store=store, status=2).output


def test_redirects_votes_and_topics_cross_hosts(store, new_site, tmp_path):
    first, second, third = new_site(), new_site(), new_site()
    first.add_redirect("/", f"{second.origin}/")
    second.add_page("/", "/tea", *(f"/{n}" for n in range(6)))
    second.add_page("/tea", text=prose(1))
    for n in range(6):
        second.add_page(f"/{n}", f"{third.origin}/lava", title="Volcanoes", text="volcano " * n)
    third.add_page("/lava", title="Volcanoes", text="A volcano erupts. " * 9)
    crawls, processes = launch(2, tmp_path, [first], "focused", store=store, topic="volcanoes")
    for process in processes:
        finish(process)
    assert crawls[0].lines == crawls[1].lines and len(crawls[0].lines) == 7
    given = {"store": store, "name": "votes", "scope": "any", "max_pages": 8, "deny": "lava"}
    (crawl := Crawl(tmp_path / "votes"))(first, "ranked", by="backlinks", **given)
    crawl(first, "ranked", by="backlinks", **given | {"deny": None})
    assert crawl.why(f"{third.origin}/lava")["score"] == 3  # the most from one other host


def test_a_copy_that_goes_on_alone_takes_in_the_inbox(store, new_site, crawl):
    first, second = new_site(), new_site()
    first.add_page("/", f"{second.origin}/", "/slow")
    second.add_page("/")
    with closing(SharedStore(store, "x")) as other:
        with other.edit():
            other.urls.add(f"{second.origin}/owned", 0, None, 1)
        other.join("stalled")
        with other.edit():
            other.database.run("UPDATE hosts SET worker = ?", (other.database.worker,))
        first.add_page("/slow", delay=60)
        process = crawl.start(first, store=store, name="x", scope="any")
        wait_for(lambda: "/slow" in first.asked)
        process.kill()
    run("pull", store, crawl.out)
    assert crawl.status["refused_by_reason"] == {"pending": 1}
    first.routes["/slow"].delay = 0
    assert len(crawl(first, scope="any").lines) == 3


def test_resume_takes_the_databases_url(store, site, crawl):
    site.add_tree(6)
    crawl(site, store=store, max_pages=2, STORE_COPY=False)
    run("resume", store, "--max-pages", 9, "--out", crawl.out)
    assert len(site.asked) == len(set(site.asked)) == 6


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
        connection.execute(f'CREATE INDEX ON "{schema}".urls (key)')
    site.add_page("/next", "/" + prose(2, 560).replace(" ", ""))
    assert "index row" in crawl(site, store=store, refresh=True, status=1).output


@pytest.mark.parametrize("level", ["repeatable read", "serializable"])
def test_workers_start_together_whatever_the_databases_default(postgres, new_site, tmp_path, level):
    store, sites = postgres.new_database(), [new_site(), new_site()]
    paths = [site.add_tree(10) for site in sites]
    crawls = [Crawl(tmp_path / name) for name in "ab"]
    with psycopg.connect(store, autocommit=True) as db:
        db.execute(f"ALTER DATABASE {db.info.dbname} SET default_transaction_isolation = '{level}'")
        db.execute("SELECT pg_advisory_lock(hashtext('dowser'))")
        workers = [each.start(" ".join(s.url for s in sites), store=store) for each in crawls]
        waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
        wait_for(lambda: db.execute(waiting).fetchone() == (2,))
    for worker in workers:
        finish(worker)
    assert [sorted(site.asked) for site in sites] == [sorted(each) for each in paths]
