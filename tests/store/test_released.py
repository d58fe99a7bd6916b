"""What a release wrote opens whole, is searched, and goes on."""

import os
import shutil
import signal
import subprocess
import sys

import psycopg
import pytest

from crawler_project import open_crawl
from tests.released.web import CRAWLS, ORIGIN, PATHS, VOLCANIC, add_pages, change_pages
from tests.support.product import ENV, ROOT, Crawl, run

FORMATS = sorted((ROOT / "tests/released").glob("format*"))
pytestmark = pytest.mark.parametrize("released", FORMATS, ids=lambda path: path.name)


def unpack(released, name, crawl):
    shutil.unpack_archive(released / f"{name}.tar.xz", crawl.out, filter="data")
    # The releases' lines do not say whether a page was rendered, and none of these was.
    return {path: {"rendered": False} | line for path, line in crawl.pages.items()}


def found(crawl, query):
    return [hit.url.removeprefix(ORIGIN) for hit in open_crawl(crawl.out).search(query)]


def fetched(site):
    return [path.removeprefix(ORIGIN) for path in site.asked if not path.endswith("robots.txt")]


def finishes(crawl, site, before, given):
    crawl(ORIGIN, **given | add_pages(site))
    assert set(crawl.pages) == PATHS
    assert sorted(fetched(site)) == sorted(PATHS - set(before))
    assert {path: crawl.pages[path] for path in before} == before
    assert crawl.status["failed_by_reason"] == {"http-404": 1}
    assert crawl.status["refused_by_reason"] == {"robots": 1}
    assert (found(crawl, "火山"), found(crawl, "word19")) == (["/"], ["/19"])


def test_a_killed_crawl(released, site, crawl):
    before = unpack(released, "ranked", crawl)
    assert (len(before), crawl.status["saved"], crawl.status["stopped"]) == (8, 8, "killed")
    assert [page.metadata for page in open_crawl(crawl.out).pages()] == list(before.values())
    assert found(crawl, "word1") == ["/1"]
    assert crawl.why("/old")["redirects_to"] == f"{ORIGIN}/moved"
    finishes(crawl, site, before, CRAWLS["ranked"])


def test_a_killed_crawl_in_postgresql(released, postgres, site, crawl, tmp_path):
    store = postgres.new_database()
    postgres.client("psql", "-v", "ON_ERROR_STOP=1", "-f", released / "postgres.sql", store)
    run("pull", store, (copy := Crawl(tmp_path / "copy")).out)
    assert (len(copy.pages), found(copy, "word2")) == (8, ["/2"])
    given = CRAWLS["postgres"] | {"store": store}
    with psycopg.connect(store, autocommit=True) as old:
        (schema,) = old.execute(
            "SELECT schemaname FROM pg_tables WHERE tablename = 'urls'"
        ).fetchone()
        old.execute(f'SET search_path = "{schema}"')
        counts = "0" if released.name == "format1" else "0, 0, 0"
        join = f"INSERT INTO workers VALUES ('1', 'elder', extract(epoch FROM now()), {counts})"
        old.execute(join)
        assert "Worker elder" in run("status", store)
        assert "older Dowser are running: elder" in crawl(ORIGIN, **given, status=1).output
        old.execute("UPDATE workers SET seen_at = 0")
        finishes(crawl, site, copy.pages, given)
        with pytest.raises(psycopg.errors.NotNullViolation):
            old.execute(join)


def test_a_killed_topic_crawl(released, site, crawl):
    unpack(released, "topic", crawl)
    done = crawl.status["fetched"]
    crawl(ORIGIN, **CRAWLS["topic"] | add_pages(site))
    assert set(crawl.pages) == VOLCANIC
    assert len(set(fetched(site)) - {"/old"}) == len(PATHS) + 1 - done


def test_a_killed_refresh(released, site, crawl):
    before = unpack(released, "refresh", crawl)
    done = crawl.status["refresh"]["unchanged"]
    crawl(ORIGIN, **CRAWLS["refresh"] | add_pages(site))
    assert crawl.pages == before
    assert f"0 changed, {len(PATHS)} unchanged" in crawl.output
    assert 0 < len(PATHS.intersection(fetched(site))) == len(PATHS) - done < len(PATHS)


def test_a_spiders_stored_requests(released, site, crawl, tmp_path):
    unpack(released, "own", crawl)
    crawl(ORIGIN, **CRAWLS["own"] | add_pages(site), extra=["-o", tmp_path / "items.jsonl"])
    assert f'"detail": "{ORIGIN}/moved", "colour": "red"' in (tmp_path / "items.jsonl").read_text()
    assert [visit.path for visit in site.visits if visit.method == "POST"] == [f"{ORIGIN}/form"]


@pytest.mark.parametrize("name", ["ranked", "topic"])
def test_resume_needs_only_the_folder(released, site, crawl, name):
    unpack(released, name, crawl)
    way = add_pages(site)
    resolver = f"HOST_RESOLVER={way['HOST_RESOLVER']}"
    output = run("resume", crawl.out, "--delay", 0, "-s", resolver, env=way["env"])
    assert ("older Dowser" in output) == (released.name == "format1")
    assert set(crawl.pages) == (VOLCANIC if name == "topic" else PATHS)


KILLED_MIDWAY = """import os, signal, sys
from pathlib import Path
from crawler_project.store.folder import Folder
from crawler_project.store.formats import to_3
to_3._copy_inbox = lambda db: os.kill(os.getpid(), signal.SIGKILL)
Folder(Path(sys.argv[1])).open()
"""


def test_a_migration_that_is_killed_loses_nothing(released, site, crawl):
    before = unpack(released, "ranked", crawl)
    killed = subprocess.run([sys.executable, "-c", KILLED_MIDWAY, crawl.out], env=ENV)
    assert killed.returncode == -signal.SIGKILL
    assert crawl.status["saved"] == len(before)
    finishes(crawl, site, before, CRAWLS["ranked"])


def test_a_read_only_folder_is_searched_and_stays_as_it_is(released, crawl, tmp_path, monkeypatch):
    unpack(released, "refresh", crawl)
    shutil.rmtree(crawl.out / "index")
    database = (crawl.out / "crawl.db").read_bytes()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # root may write anywhere
    assert found(crawl, "word19") == ["/19"]
    assert (crawl.out / "crawl.db").read_bytes() == database and not (crawl.out / "index").exists()


@pytest.mark.parametrize("place", ["folder", "postgres"])
def test_a_finished_refresh_keeps_its_changes_as_history(released, site, crawl, place, request):
    given = add_pages(site)
    change_pages(site)
    if place == "folder":
        unpack(released, "changed", crawl)
    else:
        postgres = request.getfixturevalue("postgres")
        given |= {"store": postgres.new_database(), "name": "released"}
        postgres.client("psql", "-f", released / "changed.sql", given["store"])
        run("pull", given["store"], crawl.out)
    opened, has_a_list = open_crawl(crawl.out), released.name != "format1"
    for _ in "as it is", "migrated":
        changes = {c.url.removeprefix(ORIGIN): c for c in opened.changes(diff=True)}
        assert set(crawl.pages) == PATHS - {"/18"} | {"/20"}
        assert len(changes) == (3 if has_a_list else 0)
        assert not has_a_list or "word18" in changes["/18"].diff
        assert len(opened.history("/19")) == (2 if has_a_list else 1)
        crawl(ORIGIN, **given)
    assert fetched(site) == []
    site.add_page(f"{ORIGIN}/19", text="And now of granite")
    crawl(ORIGIN, **given, refresh=True)
    assert ["basalt" in each.text for each in opened.history("/19")[-2:]] == [True, False]
