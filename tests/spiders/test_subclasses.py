"""What a user plugs into a crawl."""

import json

from tests.support.product import finish


def test_a_users_pipeline_runs_beside_ours(site, crawl):
    site.add_tree(12)
    crawl(site, ITEM_PIPELINES={"tests.support.plugins.DropTwo": 300})
    assert set(site.routes) - set(crawl.pages) == {"/2"}  # its links were still followed
    assert all(page["checked"] for page in crawl.pages.values())


def test_a_subclass_can_yield_requests_of_its_own(site, crawl, tmp_path):
    for path in "/", "/detail", "/form":
        site.add_page(path)
    site.add_redirect("/moved", "/detail")
    options = {"SPIDER_MODULES": "tests.support.plugins", "extra": ["-o", tmp_path / "items.jsonl"]}
    crawl(site, "own", max_pages=1, **options)
    crawl(site, "own", **options)  # the requests were stored, with callback and meta
    items = [json.loads(line) for line in (tmp_path / "items.jsonl").read_text().splitlines()]
    assert {"detail": f"{site.origin}/detail", "colour": "red"} in items
    assert {"detail": f"{site.origin}/form", "colour": None} in items
    assert {"lost": f"{site.origin}/missing"} in items
    assert [visit.method for visit in site.visits if visit.path == "/form"] == ["POST"]
    assert set(crawl.pages) == {"/", "/detail"}


def test_a_failing_callback_loses_no_page(site, crawl):
    paths = site.add_tree(6)
    process = crawl.start(site, "clumsy", SPIDER_MODULES="tests.support.plugins")
    assert "a bug in the callback" in finish(process, traceback=True)
    assert set(crawl.pages) == set(paths)
