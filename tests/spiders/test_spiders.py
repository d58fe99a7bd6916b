"""What each spider fetches, and in which order."""

import csv
import json
import random
from datetime import datetime

import networkx
import pytest

from crawler_project.orders import RANKED
from tests.support.documents import PNG, pdf
from tests.support.product import run
from tests.support.site import html

ONE_AT_A_TIME = {"CONCURRENT_REQUESTS": 1}


@pytest.mark.parametrize(
    ("spider", "first", "expected"), [("bfs", "BCDEF", "ABCDEFHGI"), ("dfs", "FEBCD", "AFGEHIBCD")]
)
def test_the_nine_page_site(site, crawl, spider, first, expected):
    links = {"A": first, "E": "H", "F": "G", "H": "I"}
    for name in "ABCDEFGHI":
        site.add_page(f"/{name}", *links.get(name, ""))
    crawl(f"{site.origin}/A", spider, **ONE_AT_A_TIME)
    assert "".join(path[1] for path in site.asked) == expected


def test_bfs_depth_is_the_shortest_distance_whatever_the_timing(site, crawl):
    rng, graph = random.Random(1), networkx.gnm_random_graph(120, 300, seed=1, directed=True)
    for node in graph:
        site.add_page(f"/{node}", *(f"/{n}" for n in graph[node]), delay=rng.random() ** 4 / 5)
    crawl(f"{site.origin}/0", CONCURRENT_REQUESTS_PER_DOMAIN=16)
    distances = networkx.single_source_shortest_path_length(graph, 0)
    assert len(distances) > 80
    assert {int(path[1:]): page["depth"] for path, page in crawl.pages.items()} == distances


def test_importance_rises_as_backlinks_turn_up(site, crawl):
    site.add_page("/", "/a", "/b", "/site-map", "/plain", "/popular", "/home")
    site.add_page("/home", "/popular")
    for path in "/a", "/b", "/site-map", "/plain", "/popular":
        site.add_page(path)
    crawl(site, "ranked", **ONE_AT_A_TIME)
    assert site.asked == ["/", "/home", "/popular", "/a", "/b", "/plain", "/site-map"]
    why = crawl.why("/popular")
    assert sum(why["score_parts"].values()) == pytest.approx(crawl.pages["/popular"]["score"])


@pytest.mark.parametrize("spider", ["bfs", "ranked"])
def test_the_budget_is_exact_and_can_grow(site, crawl, spider):
    site.add_tree(200, fan_out=20, delay=0.01)
    site.routes.pop("/3")
    site.add_redirect("/4", "/150")
    crawl(site, spider, max_pages=37, CONCURRENT_REQUESTS_PER_DOMAIN=32)
    assert (len(site.asked), len(crawl.pages)) == (38, 36)  # a hop is free, and a 404 is not
    crawl(site, spider, CLOSESPIDER_PAGECOUNT=50, CONCURRENT_REQUESTS_PER_DOMAIN=32)
    assert len(site.asked) == len(set(site.asked)) == 51
    assert "budget of 50 pages" in crawl.output


def test_changed_rules_apply_to_urls_already_found(site, crawl):
    site.add_page("/", "/a", "/b", "/logo.png", text='<img src="/photo">')
    site.add_page("/a", "/deep")
    for path in "/b", "/deep", "/extra":
        site.add_page(path)
    for path in "/logo.png", "/photo":
        site.add_file(path, PNG, "image/png")
    crawl(site, max_depth=1, deny="/b$")
    assert set(crawl.pages) == {"/", "/a"}
    assert crawl.status["refused_by_reason"] == {"image": 2, "deny": 1, "depth": 1}
    crawl(f"{site.url},{site.origin}/extra", images="yes")
    assert set(crawl.pages) == set(site.routes)
    assert len(site.asked) == len(site.routes)
    assert crawl.pages["/photo"]["file"].endswith(".png")


def test_a_shorter_path_frees_what_was_too_deep(site, crawl):
    site.add_page("/", "/long", "/short")
    site.add_page("/long", "/longer")
    site.add_page("/longer", "/hub")
    site.add_page("/short", "/hub")
    site.add_page("/hub", "/leaf")
    site.add_page("/leaf")
    crawl(site, "dfs", max_depth=3, **ONE_AT_A_TIME)
    assert (crawl.pages["/hub"]["depth"], crawl.pages["/leaf"]["depth"]) == (2, 3)


def test_a_seeds_redirect_moves_the_scope_and_no_other_does(new_site, crawl):
    old, new, other = new_site(), new_site(), new_site()
    old.add_redirect("/docs", f"{new.origin}/manual/", 301)
    new.add_page("/manual/", "one", "/outside", "away")
    new.add_page("/manual/one")
    new.add_redirect("/manual/away", other.url)
    crawl(f"{old.origin}/docs", scope="prefix")
    assert {path: page["depth"] for path, page in crawl.pages.items()} == {
        "/manual/": 0,
        "/manual/one": 1,
    }
    assert "/outside" not in new.asked
    assert not other.visits


def test_what_is_kept_of_a_page(site, crawl, tmp_path):
    site.add_page("/", ("/report", "The report"), "/gbk", title="=1+1", headers={"X-Own": "kept"})
    site.add_file("/report", pdf("Report"), "application/pdf")
    site.add_file("/gbk", html("火山喆").encode("gbk"), "text/html; charset=gb2312")
    crawl(site, extra=["-o", tmp_path / "items.csv"])
    report, chinese = crawl.pages["/report"], crawl.pages["/gbk"]
    assert (report["parent"], report["content_type"]) == (site.url, "application/pdf")
    assert report["file"].endswith(".pdf")
    assert datetime.fromisoformat(report["fetched_at"]).utcoffset().seconds == 0
    assert (chinese["title"], chinese["charset"]) == ("火山喆", "gbk")
    assert crawl.why("/report")["backlinks"][0]["anchor"] == "The report"
    with open(tmp_path / "items.csv", encoding="utf-8") as feed:
        assert {row["title"] for row in csv.DictReader(feed)} == {"'=1+1", "", "火山喆"}


def test_a_pattern_saves_and_follows_only_matching_pages(site, crawl):
    site.add_page("/", "/yes", "/no", "/script", text="nothing here")
    site.add_page("/yes", "/behind-yes", text="all about JA<b>VA</b>")
    site.add_page("/no", "/behind-no", text="tea")
    site.add_page("/script", text="<script>java()</script>")
    site.add_page("/behind-yes", text="爪哇 java")
    crawl(site, "focused", pattern="java")
    assert {path: page["relevance"] for path, page in crawl.pages.items()} == {
        "/yes": 1,
        "/behind-yes": 1,
    }
    assert crawl.why("/behind-no")["reason"] == "off-topic"


def test_with_no_seed_the_sample_site_is_crawled_on_any_port(crawl, new_site):
    crawl(None, "focused", pattern="java", max_pages=10)
    assert "sample site" in crawl.output
    new_site(port=int(crawl.lines[0]["url"].split(":")[2].strip("/")))  # its port is now taken
    crawl(None, "focused", pattern="java")
    assert len(crawl.pages) == len(crawl.lines) > 24
    assert crawl.pages["/zh/java.html"]["title"] == "Java 编程语言"
    assert json.loads(run("status", crawl.out, "--json"))["refused_by_reason"] == {"robots": 1}


@pytest.mark.parametrize(
    "given",
    [{"spider": "focused", "topic": "lava"}, *({"spider": "ranked", "by": by} for by in RANKED)],
)
def test_seeds_go_before_any_link(site, crawl, given):
    seeds = [f"/deep/down/{n}" for n in range(10)]
    for seed in seeds:
        site.add_page(seed, *((f"/home{m}", "lava") for m in range(3)), text="lava " * 9)
    crawl(" ".join(site.origin + seed for seed in seeds), max_pages=10, **given)
    assert sorted(site.asked) == seeds
