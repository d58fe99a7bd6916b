"""Applications offer many views of each text. The budget goes to the texts, and none is lost."""

from urllib.parse import parse_qsl, urlsplit
from uuid import NAMESPACE_URL, uuid5

import pytest

from crawler_project import open_crawl
from tests.support.site import Reply, html, prose

NAMES = [prose(f"name{n}", 1) for n in range(80)]
MENU = f"<nav>{prose('menu', 40)}</nav>"
NOINDEX = '<meta name="robots" content="noindex">'


def text_of(name):
    return prose(name, 150)


def wiki(visit):
    """Every address is one script's, and its views say noindex."""
    given = dict(parse_qsl(urlsplit(visit.path).query))
    name, mode, menu = given.get("n"), given.get("m"), ["/s?m=help", "/s?m=about"]
    if name is None:
        return html("Wiki", *menu, *(f"/s?n={n}" for n in NAMES[:40] * (mode is None)), text=MENU)
    if mode is None:
        views = (f"/s?n={name}&m={view}" for view in ("source", "past", "paper", "enter"))
        return html(
            name, *menu, *views, f"/s?n={NAMES[NAMES.index(name) - 40]}", text=MENU + text_of(name)
        )
    bodies = {
        "source": f"<textarea>{text_of(name)}</textarea>",
        "paper": text_of(name),
    }
    return html(f"{mode} {name}", *menu, text=MENU + bodies.get(mode, ""), head=NOINDEX)


def code_browser(visit):
    view, _, name = visit.path.partition("?")[0][1:].partition("/")
    if not name:
        return html(
            "Files", *(f"/{v}/{n}" for n in NAMES for v in ("tree", "log", "raw")), text=MENU
        )
    if view == "raw":
        return Reply(text_of(name), headers={"Content-Type": "text/plain"})
    if view == "log":
        commits = (f"/tree/{name}?id={hash((visit.path, n)) % 16**10:010x}a1" for n in range(2))
        return html("Log", *commits, text=MENU)
    return html(name, f"/log/{name}?{visit.path.partition('?')[2]}", text=MENU + text_of(name))


APPLICATIONS = [(wiki, "/s?n={}"), (code_browser, "/tree/{}")]


@pytest.mark.parametrize(("application", "address"), APPLICATIONS)
def test_ranked_spends_its_budget_on_the_texts(site, crawl, application, address):
    site.fallback = application
    crawl(site, "ranked", max_pages=len(NAMES))
    assert len({address.format(name) for name in NAMES} & set(site.asked)) >= 0.92 * len(NAMES)


@pytest.mark.parametrize(
    ("application", "address", "most"), [(wiki, "/s?n={}", 2), (code_browser, "/tree/{}", 9)]
)
def test_bfs_ends_by_itself_with_every_text_even_over_restarts(
    site, crawl, application, address, most
):
    site.fallback = application
    for budget in 70, 130, 1000:
        crawl(site, max_pages=budget)
    assert {address.format(name) for name in NAMES} <= set(site.asked)
    assert len(site.asked) <= most * len(NAMES)
    assert crawl.status["stopped"] == "finished"
    first = open_crawl(crawl.out).search(NAMES[0])[0]
    assert first.url == site.origin + address.format(NAMES[0])


def test_why_gives_the_evidence_against_a_view(site, crawl):
    site.fallback = wiki
    why = crawl(site).why(f"/s?n={NAMES[70]}&m=past")
    assert (why["reason"], why["lifted_by"]) == ("kind", "-s TRAP_PATIENCE=0")
    assert f"{site.host}/*?m=*&n=* say noindex" in why["detail"]
    (pattern,) = crawl.status["skipped_patterns"]
    assert pattern["count"] == crawl.status["skipped"] and "/*?m=*&n=*" in pattern["evidence"]


def test_skipped_views_are_queued_again_when_a_sample_brings_content(site, crawl):
    site.add_page("/", *(f"/a/{name}" for name in NAMES))
    for n, name in enumerate(NAMES):
        site.add_page(f"/a/{name}", f"/talk/{name}", text=text_of(name))
        text = prose(n, 150) if n > 40 else ""
        site.add_page(f"/talk/{name}", title="Talk", text=text, head=NOINDEX)
    assert set(crawl(site).pages) == set(site.routes)


def test_a_blog_whose_lists_hold_whole_posts_gives_its_posts_first(site, crawl):
    def excerpts(names):
        return "".join(f"<h2><a href=/post/{n}>{n}</a></h2><p>{text_of(n)}" for n in names)

    tags = [f"/tag/{prose(n, 1)}" for n in range(60)]
    site.add_page("/", text=excerpts(NAMES))
    for n, name in enumerate(NAMES):
        site.add_page(f"/post/{name}", tags[n % 60], tags[n % 7], text=text_of(name))
    for n, tag in enumerate(tags):
        site.add_page(tag, title="Tag", text=excerpts(NAMES[n : n + 3]))
    crawl(site, "ranked", max_pages=len(NAMES))
    assert sum(path.startswith("/post/") for path in crawl.pages) >= 0.9 * len(NAMES)


@pytest.mark.parametrize("head", ["", NOINDEX])
@pytest.mark.parametrize("words", [2, 60])
@pytest.mark.parametrize("pager", ["next", "all"])
def test_honest_sites_that_look_like_applications_are_crawled_whole(
    site, crawl, head, words, pager
):
    site.add_page("/", "/?page=1", *(f"/about/{n}" for n in range(4)), head=head)
    for n in range(4):
        site.add_page(f"/about/{n}", text=prose(n, 200), head=head)
    for page in range(1, 31):
        others = range(1, 31) if pager == "all" else [min(page + 1, 30)]
        ids = range(5 * page, 5 * page + 5)
        links = [*(f"/?page={n}" for n in others), *(f"/?id={n}" for n in ids)]
        site.add_page(f"/?page={page}", *links, title="List", text=MENU, head=NOINDEX)
        for n in ids:
            site.add_page(f"/?id={n}", text=MENU + prose(n, words), head=head)
    assert set(crawl(site).pages) == set(site.routes)


def test_a_topic_crawl_saves_no_form_or_menu(site, crawl):
    site.fallback = wiki
    crawl(site, "focused", topic=NAMES[3], max_pages=300)
    assert f"/s?n={NAMES[3]}" in crawl.pages
    assert [path for path in crawl.pages if "m=" in path] == []


def test_a_threads_later_pages_are_kept_though_they_look_like_views(site, crawl):
    def forum(visit):
        thread, _, page = visit.path.partition("&page=")
        if thread == "/":
            return html("Forum", *(f"/t?id={n}" for n in range(30)))
        head = f"<link rel=canonical href={thread}>" + NOINDEX * bool(page)
        later = [f"{thread}&page={int(page or 1) + 1}"] * (page != "4")
        return html("Thread", *later, head=head, text=prose(visit.path, 60))

    site.fallback = forum
    assert len(crawl(site).pages) == 1 + 4 * 30


def first_pages_are_copies(path):
    """Every thread links to its own page 1, and only the later threads have a page 2."""
    thread, _, page = path.partition("?page=")
    pager = [f"{thread}?page={n}" for n in (1, 2)[: 1 + (int(thread[3:]) >= 50)]]
    return html("Thread", *pager, text=MENU + text_of(thread + page.strip("1")))


def short_record(path):
    return html(prose(path, 2), text=f"{MENU}<p>{prose(path, 12)}<p>{prose('shipping', 100)}")


@pytest.mark.parametrize(
    ("page", "paths", "beyond"),
    [
        (first_pages_are_copies, [f"/t/{n}" for n in range(60)], ["/t/55?page=2", "/t/59?page=2"]),
        (short_record, [f"/p/{uuid5(NAMESPACE_URL, name).hex}" for name in NAMES], []),
        (short_record, [f"/p/{uuid5(NAMESPACE_URL, name)}" for name in NAMES], []),
    ],
)
def test_content_that_resembles_a_view_is_kept(site, crawl, page, paths, beyond):
    site.add_page("/", *(articles := [f"/about/{name}" for name in NAMES[:4]]), *paths)
    for path in articles:
        site.add_page(path, text=text_of(path))
    site.fallback = lambda visit: page(visit.path)
    assert {*paths, *beyond} <= set(crawl(site).pages)
