import gzip

import pytest

from crawler_project import open_crawl
from crawler_project.content.sitemaps import MAX_URLS, read_sitemap
from tests.support.product import wait_for
from tests.support.site import HTML, Reply, html


def urlset(*entries):
    rows = "".join(
        f"<url><loc>{url}</loc>{''.join(f'<lastmod>{day}</lastmod>' for day in dates)}</url>"
        for url, *dates in (entry.split() for entry in entries)
    )
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</urlset>'


def validated(name, value, ask, title):
    def reply(visit):
        fresh = visit.headers[ask] == value
        return Reply(status=304) if fresh else Reply(html(title), headers=HTML | {name: value})

    return reply


def test_a_refresh_shows_todays_site(site, crawl):
    paths = ["/etag", "/dated", "/plain", "/edited", "/gone", "/broken", "/moved"]
    site.add_page("/", *paths)
    for path in paths:
        site.add_page(path, text=f"about {path[1:]} yesterday")
    date = "Tue, 01 Jan 2030 00:00:00 GMT"
    site.routes["/etag"] = validated("ETag", '"v1"', "If-None-Match", "etag")
    site.routes["/dated"] = validated("Last-Modified", date, "If-Modified-Since", "dated")
    before = crawl(site).pages
    collection = open_crawl(crawl.out)
    assert len(collection.search("yesterday")) == 5

    site.add_page("/edited", "/new", text="about today")
    site.add_page("/new", text="only today")
    site.routes["/gone"], site.routes["/broken"] = Reply(status=410), Reply(status=500)
    site.add_redirect("/moved", "/plain", 301)
    site.visits.clear()
    crawl(site, refresh="true")
    assert "1 new, 1 changed, 4 unchanged, 2 gone, 1 failed" in crawl.output
    assert set(crawl.pages) == {*before, "/new"} - {"/gone", "/moved"}
    assert (crawl.out / before["/gone"]["file"]).exists()
    asked = {visit.path: visit.headers for visit in site.visits}
    assert (asked["/etag"]["If-None-Match"], asked["/dated"]["If-Modified-Since"]) == ('"v1"', date)
    assert {hit.title for hit in collection.search("yesterday")} == {"/plain", "/broken"}
    assert {hit.title for hit in collection.search("today")} == {"/edited", "/new"}


def test_a_refresh_has_its_own_budget_and_starts_with_what_matters(site, crawl):
    site.add_page("/", *(f"/{n}" for n in range(10)))
    for n in range(10):
        site.add_page(f"/{n}", "/7")
    crawl(site)
    site.visits.clear()
    crawl(site, refresh=1, max_pages=1)
    assert site.asked == ["/7"]
    assert len(crawl(site).pages) == 11
    assert site.asked == ["/7"]  # the round is over, and a plain run does not carry it on


def test_a_killed_refresh_goes_on(site, crawl):
    paths = site.add_tree(150, delay=0.01)
    crawl(site)
    for reply in site.routes.values():
        reply.body += "<p>edited"
    site.visits.clear()
    process = crawl.start(site, refresh=True)
    wait_for(lambda: len(site.asked) > 40)
    process.kill()
    process.communicate()
    assert "150 changed" in crawl(site, refresh=True).output
    assert len(site.asked) <= len(paths) + 2
    assert all(
        b"edited" in (crawl.out / page["file"]).read_bytes() for page in crawl.pages.values()
    )


def test_sitemaps_named_in_robots_txt(new_site, crawl):
    site, other = new_site(), new_site()
    at = site.origin
    site.add_robots(f"Disallow: /closed\nSitemap: {at}/index.xml\nSitemap: {at}/feed")
    index = "".join(f"<sitemap><loc>{at}/{name}</loc></sitemap>" for name in ("a.gz", "b.txt"))
    site.add_file("/index.xml", f"<sitemapindex>{index}</sitemapindex>", "text/xml")
    packed = gzip.compress(urlset(f"{at}/one", f"{at}/closed", other.url).encode())
    site.add_file("/a.gz", packed, "application/gzip")
    site.add_file("/b.txt", f"{at}/two\r\n", "text/plain")
    site.add_file(
        "/feed", f"<rss><channel><item><link>{at}/three</link></item></channel></rss>", ""
    )
    for path in "/", "/one", "/two", "/three":
        site.add_page(path)
    crawl(site, sitemaps=True, max_pages=5)
    assert set(crawl.pages) == {"/", "/one", "/two", "/three"}
    assert crawl.status["fetched"] == 4
    assert "/closed" not in site.asked
    assert not other.visits


def test_a_feed_is_a_seed(site, crawl):
    entry = '<entry><link rel="edit" href="/no"/><link href="/post"/></entry>'
    site.add_file("/atom", f'<feed xmlns="http://www.w3.org/2005/Atom">{entry}</feed>', "text/xml")
    site.add_page("/post")
    assert set(crawl(f"{site.origin}/atom", max_pages=1).pages) == {"/post"}


def test_lastmod_guides_a_refresh(site, crawl):
    paths = site.add_tree(8)
    entries = [f"{site.origin}{path} 2001-01-01" for path in paths]
    site.add_file("/sitemap.xml", urlset(*entries), "text/xml")
    crawl(site, sitemaps=True)
    entries[6] = f"{site.origin}/6 2999-01-01T00:00:00Z"
    site.add_file("/sitemap.xml", urlset(*entries), "text/xml")
    site.visits.clear()
    crawl(site, sitemaps=True, refresh=True, max_pages=1)
    assert site.asked == ["/sitemap.xml", "/6"]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (b"\xef\xbb\xbf\n <?xml version='1.0'?>" + urlset("/a?x=1&y=2").encode(), ["/a?x=1&y=2"]),
        (urlset("/山").encode("utf-16"), ["/%E5%B1%B1"]),
        (urlset("/a", "/b").encode()[:-30], ["/a"]),
        (urlset("<![CDATA[/a?x&y]]>").encode(), ["/a?x&y"]),
        (urlset("javascript:x", "/a not-a-date").encode(), ["/a"]),
    ],
)
def test_untidy_sitemaps(body, expected):
    assert list(read_sitemap("http://h/s", body).pages) == [f"http://h{path}" for path in expected]


def test_a_sitemap_is_held_to_the_protocols_limits():
    body = urlset(*(f"/{n}" for n in range(MAX_URLS + 5))).encode()
    assert len(read_sitemap("http://h/s", body).pages) == MAX_URLS
    assert read_sitemap("http://h/s", gzip.compress(b"<urlset>" + bytes(60 << 20), 1)) is None
    entity = (
        b'<!DOCTYPE urlset [<!ENTITY e SYSTEM "file:///etc/passwd">]>' + urlset("/&e;").encode()
    )
    assert "root" not in str(read_sitemap("http://h/s", entity))
