import gzip

import pytest

from crawler_project.page.sitemaps import MAX_URLS, read_sitemap


def urlset(*entries):
    rows = "".join(
        f"<url><loc>{url}</loc>{''.join(f'<lastmod>{day}</lastmod>' for day in dates)}</url>"
        for url, *dates in (entry.split() for entry in entries)
    )
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</urlset>'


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


def test_a_sitemap_cannot_read_a_local_file(tmp_path):
    (secret := tmp_path / "secret").write_text("hunter2")
    entity = f'<!DOCTYPE urlset [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    pages = read_sitemap("http://h/s", (entity + urlset("/a&e;", "/b")).encode()).pages
    assert "http://h/b" in pages
    assert "hunter2" not in str(pages)


@pytest.mark.parametrize(
    "fault", ["&nbsp;", "&nonsense;", "a & b", "<br>", "\x01", "<![CDATA[&]]>"]
)
def test_a_fault_earlier_in_a_feed_does_not_change_later_urls(fault):
    items = f"<item><title>{fault}</title></item><item><link>/?id=1&amp;l=en&x</link></item>"
    feed = f"<rss><channel>{items}</channel></rss>".encode()
    assert list(read_sitemap("http://h/s", feed).pages) == ["http://h/?id=1&l=en&x"]


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ('<entry xml:base="b/"><link xml:base="c/" href="d"/></entry>', ["/a/b/c/d"]),
        (
            '<entry><link type="audio/mpeg" href="/s"/><link type="text/html" href="/p"/></entry>',
            ["/p"],
        ),
        ("<item><guid>http://h/g</guid></item>", ["/g"]),
        ('<item><guid isPermaLink="false">http://h/g</guid></item>', []),
        ("<item><guid>http://h/g</guid><link/><link>/l</link><url>x</url></item>", ["/l"]),
    ],
)
def test_each_way_in_which_a_feed_gives_an_address(entry, expected):
    pages = read_sitemap("http://h/s", f'<feed xml:base="/a/">{entry}</feed>'.encode()).pages
    assert list(pages) == [f"http://h{path}" for path in expected]


def test_a_redirected_robots_txt_names_a_sitemap_on_another_host(new_site, crawl):
    site, cdn = new_site(), new_site()
    site.add_redirect("/robots.txt", "/rules", 301)
    site.add_file("/rules", f"Sitemap: {cdn.origin}/index", "text/plain")
    cdn.add_file("/index", "<sitemapindex><sitemap><loc>/map</loc></sitemap></sitemapindex>", "")
    cdn.add_file("/map", urlset(f"{site.origin}/listed", f"{cdn.origin}/outside"), "text/xml")
    site.add_page("/")
    site.add_page("/listed")
    assert set(crawl(site, sitemaps=True).pages) == {"/", "/listed"}
    assert cdn.asked == ["/index", "/map"]


@pytest.mark.parametrize(("fault", "read"), [("x < y", 3), ("a<br>b<p>c", 3), ("<b>x", 2)])
def test_an_entry_with_raw_markup_is_read_or_said_to_be_lost(fault, read, caplog):
    titles = enumerate(["a", fault, "c"])
    items = "".join(f"<item><title>{title}</title><link>/{n}</link></item>" for n, title in titles)
    feed = read_sitemap("http://h/", f"<rss><channel>{items}</channel></rss>".encode())
    assert len(feed.pages) == read
    assert ("1 of its entries were not read" in caplog.text) == (read < 3)
