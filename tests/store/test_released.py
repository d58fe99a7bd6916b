"""What a release wrote opens whole, is searched, and goes on."""

import shutil

import psycopg
import pytest

from crawler_project import open_crawl
from tests.released.web import CRAWLS, ORIGIN, PATHS, VOLCANIC, add_pages
from tests.support.product import ROOT, Crawl, run

FORMATS = sorted((ROOT / "tests/released").glob("format*"))
pytestmark = pytest.mark.parametrize("released", FORMATS, ids=lambda path: path.name)


def unpack(released, name, crawl):
    shutil.unpack_archive(released / f"{name}.tar.xz", crawl.out, filter="data")
    return crawl.pages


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
        join = "INSERT INTO workers VALUES ('1', 'elder', extract(epoch FROM now()), 0)"
        old.execute(join)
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
    assert "older Dowser" in output
    assert set(crawl.pages) == (VOLCANIC if name == "topic" else PATHS)
