import re

import pytest
from warcio.archiveiterator import ArchiveIterator

from tests.support.plugins import PUBLIC
from tests.support.product import run
from tests.support.site import Reply, html

PNG = b"\x89PNG\r\n"
STYLED = "<link rel=stylesheet href=/a.css>"


def in_the_archive(crawl, tmp_path):
    run("export", crawl.out, "--to", tmp_path / "a.warc")
    with (tmp_path / "a.warc").open("rb") as file:
        answers = (each for each in ArchiveIterator(file) if each.rec_type == "response")
        return {
            each.rec_headers["WARC-Target-URI"].split("/", 3)[3]: each.content_stream().read()
            for each in answers
        }


@pytest.mark.parametrize("shared", [False, True])
def test_assets_are_fetched_once_and_are_no_pages(new_site, crawl, tmp_path, request, shared):
    site, cdn = new_site(), new_site()
    site.add_robots("Disallow: /secret")
    images = f"<img src={cdn.url}old.png><img src=/secret.png><img src=/large.png>"
    site.add_page("/", "/1", "/2", head=STYLED, text=images)
    site.add_page("/1", head=STYLED, text=f"<img src={cdn.url}new.png#x>")
    site.add_file(
        "/a.css", f"@import '/a.css'; p {{ background: url({cdn.url}b.png) }}", "text/css"
    )
    site.add_file("/large.png", PNG * 1000, "image/png")
    cdn.add_redirect("/old.png", "/new.png")
    for path in "/new.png", "/b.png":
        cdn.add_file(path, PNG, "image/png")
    store = request.getfixturevalue("postgres").new_database() if shared else None
    crawl(site, assets=True, max_pages=2, DOWNLOAD_MAXSIZE=2000, store=store)
    assert set(crawl.pages) == {"/", "/1"}
    assert (crawl.status["fetched"], crawl.status["assets"]) == (2, 3)
    assert sorted(site.asked) == ["/", "/1", "/a.css", "/large.png"]
    assert sorted(cdn.asked) == ["/b.png", "/new.png", "/old.png"]
    assert crawl.why(f"{site.url}secret.png")["reason"] == "robots"
    assert set(in_the_archive(crawl, tmp_path)) == {"", "1", "a.css", "old.png", "new.png", "b.png"}


def test_resume_adds_them_up_to_their_limit_and_keeps_the_delay(site, new_site, crawl):
    cdn = new_site("127.0.0.3")
    cdn.fallback = Reply(PNG, headers={"Content-Type": "image/png"})
    site.add_page("/", head="".join(f"<link rel=icon href={cdn.url}{n}>" for n in range(5)))
    crawl(site)
    output = run("resume", crawl.out, "--assets", "--delay", 0.1, "-s", "MAX_ASSETS=3")
    hint = re.search(r"2  too-many-assets: .* \((.*)\)", output)[1]
    assert min(cdn.gaps) >= 0.09
    run("resume", crawl.out, *hint.split())
    assert (site.asked, sorted(cdn.asked)) == (["/"], [f"/{n}" for n in range(5)])


def test_an_image_that_is_a_page_too_is_downloaded_once(site, crawl):
    site.add_page("/", "/b.png", "/1", text="<img src=/a.png>")
    site.add_page("/1", text="<img src=/b.png>")
    site.fallback = Reply(PNG, headers={"Content-Type": "image/png"})
    crawl(site, assets=True, images=True)
    assert sorted(site.asked) == sorted(crawl.pages) == ["/", "/1", "/a.png", "/b.png"]
    assert crawl.status["assets"] == 2


def test_a_refresh_brings_those_of_its_pages_up_to_date(site, crawl, tmp_path):
    def sheet(visit):
        is_known = visit.headers["If-None-Match"] == "1"
        headers = {"Content-Type": "text/css", "ETag": "1"}
        return Reply(status=304) if is_known else Reply("p{background:url(b.png)}", headers=headers)

    site.add_page("/", "/1", text="<img src=/e.png>")
    site.add_page("/1", head=STYLED, text="<img src=/c.png><img src=/d.png>")
    site.routes["/a.css"] = sheet
    site.fallback = Reply(PNG, headers={"Content-Type": "image/png"})
    crawl(site, assets=True)
    site.add_file("/b.png", PNG + b"new", "image/png")
    site.routes |= {"/c.png": Reply(status=404), "/d.png": html("Log in")}
    site.visits.clear()
    run("refresh", crawl.out, "--max-pages", 1)
    assert sorted(site.asked) == ["/1", "/a.css", "/b.png", "/c.png", "/d.png"]
    saved = in_the_archive(crawl, tmp_path)
    assert [saved[f"{name}.png"] for name in "bcde"] == [PNG + b"new", PNG, PNG, PNG]
    assert b"url(b.png)" in saved["a.css"]


def test_a_public_page_has_no_private_asset_and_a_dead_host_holds_nothing_up(new_site, crawl):
    site, inside = new_site(PUBLIC), new_site()
    site.add_page("/", text=f"<img src={inside.url}a.png><img src=http://nowhere.test/a.png>")
    given = {"HOST_RESOLVER": "tests.support.plugins.PretendInternet"}
    crawl(site, **given)
    assert crawl(site, assets=True, **given).status["stopped"] == "finished"
    assert not inside.visits
