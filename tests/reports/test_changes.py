import itertools
import json
from datetime import UTC, datetime
from uuid import uuid4

import pytest

from crawler_project import open_crawl
from crawler_project.reports.differences import marked_lines, unified_diff
from tests.support.product import run
from tests.support.site import Reply, html, prose


@pytest.mark.parametrize("shared", [False, True])
def test_only_a_new_title_or_main_text_is_a_change(site, crawl, shared, request):
    given = {"store": request.getfixturevalue("postgres").new_database()} if shared else {}

    def publish(day, edits):
        site.add_page("/", "/same", "/text", "/title", "/gone", text="home")
        for path in "/same", "/text", "/title", "/gone":
            noise = f'<p><a href="/robots.txt?t={day}">rules</a><footer>Made on day {day}</footer>'
            site.add_page(path, **{"text": f"one<p>two{noise}"} | edits.get(path, {}))

    publish(1, {})
    crawl(site, **given)
    assert "not been refreshed" in run("changes", crawl.out, "--exit-code")
    publish(2, {})
    assert "0 changed, 5 unchanged" in crawl(site, refresh=True, **given).output
    assert b"day 2" in (crawl.out / crawl.pages["/same"]["file"]).read_bytes()
    assert "Nothing has changed" in run("changes", crawl.out, "--exit-code")
    publish(
        3, {"/text": {"text": "one<p>three<p><a href=/new>rules</a>"}, "/title": {"title": "New"}}
    )
    site.routes["/gone"] = Reply(status=404)
    site.add_page("/new")
    crawl(site, refresh=True, **given)
    lines = run("changes", crawl.out, "--json", "--diff", "--exit-code", status=1).splitlines()
    found = {line["url"].removeprefix(site.origin): line for line in map(json.loads, lines)}
    assert {path: (line["change"], line["title"]) for path, line in found.items()} == {
        "/text": ("changed", "/text"),
        "/title": ("changed", "New"),
        "/gone": ("gone", "/gone"),
        "/new": ("new", "/new"),
    }
    assert " one\n-two\n+three\n" in found["/text"]["diff"]
    assert "-two" in found["/gone"]["diff"]
    assert [change.url for change in open_crawl(crawl.out).changes()] == [
        line["url"] for line in found.values()
    ]


def changes_of(crawl, **asked):
    found = open_crawl(crawl.out).changes(**asked)
    return {"/" + change.url.split("/", 3)[3]: change.change for change in found}


def test_since_compares_todays_pages_with_those_of_then(site, crawl):
    def publish(price, notice, *more):
        site.add_page("/", "/price", "/notice", *more, text="home")
        site.add_page("/price", text=price)
        site.add_page("/notice", text=notice)
        site.routes.pop("/brief", None)
        for path in more:
            site.add_page(path)
        crawl(site, refresh=True)
        return datetime.now(UTC)

    first = publish("$9 a month", "open")
    second = publish("$19 a month", "closed", "/brief")
    publish("$19 a month", "open")
    assert changes_of(crawl, since=first) == changes_of(crawl, since="1d") == {"/price": "changed"}
    assert changes_of(crawl, since=second) == {
        "/": "changed",
        "/notice": "changed",
        "/brief": "gone",
    }
    assert "~ $[-9-] a month\n~ ${+19+} a month" in run(
        "changes", crawl.out, "--since", "1h", "--diff"
    )
    assert "no date" in run("changes", crawl.out, "--since", "May", status=2)


def test_a_second_fetch_shows_a_token_to_be_noise_and_hides_nothing_else(site, crawl):
    visits = itertools.count(10)
    site.add_page("/", "/token", "/headline", "/release")
    site.routes["/token"] = lambda visit: html("Form", text=f"Your reference is {uuid4().hex}")
    site.routes["/headline"] = lambda visit: html("News", text=prose(next(visits)))
    site.add_page("/release", text="Build 8c1f00aa31")
    crawl(site)
    site.add_page("/release", text="Build 9d2e11bb42")
    crawl(site, refresh=True)
    real = {"/headline": "changed", "/release": "changed"}
    assert changes_of(crawl) == real
    assert changes_of(crawl, all=True) == real | {"/token": "elsewhere"}


@pytest.mark.parametrize(
    ("answer", "is_a_change"),
    [
        ("<title>Just a moment...</title><p>Checking your browser", False),
        ("<h1>Sorry</h1><p>Our site is currently down for scheduled maintenance.", False),
        ("<h1>系统维护中</h1><p>请稍后再试", False),
        ("<h1>One more step</h1><div class=g-recaptcha></div>", False),
        ("<h1>Pool</h1><p>The pool is closed for maintenance until May.", True),
        (f"<p>This site will be down for maintenance on Friday.<p>{prose('/')}", True),
        (f"<p>{prose('/')} Write to us.<div class=g-recaptcha></div>", True),
    ],
)
def test_a_bot_check_or_a_maintenance_notice_replaces_no_page(site, crawl, answer, is_a_change):
    site.add_page("/")
    before = crawl(site).pages
    site.routes["/"] = answer
    crawl(site, refresh=True, status=0 if is_a_change else 1)
    assert (crawl.pages != before) == is_a_change
    assert ("interstitial" in crawl.output) != is_a_change


def test_a_page_that_moved_says_where_to(site, crawl):
    site.add_page("/", "/a", "/b", text="home")
    for path in "/a", "/b":
        site.add_page(path)
    crawl(site)
    site.routes["/a2"], site.routes["/b2"] = site.routes.pop("/a"), site.routes.pop("/b")
    site.add_redirect("/a", "/a2", 301)
    site.add_page("/", "/a", "/b2", text="home")
    found = open_crawl(crawl(site, refresh=True).out).changes()
    assert [c.moved_to[-2:] for c in found if c.change == "gone"] == ["a2", "b2"]


def test_a_page_that_stops_matching_shows_the_text_that_has_gone(site, crawl):
    site.add_page("/", "/animal", text="zebra")
    site.add_page("/animal", text="A zebra grazes.")
    crawl(site, "focused", pattern="zebra")
    site.add_page("/animal", text="A horse grazes.")
    crawl(site, "focused", pattern="zebra", refresh=True)
    shown = run("changes", crawl.out, "--diff")
    assert "-A zebra grazes." in shown and "horse" not in shown


def test_the_words_that_changed_are_marked_in_chinese_too():
    lines = marked_lines(unified_diff("周一闭馆，门票20元", "周二闭馆，门票25元"))
    marks = [text for parts in lines for text, is_changed in parts if is_changed]
    assert marks == ["一", "20", "二", "25"]
