"""The search site tells the truth about a refresh that reached nothing."""

import pytest

from crawler_project.search.engine import Engine
from crawler_project.web.app import create_app
from tests.support.site import Reply


def every_page_502(site):
    site.routes.clear()
    site.fallback = Reply(status=502)


def robots_503(site):
    site.routes["/robots.txt"] = Reply(status=503)


@pytest.mark.parametrize(
    ("outage", "cause"),
    [
        (every_page_502, "http-502"),
        (robots_503, "http-503"),
        (lambda site: site.close(), "connection"),
    ],
)
def test_pages_that_were_not_checked_are_counted_with_their_cause(site, crawl, outage, cause):
    site.add_tree(9)
    crawl(site)
    site.add_page("/3", text="Closed on Monday")
    crawl(site, refresh=True, max_pages=9)
    outage(site)
    crawl(site, refresh=True, status=1, RETRY_TIMES=0)
    client = create_app(Engine(crawl.out)).test_client()
    overview, changes, urls = (
        client.get(p).text for p in ("/overview", "/changes", "/urls?reason=revisit")
    )
    assert "could not check: 9" in overview and "finished" not in overview
    assert "could not check: 9" in changes and "Closed" in changes
    assert urls.count(f"{cause}: ") == 9
    assert "Closed" in client.get("/changes?since=1d").text


def test_a_small_refresh_shows_its_own_count(site, crawl):
    site.add_tree(9)
    crawl(site)(site, refresh=True, max_pages=3)
    overview = create_app(Engine(crawl.out)).test_client().get("/overview").text
    assert "3 of a budget of 3" in overview and "did not reach: 6" in overview
