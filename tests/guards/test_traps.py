"""Endless URL spaces end, and honest sites that look like them are crawled whole."""

import calendar
import itertools
import random
import uuid
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from tests.support.product import run
from tests.support.site import html, prose

TEMPLATE = prose("template", 300)


def query(visit):
    return dict(parse_qsl(urlsplit(visit.path).query))


def month_page(visit):
    year, month, *day = map(int, visit.path.split("/")[2:])
    title = f"{calendar.month_name[month]} {year}"
    if day:
        return html(f"{day[0]} {title}", text=f"Nothing on {year}-{month:02}-{day[0]:02}")
    around = [divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1)]
    links = [(f"/when/{y}/{m + 1}", f"{calendar.month_abbr[m + 1]} {y}") for y, m in around]
    links += [(f"/when/{year}/{month}/{d}", d) for d in range(1, 29)]
    text = f"{calendar.month(year, month)}<p>Generated in {random.random():.4f} s</p>"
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


def chinese_calendar(visit):
    offset = int(query(visit)["pianyi"])
    year, month = divmod(2030 * 12 + offset, 12)
    links = (f"?pianyi={offset + 1}", "下月"), (f"?pianyi={offset - 1}", "上月")
    return html(f"{year}年{month + 1}月", *links, text="本月没有活动")


def echoing_search(visit):
    others = ("".join(chr(0x4E00 + random.randrange(999)) for _ in "ab") for _ in range(3))
    links = (f"?{urlencode({'q': other})}" for other in others)
    return html("搜索", *links, text=f"没有找到关于{query(visit)['q']}的结果")


@pytest.mark.parametrize(
    ("entry", "trap", "most"),
    [
        ("/when/2030/1", month_page, 300),
        ("/gallery/", growing_path, 130),
        ("/shop", facets, 700),  # each of its five filters has a run of its own
        ("/rili?pianyi=0", chinese_calendar, 130),
        ("/sousuo?q=a", echoing_search, 130),
    ],
)
def test_a_trap_ends_by_itself(site, crawl, entry, trap, most):
    honest = site.add_tree(30)
    site.add_page("/29", entry)
    site.fallback = trap
    crawl(site, max_pages="none")
    assert set(honest) <= set(crawl.pages)
    assert len(site.asked) - len(honest) <= most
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
    site.add_page("/", "/list?page=1", "/api/0", "/archive/2001/1", "/en/", "/da/")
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
    refused = crawl.why(crawl.status["skipped_patterns"][0]["example"])
    assert (refused["reason"], refused["lifted_by"]) == ("trap", "-s TRAP_PATIENCE=0")
    crawl(site, TRAP_PATIENCE=0, max_pages=fetched + 50)
    assert len(crawl.pages) == fetched + 50


def test_a_clock_on_every_page_does_not_keep_a_calendar_going(site, crawl):
    visits = itertools.count(48_000)
    pages = {"/": ["/about", "/blog/1"], "/about": [], "/blog/1": ["/when/2030/1"]}

    def stamped(visit):
        page = html(visit.path, *pages[visit.path]) if visit.path in pages else month_page(visit)
        return f"{page}<div>You are visitor {next(visits)}</div><img width=1 src=/c?{next(visits)}>"

    site.fallback = stamped
    assert crawl(site).status["stopped"] == "finished"
    assert len(site.asked) <= 300


@pytest.mark.parametrize("shared", [False, True])
def test_a_stop_is_said_and_everything_lifts_it_for_one_run(site, crawl, request, shared):
    store = request.getfixturevalue("postgres").new_database() if shared else None
    site.add_page("/", "/list?page=1")
    for n in range(1, 150):
        site.add_page(f"/list?page={n}", f"?page={n + 1}", title="List", text="Nothing here")
    site.add_page("/list?page=150", "/gallery/")
    site.fallback = growing_path
    for budget in 60, 1000:  # the run goes on where it was
        crawl(site, store=store, max_pages=budget)
    (skipped,) = crawl.status["skipped_patterns"]
    assert (crawl.status["skipped"], skipped["pattern"]) == (1, f"{site.host}/*?page=*")
    assert len(site.asked) < 110 and "nothing is left" not in crawl.output
    assert skipped["example"] in crawl.output and "--everything" in crawl.output
    assert "--everything" in run("why", crawl.out, skipped["example"])
    resume = ["resume", crawl.out, *(["--store", store] if shared else [])]
    run(*resume, "--everything", "--max-pages", 400)
    assert "/list?page=150" in crawl.pages and len(crawl.pages) == 400
    run(*resume, "--max-pages", 1000)
    assert len(crawl.pages) < 420 and crawl.status["skipped"] > 100


def test_tracking_parameters_are_dropped_and_the_canonical_url_noted(site, crawl):
    site.add_page("/", "/a?utm_source=x&id=1", "/a?id=1&fbclid=y")
    site.add_page("/a?id=1", head='<link rel="canonical" href="/a">')
    crawl(site)
    assert site.asked == ["/", "/a?id=1"]
    assert crawl.pages["/a?id=1"]["canonical"] == f"{site.origin}/a"
    assert crawl.why("/a?id=1&fbclid=y")["reason"] == "tracking"
    crawl(site, TRACKING_PARAMETERS="")
    assert "/a?id=1&fbclid=y" in site.asked
