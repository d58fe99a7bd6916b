"""HTTP as the specifications and curl have it."""

import pytest

from crawler_project import open_crawl
from crawler_project.urls.address import referrer_for
from tests.support.documents import PNG, pdf, xlsx
from tests.support.site import HTML, Reply, html


def test_robots_txt_holds_behind_a_proxy_with_a_password(new_site, crawl):
    site, proxy = new_site(), new_site()
    site.add_tree(4)
    site.add_page("/3", "/private")
    site.add_robots("Disallow: /private")
    site.routes["/1"] = Reply(status=502)

    def forward(visit):
        if visit.headers["Proxy-Authorization"] != "Basic YW5uOnB3":
            return Reply(status=407)
        return site.routes.get(visit.path.removeprefix(site.origin))

    proxy.fallback = forward
    crawl(site, env={"http_proxy": f"ann:pw@{proxy.host}"}, RETRY_TIMES=0, CONCURRENT_REQUESTS=1)
    assert crawl.status["refused_by_reason"] == {"robots": 1}
    assert proxy.asked.count(f"{site.origin}/robots.txt") == 2
    asked = len(proxy.asked)
    crawl(site, env={"http_proxy": proxy.host}, refresh=True, status=1)
    assert set(proxy.asked[asked:]) == {f"{site.origin}/robots.txt"}


@pytest.mark.parametrize("variable", ["https_proxy", "HTTPS_PROXY", "all_proxy"])
def test_a_proxy_with_no_scheme_speaks_http(site, crawl, variable):
    crawl("https://127.0.0.1:9/", env={variable: site.host}, RETRY_TIMES=0, status=1)
    assert site.visits[0].method == "CONNECT"


def test_a_socks_proxy_is_refused_by_name(site, crawl):
    assert "socks5" in crawl(site, env={"http_proxy": f"socks5://{site.host}"}, status=2).output
    assert not site.visits


def test_a_reset_does_not_end_a_body_of_no_stated_length(site, crawl):
    whole = b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + html("Long").encode()
    site.routes["/"] = Reply(raw=whole)
    before = crawl(site).pages
    site.routes["/"] = Reply(raw=whole[:-100], resets=True)
    assert "cut-short" in crawl(site, refresh=True, RETRY_TIMES=0, status=1).output
    assert crawl.pages == before


def test_a_connection_that_went_stale_costs_no_retry_and_keeps_the_delay(site, crawl):
    site.add_page("/", "/a")
    site.routes["/a"] = [Reply(raw=b""), html("A")]
    assert set(crawl(site, RETRY_TIMES=0, DOWNLOAD_DELAY=0.3).pages) == {"/", "/a"}
    assert min(site.gaps) >= 0.3


def test_every_5xx_is_retried(site, crawl):
    statuses = 500, 501, 507, 520, 523, 599
    site.add_page("/", *(f"/{status}" for status in statuses))
    site.routes |= {f"/{status}": [Reply(status=status), html(status)] for status in statuses}
    assert len(crawl(site).pages) == 1 + len(statuses)


def test_only_what_a_page_embeds_is_sent_a_referer(new_site, crawl):
    site, other = new_site(), new_site()
    embedded = f"<img src=/picture><iframe src=/frame></iframe><img src={other.origin}/far>"
    site.add_page("/a?b", "/plain", text=embedded)
    site.add_redirect("/picture", "/moved")
    site.add_file("/moved", PNG, "image/png")
    crawl(page := f"{site.origin}/a?b", images=True, scope="any")
    sent = {visit.path: visit.headers["Referer"] for visit in site.visits + other.visits}
    assert {path: referrer for path, referrer in sent.items() if referrer} == {
        "/picture": page,
        "/moved": page,
        "/frame": page,
        "/far": site.url,
    }
    assert referrer_for("http://example.org/a.png", "https://example.org/secret") is None


@pytest.mark.parametrize("answers_304", [False, True])
def test_a_refresh_heeds_a_change_of_x_robots_tag(site, crawl, answers_304):
    headers = HTML | {"ETag": '"1"'}

    def answer(visit):
        is_known = answers_304 and "If-None-Match" in visit.headers
        return Reply(status=304, headers=headers) if is_known else Reply(html("Lava"), 200, headers)

    site.routes["/"] = answer
    crawl(site)
    headers["X-Robots-Tag"] = "noindex"
    assert crawl(site, refresh=True).pages["/"]["noindex"]
    del headers["X-Robots-Tag"]
    assert not crawl(site, refresh=True).pages["/"]["noindex"]


def test_a_file_that_is_sent_as_a_download_is_read(site, crawl):
    files = {
        "force-download": pdf("basalt"),
        "x-pdf": b"\r\n" + pdf("basalt again"),
        "x-download": xlsx({"A1": "basalt in a cell"}),
        "download": b"basalt,granite",
        "x-msdownload": b"MZ\0\0basalt",
    }
    site.add_page("/", *files)
    for label, body in files.items():
        site.add_file(f"/{label}", body, f"application/{label}")
    assert crawl(site).pages["/x-msdownload"]["content_type"] == "application/x-msdownload"
    found = {hit.url.removeprefix(site.url) for hit in open_crawl(crawl.out).search("basalt")}
    assert found == files.keys() - {"x-msdownload"}
