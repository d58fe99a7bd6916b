"""The user's selectors hold for every reader of a page, and need no fetch."""

import csv
import json

import pytest

import crawler_project
from crawler_project import open_crawl
from tests.support.product import run
from tests.support.site import prose


def kettle(price, stock="few"):
    return (
        f"<main><p>{prose(1)} <a href=/ id=up>Home</a><p class=stock>{stock} left</main>"
        f"<footer><b class=price>${price}</b></footer>"
    )


@pytest.fixture
def shop(site):
    site.add_page("/", "/kettle", "/copy", "/notes.txt")
    site.add_file("/notes.txt", "plain", "text/plain")
    for path in "/kettle", "/copy":
        site.add_page(path, title="Kettle", text=kettle(39))
    return site


def exported(crawl, *flags):
    run("export", crawl.out, "--to", (file := crawl.out.with_name("corpus.jsonl")), *flags)
    lines = map(json.loads, file.read_text().splitlines())
    return {"/" + line["url"].split("/", 3)[3]: line for line in lines}


@pytest.mark.parametrize("shared", [False, True])
def test_fields_are_added_to_saved_pages_and_remembered(shop, crawl, request, shared):
    store = request.getfixturevalue("postgres").new_database() if shared else None
    asked = len(crawl(shop, store=store).pages)
    resume = ["resume", crawl.out, *(["--store", store] if shared else [])]
    run(*resume, "--field", "price=.price::text", "-a", "field=up=a#up::attr(href)")
    said = run(*resume, "--field", "colour=.colour")
    assert "--field colour=.colour matches on no saved page" in said and len(shop.asked) == asked
    line = crawl.pages["/kettle"]
    assert (line["price"], line["up"], line["colour"]) == ("$39", "/", None)
    assert crawl.pages["/notes.txt"]["price"] is None
    shop.add_page("/kettle", title="Kettle", text=kettle(45))
    run(*resume, "--refresh", "--field", "colour=")
    assert crawl.pages["/kettle"]["price"] == "$45" and "colour" not in crawl.pages["/kettle"]
    assert "+price: $45" in run("changes", crawl.out, "--diff")


def test_fields_show_in_feeds_csv_and_python(shop, crawl, tmp_path):
    found = crawler_project.crawl(shop.url, out=crawl.out, delay=0, field={"price": ".price"})
    assert {page.price for page in found.pages()} == {None, "$39"}
    run("resume", crawl.out, "--field", "stock=.stock", "-O", tmp_path / "feed.json")
    assert "few left" in [
        item["stock"] for item in json.loads((tmp_path / "feed.json").read_text())
    ]
    run("export", crawl.out, "--to", tmp_path / "a.csv", "--field", "up=#up")
    rows = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert ("$39", "Home") in [(row["price"], row["up"]) for row in rows]


def test_select_and_ignore_hold_for_text_search_and_changes(shop, crawl):
    crawl(shop)
    assert (
        exported(crawl, "--select", ".price", "--select", ".stock")["/copy"]["text"]
        == "few left\n$39"
    )
    assert open_crawl(crawl.out).search("few")
    run("resume", crawl.out, "--ignore", ".stock")
    assert (
        not open_crawl(crawl.out).search('"few left"')
        and "few" not in exported(crawl)["/copy"]["text"]
    )
    shop.add_page("/copy", title="Kettle", text=kettle(39, "many"))
    shop.add_page("/kettle", title="Kettle", text=kettle(45))
    assert "0 changed" in run("refresh", crawl.out)
    assert "Nothing has changed" in run("changes", crawl.out)
    assert run("changes", crawl.out, "--all").split()[::3] == ["elsewhere"]
    assert "-$39\n+$45" in run("changes", crawl.out, "--select", ".price", "--diff")


@pytest.mark.parametrize(
    ("flag", "value"),
    [
        ("--select", "div >"),
        ("--ignore", "p::text"),
        ("--field", ".a"),
        ("--field", "url=a"),
        ("--field", "a=["),
    ],
)
def test_a_wrong_selector_is_named(shop, crawl, flag, value):
    assert repr(value) in crawl(shop, last=[flag, value], status=2).output
    assert shop.asked == []


def test_a_corpus_has_each_pages_text_and_names_its_copies(shop, crawl):
    lines = exported(crawl(shop))
    assert [lines[path]["duplicate_of"] for path in ("/copy", "/kettle")] == [
        None,
        f"{shop.origin}/copy",
    ]
    assert f"[Home]({shop.url})" in lines["/copy"]["markdown"]
    assert "http" not in exported(crawl, "--no-links")["/copy"]["markdown"]
    for page in open_crawl(crawl.out).pages():
        line = lines[page.url.removeprefix(shop.origin)]
        assert {name: getattr(page, name) for name in line} == line
    assert "--format" in run("export", crawl.out, "--to", "corpus", status=2)


def test_a_menus_word_finds_the_page_about_it_first(site, crawl):
    menu = "<nav><a href=/7>Pangolins</a></nav>"
    site.add_page("/", *(f"/{n}" for n in range(9)))
    for n in range(9):
        site.add_page(f"/{n}", text=menu + prose(n) + " pangolin" * (n == 3), title=prose(n, 1))
    hits = open_crawl(crawl(site).out).search("pangolin")
    assert len(hits) == 9 and {hit.url[-1] for hit in hits[:2]} == {"3", "7"}


def test_a_copy_is_found_by_a_word_that_only_it_has(site, crawl):
    site.add_page("/", "/a", "/b")
    for path, word in ("/a", "okapi"), ("/b", "narwhal"):
        site.add_page(path, title="Same", text=f"{prose(1)}<footer>{word}</footer>")
    search = open_crawl(crawl(site).out).search
    assert [hit.url[-1] for word in ("okapi", "narwhal", prose(1, 1)) for hit in search(word)] == [
        *"aba"
    ]
