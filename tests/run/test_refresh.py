import ssl
from datetime import UTC, datetime

import pytest
import trustme

from crawler_project import open_crawl
from tests.support.product import run, wait_for
from tests.support.site import HTML, Reply, html, prose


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
    assert "did not reach 10 saved pages" in crawl.output
    assert f"refresh {crawl.out} --max-pages 11" in crawl.output
    assert "10 of the pages could not be revisited" in run("changes", crawl.out)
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


def test_only_an_answer_that_says_so_takes_a_page_away(site, crawl):
    answers = [Reply("busy", status) for status in (202, 206, 403)] + [Reply(status=204), Reply()]
    answers += [
        Reply(status=code, headers={"Location": "/maintenance"}) for code in (302, 303, 307)
    ]
    paths = site.add_tree(len(answers) + 1, fan_out=20)
    before = crawl(site).pages
    site.routes |= dict(zip(paths[1:], answers, strict=True))
    site.add_page("/maintenance")
    assert f"0 gone, {len(answers)} failed" in crawl(site, refresh=True).output
    assert crawl.pages == before
    listed = {url.url: url.reason for url in open_crawl(crawl.out).urls(reason="revisit")}
    assert (len(listed), listed[site.origin + paths[3]]) == (len(answers), "http-403")


def test_a_refresh_that_is_turned_away_everywhere_has_not_done_its_job(site, crawl):
    paths = site.add_tree(3)
    before = crawl(site).pages
    site.routes |= dict.fromkeys(paths, Reply(status=403))
    assert "Every revisit failed: http-403" in crawl(site, refresh=True, status=1).output
    assert crawl.pages == before


def test_a_page_behind_a_cookie_door_is_revisited(site, crawl):
    site.add_page("/", "/gated")
    away, text = Reply(status=302, headers={"Location": "/door"}), ["old"]
    site.routes["/gated"] = lambda visit: html(text[0]) if "Cookie" in visit.headers else away
    site.routes["/door"] = Reply(status=302, headers={"Location": "/gated", "Set-Cookie": "a=1"})
    crawl(site)
    text[0] = "new"
    assert crawl(site, refresh=True).pages["/gated"]["title"] == "new"


def test_a_dead_host_does_not_keep_a_round_open(new_site, crawl):
    site, dying = new_site(), new_site()
    site.add_tree(3)
    dying.add_tree(3)
    crawl(seeds := f"{site.url} {dying.url}")
    dying.close()
    for _ in range(2):
        site.visits.clear()
        assert "3 unchanged, 0 gone, 3 failed" in crawl(seeds, refresh=True).output
        assert (len(site.asked), len(crawl.lines)) == (3, 6)


def test_a_refresh_of_a_killed_topic_crawl_ends(site, crawl):
    site.add_page("/", *(f"/{n}" for n in range(12)), text="volcano")
    for n in range(12):
        site.add_page(f"/{n}", text=f"{'volcano lava ' * (n % 3)} {prose(n, 150)}")
    site.routes["/11"].delay = 60
    process = crawl.start(site, "focused", topic="volcano")
    wait_for(lambda: "/11" in site.asked)
    process.kill()
    process.communicate()
    site.routes["/11"].delay = 0
    assert (
        "budget of 1 page" in crawl(site, "focused", topic="volcano", refresh=1, max_pages=1).output
    )


def test_a_refresh_mends_files_that_are_cut_or_gone(site, crawl, tmp_path):
    site.add_page("/", "/cut", "/gone")
    for name in "cut", "gone":
        site.routes[f"/{name}"] = validated("ETag", '"1"', "If-None-Match", f"{name}word")
    cut, gone = (crawl.out / crawl(site).pages[path]["file"] for path in ("/cut", "/gone"))
    cut.write_bytes(cut.read_bytes()[:-20])
    gone.unlink()
    for command in ("search", "cutword"), ("export", "--format", "warc", "--to", tmp_path / "x"):
        assert run(command[0], crawl.out, *command[1:]).count("a refresh fetches it again") == 2
    assert len(crawl(site, refresh=True).pages) == 3
    assert len(open_crawl(crawl.out).search("cutword goneword")) == 2


def test_small_refreshes_come_round_to_every_page_and_favour_the_recent(site, crawl):
    site.add_page("/", *(paths := [f"/{n}" for n in range(8)]))
    for path in paths:
        year = 2001 if path != "/5" else datetime.now(UTC).year + 1
        site.add_page(path, headers={"Last-Modified": f"Mon, 01 Jan {year} 00:00:00 GMT"})
    crawl(site)
    site.visits.clear()
    assert "The oldest copy is" in crawl(site, refresh=True, max_pages=2).output
    assert set(site.asked) == {"/5", "/"}
    for _ in range(3):
        crawl(site, refresh=True, max_pages=5)
    assert set(site.asked) == {"/", *paths}


@pytest.mark.parametrize("shared", [False, True])
def test_new_links_have_an_allowance_and_what_only_waited_is_not_new(site, crawl, request, shared):
    store = request.getfixturevalue("postgres").new_database() if shared else None
    site.fallback = lambda visit: html(visit.path)
    site.add_page("/", "/waits", text="home")
    crawl(site, max_pages=1, store=store)
    site.add_page("/", "/waits", *(f"/new/{n}" for n in range(12)), text="home")
    assert "10 new, 1 changed" in crawl(site, refresh=True, max_pages=1, store=store).output
    assert "/waits" not in site.asked
    assert "2 new, 0 changed" in crawl(site, refresh=True, max_pages=50, store=store).output
    assert "/waits" in crawl.pages


@pytest.mark.parametrize("cause", ["connection", "dns", "tls"])
def test_an_outage_is_told_with_its_cause_and_loses_nothing(new_site, crawl, tmp_path, cause):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("public.test").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = new_site(tls=context)
    site.add_tree(3)
    seed = f"https://public.test:{site.server_port}/"
    given = {"HOST_RESOLVER": "tests.support.plugins.AllHere"}
    given["env"] = {"SSL_CERT_FILE": str(tmp_path / "ca.pem")}
    before = crawl(seed, **given).pages
    if cause == "connection":
        site.close()
    elif cause == "dns":
        given["HOST_RESOLVER"] = "tests.support.plugins.NoNames"
    else:
        authority.issue_cert("another.test").configure_cert(context)
    assert "0 gone, 3 failed" in crawl(seed, refresh=True, status=1, **given).output
    assert crawl.pages == before
    assert run("urls", crawl.out, "--reason", "revisit").count(f"  {cause}\n") == 3
