import json

import pytest

from crawler_project import open_crawl
from tests.support.product import run
from tests.support.site import Reply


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
