"""Every version of a page is kept."""

import json

import pytest

from crawler_project import DowserError, open_crawl
from tests.support.product import run
from tests.support.site import prose


def texts(crawl, url="/"):
    return [version.text for version in open_crawl(crawl.out).history(url)]


@pytest.fixture(params=["folder", "postgres"])
def revise(request, site, crawl):
    """Each call gives the front page a text, and crawls or refreshes."""
    store = (
        request.getfixturevalue("postgres").new_database() if request.param != "folder" else None
    )

    def revise(text, **given):
        site.add_page("/", title="Front", text=text)
        return crawl(site, refresh=True, store=store, **given)

    return revise


def test_versions_come_oldest_first_with_their_differences(revise, crawl):
    for text in "lava", "basalt", "basalt", "lava":
        revise(text)
    rows = [
        json.loads(line) for line in run("history", crawl.out, "/", "--json", "--diff").splitlines()
    ]
    assert [row["text"] for row in rows] == texts(crawl) == ["lava", "basalt", "lava"]
    assert list(rows[0]) == ["fetched_at", "sha256", "title", "text", "diff"]
    assert "-lava\n+basalt\n" in rows[1]["diff"] and rows[0]["diff"] == ""
    assert rows[2]["sha256"] == rows[0]["sha256"] == crawl.pages["/"]["sha256"]
    assert rows[0]["fetched_at"] < rows[1]["fetched_at"] < rows[2]["fetched_at"]
    assert len(list((crawl.out / "pages").rglob("*.html"))) == 1
    assert run("history", crawl.out, "/").count("Front") == 3


def test_keep_versions_limits_them_at_once(revise, site, crawl):
    for text in "one", "two", "three", "four":
        revise(text)
    assert texts(revise("four", KEEP_VERSIONS=3)) == ["two", "three", "four"]
    assert texts(revise("five", KEEP_VERSIONS=2)) == ["four", "five"]
    assert "+five" in run("changes", crawl.out, "--diff")


def test_a_page_that_has_gone_keeps_its_history_and_goes_on_with_it(site, crawl):
    site.add_page("/", "/old")
    site.add_redirect("/old", "/a", 301)
    site.add_page("/a", text="first")
    file = crawl.out / crawl(site).pages["/a"]["file"]
    del site.routes["/a"]
    assert "/a" not in crawl(site, refresh=True).pages
    file.unlink()
    assert texts(crawl, "/a") == texts(crawl, "/old") == ["first"]
    site.add_page("/a", text="second")
    assert texts(crawl(site, refresh=True), "/a") == ["first", "second"]
    assert "never had a page" in run("history", crawl.out, "/none", status=1)
    with pytest.raises(DowserError):
        texts(crawl, "/none")


def test_a_token_piles_up_no_bodies(site, crawl):
    sizes = []
    for n in range(5):
        token = f"<!-- {prose(n, 20_000)} --><input type=hidden value={n}><script>a={n}</script>"
        site.add_page("/", text=f"lava{token}", head=f"<meta name=csrf-token content={n}>")
        assert "1 changed" not in crawl(site, refresh=True).output
        sizes.append((crawl.out / "crawl.db").stat().st_size)
    (version,) = open_crawl(crawl.out).history("/")
    assert version.sha256 == crawl.pages["/"]["sha256"]
    assert sizes[-1] - sizes[0] < 20_000


def test_a_version_that_is_not_there_is_named_as_the_cause(site, crawl):
    for text in "one", "two":
        site.add_page("/", text=text)
        crawl(site, refresh=True, KEEP_VERSIONS=1)
    assert "KEEP_VERSIONS" in run("changes", crawl.out, "--diff")
    (crawl.out / crawl.pages["/"]["file"]).unlink()
    assert "missing or damaged" in run("history", crawl.out, "/")
    assert "too large" in crawl(site, KEEP_VERSIONS=10**30, status=2).output
