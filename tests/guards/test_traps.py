"""Endless URL spaces end, and honest sites that look like them are crawled whole."""

import calendar
import itertools
import random
import uuid
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from tests.support.site import html, prose

TEMPLATE = prose("template", 300)


def query(visit):
    return dict(parse_qsl(urlsplit(visit.path).query))


def month_page(visit, events=lambda year, month: ""):
    year, month, *day = map(int, visit.path.split("/")[2:])
    title = f"{calendar.month_name[month]} {year}"
    if day:
        return html(f"{day[0]} {title}", text=f"Nothing on {year}-{month:02}-{day[0]:02}")
    around = [divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1)]
    links = [(f"/when/{y}/{m + 1}", f"{calendar.month_abbr[m + 1]} {y}") for y, m in around]
    links += [(f"/when/{year}/{month}/{d}", d) for d in range(1, 29)]
    text = (
        f"{calendar.month(year, month)}<p>{events(year, month)}<p>Made in {random.random():.4f} s"
    )
    return html(title, *links, text=text)


def growing_path(visit):
    return html("Gallery", "more/", "other/", "third/", text=TEMPLATE)


def facets(visit):
    chosen = query(visit)
    items = [f"<li>{prose(n, 3)}</li>" for n in range(12)]
    random.Random(visit.path).shuffle(items)
    options = {"sort": "abcd", "colour": "efghij", "size": "klmno", "brand": "pqrstu", "view": "vw"}
    links = [f"?{urlencode(chosen | {k: v * 3})}" for k, values in options.items() for v in values]
    text = f"Showing {' '.join(chosen.values())}<ul>{''.join(items[len(chosen) :])}</ul>"
    return html("Shop", *links, text=text)


@pytest.mark.parametrize(
    ("entry", "trap"),
    [("/when/2030/1", month_page), ("/gallery/", growing_path), ("/shop", facets)],
)
def test_a_trap_ends_by_itself(site, crawl, entry, trap):
    honest = site.add_tree(30)
    site.add_page("/29", entry)
    site.fallback = trap
    crawl(site, max_pages="none")
    assert set(honest) <= set(crawl.pages)
    assert len(site.asked) - len(honest) <= 200
    assert len(crawl.pages) == len(site.asked)  # whatever was fetched is saved
    assert "TRAP_PATIENCE=0" in crawl.output


@pytest.mark.parametrize("form", ["/p/{n}?visitor={id}", "/{id}/p/{n}", "/p/{n};s={id}?t={tick}"])
def test_ids_that_change_on_every_visit(site, crawl, form):
    ticks = itertools.count(1_800_000_000)

    def page(visit):
        n = int(visit.path.partition("/p/")[2].partition("?")[0].partition(";")[0] or 0)
        targets = [*range(8), *(m for m in (2 * n + 1, 2 * n + 2) if m < 120)]
        links = (form.format(n=m, id=uuid.uuid4().hex, tick=next(ticks)) for m in targets)
        return html(f"Article {n}", *links)

    site.fallback = page
    crawl(site, max_pages="none")
    assert len({line["title"] for line in crawl.lines}) == 120
    assert len(site.asked) <= 120 + 200


def test_honest_lookalikes_are_crawled_whole(site, crawl):
    site.add_page("/", "/list?page=1", "/api/0", "/archive/2001/1", "/n/0", "/en/", "/da/")
    for n in range(1, 401):
        rows = "".join(f"<li>Product {1000 + 5 * n + i}</li>" for i in range(5))
        site.add_page(
            f"/list?page={n}", f"?page={min(n + 1, 400)}", title="All", text=TEMPLATE + rows
        )
    for n in range(150):
        name = prose(n, 1)
        site.add_page(
            f"/api/{n}", f"/api/{min(n + 1, 149)}", title=name, text=f"{TEMPLATE}<p>{name}"
        )
        site.add_page(f"/n/{n}", f"/n/{min(n + 1, 149)}", title=f"Page {n}", text=f"Page {n}")
        (year, month), following = divmod(n, 12), divmod(min(n + 1, 149), 12)
        site.add_page(
            f"/archive/{2001 + year}/{month + 1}",
            f"/archive/{2001 + following[0]}/{following[1] + 1}",
            title=f"{calendar.month_name[month + 1]} {2001 + year}",
            text=f"{TEMPLATE}<p>{prose(-n, 5) if n % 4 == 0 else 'No events'}",
        )
    names = [f"{prose(n, 1)}.html" for n in range(1000, 1170)]
    for language in "en", "da":  # a mirror that was never translated
        site.add_page(f"/{language}/", *names, title="Manual")
        for name in names:
            site.add_page(f"/{language}/{name}", title=name)
    crawl(site, max_pages="none")
    assert set(crawl.pages) == set(site.routes)


def test_a_guard_is_explained_and_can_be_lifted(site, crawl):
    site.fallback = growing_path
    crawl(site, TRAP_PATIENCE=5)
    fetched = len(site.asked)
    refused = crawl.why(site.asked[-1] + "more/")
    assert (refused["reason"], refused["lifted_by"]) == ("trap", "-s TRAP_PATIENCE=0")
    crawl(site, TRAP_PATIENCE=0, max_pages=fetched + 50)
    assert len(crawl.pages) == fetched + 50


def test_tracking_parameters_are_dropped_and_the_canonical_url_noted(site, crawl):
    site.add_page("/", "/a?utm_source=x&id=1", "/a?id=1&fbclid=y")
    site.add_page("/a?id=1", head='<link rel="canonical" href="/a">')
    crawl(site)
    assert site.asked == ["/", "/a?id=1"]
    assert crawl.pages["/a?id=1"]["canonical"] == f"{site.origin}/a"
    assert crawl.why("/a?id=1&fbclid=y")["reason"] == "tracking"
    crawl(site, TRACKING_PARAMETERS="")
    assert "/a?id=1&fbclid=y" in site.asked
