from crawler_project import open_crawl
from tests.support.product import wait_for
from tests.support.site import HTML, Reply, html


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
