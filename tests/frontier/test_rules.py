"""Whatever a reason says will lift it does so, for the URLs that it has already turned away."""

import re
import shlex

import pytest

from crawler_project.reasons import Reason
from tests.support.documents import PNG
from tests.support.plugins import PUBLIC
from tests.support.site import Reply, html

LONG = "/" + "x" * 200
PRETEND = {"HOST_RESOLVER": "tests.support.plugins.PretendInternet", "scope": "any"}


def link(path, *before, text=None):
    def build(site, other):
        site.add_page("/", *before, path, text=text)
        site.add_page(path)
        return site, path

    return build


def answer(reply):
    def build(site, other):
        site.add_page("/", "/it")
        site.routes["/it"] = reply
        return site, "/it"

    return build


def elsewhere(site, other):
    site.add_page("/", other.url)
    other.add_page("/")
    return other, "/"


def robots(rules):
    def build(site, other):
        other.add_robots(rules)
        return elsewhere(site, other)

    return build


def hops(site, other):
    for path, target in ("/1", "/2"), ("/2", "/3"), ("/3", "/end"):
        site.add_redirect(path, target)
    site.add_page("/", "/1")
    site.add_page("/end")
    return site, "/end"


def copies(site, other):
    site.add_page("/", *(f"/{n % 9}?s={n}" for n in range(36)))
    site.fallback = lambda visit: html(visit.path.partition("?")[0])
    return site, "/8?s=35"


def chain(site, other):
    site.add_page("/", "/a/0")
    for n in range(12):
        site.add_page(f"/a/{n}", f"/a/{n + 1}", title="same")
    return site, "/a/11"


def views(site, other):
    site.add_page("/", *(f"/{n}" for n in range(30)))
    site.fallback = html("History", text="", head='<meta name="robots" content="noindex">')
    for n in range(30):
        site.add_page(f"/{n}", f"/{n}/history?of={n}")
    return site, "/29/history?of=29"


def nofollow(site, other):
    site.add_page("/", "/it", head='<meta name="robots" content="nofollow">')
    site.add_page("/it")
    return site, "/it"


def long_list(site, other):
    site.add_page("/it")
    more = "list.innerHTML += ++window.n < 3 ? `<li>Entry ${n}` : '<li><a href=/it>It</a>'"
    button = f'<button onclick="{more}">More</button><script>n = 0</script>'
    site.add_page("/", text=f"<ul id=list></ul>{button}")
    return site, "/it"


LIFTS = {
    "more-to-load": (long_list, {"render": "browser", "RENDER_MAX_STEPS": 1, "RENDER_WAIT": 0.1}),
    "kind": (views, {}),
    "nofollow": (nofollow, {}),
    "action": (link("/logout"), {"http_user": "ann"}),
    "scope": (elsewhere, {}),
    "depth": (link("/it"), {"max_depth": 0}),
    "deny": (link("/it"), {"deny": "it$"}),
    "allow": (link("/it"), {"allow": "other"}),
    "image": (answer(Reply(PNG, headers={})), {}),
    "tracking": (link("/it?utm_a=1"), {}),
    "url-too-long": (link(LONG), {"URLLENGTH_LIMIT": 100}),
    "path-too-deep": (link("/a/b/c"), {"URL_MAX_SEGMENTS": 2}),
    "trap": (chain, {"TRAP_PATIENCE": 2}),
    "duplicate": (copies, {"TRAP_PATIENCE": 3}),
    "robots": (robots("Disallow: /"), {"scope": "any"}),
    "crawl-delay": (robots("Crawl-delay: 0.2"), {"scope": "any", "CRAWL_DELAY_MAX": 0.1}),
    "private-address": (elsewhere, PRETEND),
    "slow-pattern": (link("/" + "a" * 24 + "!"), {"deny": "/(a|aa)+$", "PATTERN_TIMEOUT": 0.0001}),
    "too-large": (answer("x" * 5000), {"DOWNLOAD_MAXSIZE": 2000}),
    "too-slow": (answer(Reply("late", delay=1)), {"DOWNLOAD_TIMEOUT": 0.5}),
    "timeout": (answer(Reply("late", delay=1)), {"DOWNLOAD_IDLE_TIMEOUT": 0.5, "RETRY_TIMES": 0}),
    "retry-after": (
        answer([Reply(status=429, headers={"Retry-After": "2"}), "now"]),
        {"RETRY_AFTER_MAX": 1, "status": 1},
    ),
    "too-many-redirects": (hops, {"REDIRECT_MAX_TIMES": 1}),
    "too-many-links": (link("/it", "/robots.txt"), {"PAGE_MAX_LINKS": 1}),
    "too-nested": (link("/it", text="<div>" * 60), {"PAGE_MAX_NESTING": 50}),
    "too-much-markup": (link("/it", text="<br>" * 9000), {"PAGE_MAX_TAGS": 5000}),
}


def test_every_reason_with_a_remedy_is_tried():
    elsewhere = {"login", "too-many-assets"}  # in test_logins and test_assets
    assert {*LIFTS, *elsewhere} == {reason for reason in Reason if reason.remedy}


@pytest.mark.parametrize("reason", LIFTS)
def test_the_printed_hint_lifts_it(new_site, crawl, reason):
    build, strict = LIFTS[reason]
    home = new_site(PUBLIC)
    site, path = build(home, new_site())
    if reason == "image":
        home.add_page("/", text='<img src="/it">')
    crawl(home, CONCURRENT_REQUESTS=1, **strict)
    assert f"{reason}: " in crawl.output
    assert site.origin + path not in [line["url"] for line in crawl.lines]
    hint = re.search(rf"{reason}: .* \((-[as] .*)\)$", crawl.output, re.MULTILINE)[1]
    kept = {name: value for name, value in strict.items() if name != "status"}
    crawl(home, **kept, last=shlex.split(hint))
    assert f"{reason}: " not in crawl.output
    assert site.origin + path in [line["url"] for line in crawl.lines]
    assert home.asked.count("/") == (2 if reason == "more-to-load" else 1)  # which is rendered anew
    assert set(home.asked) <= {*home.routes, "/it", "/a/12"} or home.fallback


@pytest.mark.parametrize("by", ["importance", "backlinks", "pagerank", "opic"])
@pytest.mark.parametrize("rule", [{"max_depth": 1}, {"deny": "leaf"}])
def test_a_url_that_is_let_in_has_its_backlinks(site, crawl, by, rule):
    site.add_page("/", "/1", "/2", "/3")
    for path in "/1", "/2", "/3":
        site.add_page(path, *["/leaf-a"] * (path == "/1"), "/leaf-b")
    crawl(site, "ranked", by=by, **rule)
    crawl(site, "ranked", by=by, max_pages=5)
    assert site.asked[4:] == ["/leaf-b"]
