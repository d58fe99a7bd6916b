"""Nothing is lost, whatever stops a crawl."""

import json
import random
import resource
import signal
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from crawler_project.errors import DowserError
from crawler_project.store.folder import Folder
from tests.support.product import finish, run, start, wait_for


@pytest.mark.parametrize("spider", ["bfs", "ranked"])
def test_killed_again_and_again_every_page_is_saved_once(site, crawl, spider):
    paths, rng, kills = site.add_tree(400), random.Random(3), 4
    for _ in range(kills):
        goal = len(site.asked) + rng.randint(1, 70)
        process = crawl.start(site, spider, CONCURRENT_REQUESTS_PER_DOMAIN=4)
        wait_for(lambda goal=goal: len(site.asked) >= goal)
        process.kill()
        process.communicate()
    assert crawl.status["stopped"] == "killed"
    crawl(site, spider)
    assert set(crawl.pages) == set(paths)
    assert len(list((crawl.out / "pages").rglob("*.html"))) == len(paths)
    assert len(site.asked) - len(paths) <= kills * 4  # only what was in flight


def test_a_running_crawl_shows_its_status_refuses_a_twin_and_stops_on_ctrl_c(site, crawl):
    paths = site.add_tree(30)
    site.routes["/9"].delay = 60
    process = crawl.start(site, DOWNLOAD_IDLE_TIMEOUT=100, PROGRESS_INTERVAL=0.1)
    wait_for(lambda: len(site.asked) == 30)
    assert json.loads(run("status", crawl.out, "--json"))["running"] is True
    assert "already running" in crawl(site, status=1).output
    process.send_signal(signal.SIGINT)
    output = finish(process, 130)
    assert "29/1,000 pages, 0 queued" in output
    assert f"resume {crawl.out}" in output
    site.routes["/9"].delay = 0
    assert set(crawl(site).pages) == set(paths)
    assert Counter(site.asked).most_common(2)[1][1] == 1


@pytest.mark.parametrize("large_page", [False, True])
def test_a_full_disk_stops_the_crawl_and_it_can_go_on(site, crawl, large_page):
    paths = site.add_tree(150)
    site.add_page("/2", "/9", "/10", "/11", "/12", text="long " * 300_000 * large_page)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    output = finish(start(*crawl.words(site), preexec_fn=limit_file_size), 1)
    assert "disk is full" in output.splitlines()[-1]
    assert set(crawl(site).pages) == set(paths)


def test_a_torn_listing_and_an_empty_file_are_mended(site, crawl):
    paths = site.add_tree(10)
    (crawl.out / crawl(site).pages["/5"]["file"]).write_bytes(b"")
    listing = crawl.out / "pages.jsonl"
    listing.write_bytes(listing.read_bytes()[:-300])
    assert set(crawl(site).pages) == set(paths)
    assert site.asked[10:] == ["/5"]


def test_a_folder_is_never_mixed_or_misread(site, crawl):
    site.add_tree(3)
    before = crawl(site).lines
    assert "its spider is bfs, not dfs" in crawl(site, "dfs", status=2).output
    assert "its scope is host, not prefix" in crawl(site, scope="prefix", status=2).output
    with sqlite3.connect(crawl.out / "crawl.db") as db:
        db.execute("PRAGMA user_version = 99")
    db.close()
    assert "newer Dowser" in crawl(site, status=1).output
    (crawl.out / "crawl.db").write_bytes(b"not a database" * 100)
    assert "damaged" in run("status", crawl.out, status=1)
    assert crawl.lines == before


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with closing(Folder(tmp_path)) as folder, pytest.raises(DowserError, match=r"SQLite 3\.35"):
        folder.open()
