"""Sites that look like junk and are not. Each is a long chain, so that nothing vouches for it."""

import random

import pytest

from tests.support.site import prose

LENGTH = 40
PATIENCE = 20
TEMPLATE = f"<div>{prose('template', 400)}</div>"
NOINDEX = '<meta name="robots" content="noindex">'


def cells(numbers):
    return "<table><tr>" + "".join(f"<td>{number}" for number in numbers) + "</table>"


PAGES = {
    "lottery": lambda n, rng: cells(sorted(rng.sample(range(1, 10), 4))),
    "sudoku": lambda n, rng: cells(rng.choices(range(1, 10), k=81)),
    "chess": lambda n, rng: cells(rng.choices("♔♕♖♟ ", k=64)),
    "strokes": lambda n, rng: f"<p>笔画：{n % 97}</p>",
    "one reading": lambda n, rng: f"<p>High water: {rng.uniform(1, 99):.1f} m</p>",
    "timetable": lambda n, rng: f"<p>Departs {rng.randrange(24)}:{rng.randrange(60):02}</p>",
    "heights": lambda n, rng: f"<p>{rng.randrange(2100, 9000)}</p>",
    "one word": lambda n, rng: f"<h1>{prose(n, 1)}</h1>",
    "one character": lambda n, rng: f"<h1>{chr(0x5000 + n)}</h1>",
    "few words": lambda n, rng: " ".join(rng.choices(["knit", "purl", "slip"], k=200)),
    "lazy picture": lambda n, rng: f'<img src="/blank.gif" data-src="/photo/{n}.jpg">',
    "background": lambda n, rng: f'<div style="background: url(/photo/{n}.jpg)"></div>',
    "drawing": lambda n, rng: f'<svg><path d="M0 0L{n} {rng.random()}"/></svg>',
    "pastebin": lambda n, rng: f"<textarea>{prose(n)}</textarea>",
    "price in a form": lambda n, rng: f"<form><b>${100 + n}.50</b><button>Buy</button></form>",
}


@pytest.mark.parametrize("spider", ["bfs", "ranked"])
def test_pages_with_little_of_their_own_are_all_saved(site, crawl, spider):
    for number, (name, body) in enumerate(PAGES.items()):
        rng = random.Random(name)
        folder = prose(name, 1)
        for n in range(LENGTH):
            own = body(number * LENGTH + n, rng)
            following = f"?id={min(n + 1, LENGTH - 1)}"
            site.add_page(f"/{folder}/x?id={n}", following, title="Record", text=TEMPLATE + own)
    site.add_page("/", *(path for path in site.routes if path.endswith("=0")))
    assert set(crawl(site, spider, TRAP_PATIENCE=PATIENCE).pages) == set(site.routes)


@pytest.mark.parametrize("spider", ["bfs", "ranked"])
def test_a_long_empty_list_goes_on_while_it_leads_to_something(site, crawl, spider):
    site.add_page("/", "/list?page=0")
    for n in range(5 * PATIENCE):
        items = [(f"/item/{n}", "Open")] if n % 15 == 0 else []
        following = f"?page={min(n + 1, 5 * PATIENCE - 1)}"
        site.add_page(f"/list?page={n}", *items, following, title="List", text="")
        for path, _ in items:
            site.add_page(path)
    assert set(crawl(site, spider, TRAP_PATIENCE=PATIENCE).pages) == set(site.routes)


def test_what_a_list_names_is_fetched_whatever_came_before(site, crawl):
    paths = [f"/staff/{n}" for n in range(150)]
    site.add_page("/", "/staff")
    site.add_page("/staff", *paths)
    for n, path in enumerate(paths):
        text = prose(n, 3) if n > 145 else "No details yet"
        site.add_page(path, title="Staff", text=TEMPLATE + text, head=NOINDEX)
    assert set(crawl(site).pages) == set(site.routes)


def test_a_late_translation_is_found_after_many_that_are_missing(site, crawl):
    site.add_page("/", *(paths := [f"/doc/{prose(n, 1)}" for n in range(100)]))
    for path in paths:
        site.add_page(path, f"{path}?lang=de")
    site.add_page(f"{paths[-1]}?lang=de")
    assert set(crawl(site).pages) == set(site.routes)


def test_short_pages_below_each_item_are_kept_though_they_say_noindex(site, crawl):
    site.add_page("/", *(paths := [f"/item/{n}" for n in range(60)]))
    for n, path in enumerate(paths):
        site.add_page(path, f"{path}/hours")
        site.add_page(f"{path}/hours", title="Hours", text=f"Open 9:{n:02} to 18:00", head=NOINDEX)
    assert set(crawl(site).pages) == set(site.routes)


def test_a_year_is_not_idle_though_many_have_no_data(site, crawl):
    for station in range(5):
        years = [f"/station/{station}?year={year}" for year in range(1900, 1960)]
        site.add_page(f"/station/{station}", *years)
        for path in years:
            text = prose(path) if path == "/station/4?year=1955" else "No data"
            site.add_page(path, title=path, text=text)
    site.add_page("/", *(f"/station/{station}" for station in range(5)))
    assert set(crawl(site).pages) == set(site.routes)


def test_a_mirror_of_stored_files_is_followed_to_the_one_that_differs(site, crawl):
    stored = {"ETag": "1", "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT"}
    stored["Date"] = "Tue, 02 Jan 2024 00:00:00 GMT"
    site.add_page("/", "/en/0")
    for folder in "en", "da":
        for n in range(3 * PATIENCE):
            site.add_page(f"/{folder}/{n}", str(n + 1), title=f"Page {n}", headers=stored)
        site.add_page(f"/{folder}/{3 * PATIENCE}", "/da/0")
    assert set(crawl(site, TRAP_PATIENCE=PATIENCE).pages) == set(site.routes)
