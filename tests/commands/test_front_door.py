"""`dowser` as a new user types it."""

import asyncio
import csv
import json
import re
import shlex

import pytest

import crawler_project
from crawler_project.commands import main
from crawler_project.config.arguments import DECLARATIONS, flag_of
from tests.support.product import Crawl, run
from tests.support.site import Reply, html


def dowser(*words, **options):
    return run(*words, program="dowser", **options)


def test_it_introduces_itself(tmp_path):
    assert dowser("--version") == f"Dowser {crawler_project.__version__}\n"
    listing = dowser(cwd=tmp_path)
    assert "dowser crawl https://" in listing
    assert set(re.findall(r"^  (\w+)  ", listing, re.MULTILINE)) == {*main.CRAWLING, *main.READING}
    assert "Did you mean status?" in dowser("staus", status=2)
    usage = dowser("crawl", "--help")
    assert usage.count("scrapy crawl") == 0
    flags = map(flag_of, DECLARATIONS.keys() - {"check", "accept"})  # which are the command check's
    assert all(flag in usage for flag in [*flags, "--delay", "--logfile", "-O"])


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("crawl http://127.0.0.1:1/ --max-page-s 3", "Did you mean --max-pages?"),
        ("crawl bfz", "Did you mean bfs?"),
        ("crawl http://127.0.0.1:1/ --order bfs --topic a", "Choose one of"),
        ("crawl http://127.0.0.1:1/ --order pagerenk", "Did you mean pagerank?"),
        ("crawl --max-pages 3", "Give a URL"),
        ("resume tests", "not a crawl's folder"),
        ("status tests --jsno", "Did you mean --json?"),
        ("urls tests --state faild", "failed"),
    ],
)
def test_a_slip_is_named(words, said):
    assert said in run(*words.split(), status=2)


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], {"spider": "ranked", "by": "importance"}),
        (["--order", "dfs"], {"spider": "dfs"}),
        (["--order=opic", "--scope", "prefix"], {"by": "opic", "scope": "prefix"}),
        (["--pattern", "a"], {"spider": "focused", "pattern": "a"}),
    ],
)
def test_flags_choose_the_spider(site, crawl, flags, expected):
    site.add_page("/")
    run("crawl", *flags, "--images", site.url, "--out", crawl.out, "--delay", 0)
    assert expected.items() <= crawl.status["crawl"].items()


def test_out_with_a_feeds_extension_is_still_a_feed(site, tmp_path):
    site.add_page("/")
    feed = tmp_path / "x.jsonl"
    run("crawl", "bfs", site.url, "--out", feed, "--set", f"OUTPUT_DIR={tmp_path}")
    assert json.loads(feed.read_text())["url"] == site.url


def test_every_hint_works_when_pasted(site, tmp_path):
    site.add_page("/", "/gone", "/1", "/2", "/3", "/skip", text="your words")
    for n in 1, 2, 3:
        site.add_page(f"/{n}")
    flags = "--max-pages", 3, "--delay", 0, "--deny", "skip", "--order", "bfs", "--out=-my crawl"
    said = dowser("crawl", site.url, *flags, cwd=tmp_path)
    hints = [
        shlex.split(line) for line in re.findall(r"^(?:Next:  | {7})(\S*dowser .*)", said, re.M)
    ]
    assert [hint[1] for hint in hints] == ["resume", "search", "serve", "urls"]
    for hint in hints:
        assert "Error" not in dowser(*hint[1:], *["--help"] * ("serve" in hint), cwd=tmp_path)
    assert set(Crawl(tmp_path / "-my crawl").pages) == {"/", "/1", "/2", "/3"}
    assert "/skip" not in site.asked


def test_resume_and_refresh_remember_all_but_secrets_feeds_and_refresh(site, crawl, tmp_path):
    site.add_tree(6)
    feed, seeds = tmp_path / "feed.jsonl", tmp_path / "seeds.txt"
    seeds.write_text(site.url)
    headers = {"Accept-Language": "zh", "X-Api": "hush1"}
    secrets = {"http_user": "ann", "http_pass": "hush2", "MY_TOKEN": "hush3"}
    given = {"USER_AGENT": "Mine", "DEFAULT_REQUEST_HEADERS": headers, "seeds_file": seeds}
    crawl(
        site.url.replace("//", "//bo:hush4@"), max_pages=2, extra=["-o", feed], **given, **secrets
    )
    assert not [f for f in crawl.out.rglob("*") if f.is_file() and b"hush" in f.read_bytes()]
    seeds.unlink()
    said = run("resume", crawl.out, "--max-pages", 9)
    assert "--http-pass" in said and "seeds.txt is gone" in said
    assert (len(crawl.pages), len(feed.read_text().splitlines())) == (6, 2)
    assert (site.visits[-1].headers["User-Agent"], site.visits[-1].headers["Accept-Language"]) == (
        "Mine",
        "zh",
    )
    run("refresh", crawl.out)
    assert (crawl.status["refresh"]["unchanged"], crawl.status["max_pages"]) == (6, 9)
    asked = len(site.visits)
    run("resume", crawl.out)
    assert len(site.visits) == asked


def test_without_its_password_a_resumed_crawl_loses_nothing(site, crawl):
    def guarded(visit):
        links = [f"/{n}" for n in range(12)]
        return html(visit.path, *links) if "Authorization" in visit.headers else Reply(status=401)

    site.fallback = guarded
    login = "--http-user", "ann", "--http-pass", "x"
    crawl(site, max_pages=3, extra=login)
    assert "login" in run("resume", crawl.out, "--max-pages", "none", status=1)
    run("resume", crawl.out, *login)
    assert len(crawl.pages) == 13


@pytest.fixture
def checked(site, crawl):
    site.add_page("/", ("/a", "=First"), ("/gone", "Broken"), "http://127.0.0.1:1/away")
    site.add_page("/a", ("/old", "Moved"))
    site.add_redirect("/old", "/older")
    site.add_redirect("/older", "/gone")
    return crawl(site)


def test_urls_checks_links(site, checked):
    def urls(*flags, status=0):
        return run("urls", checked.out, *flags, status=status)

    assert json.loads(urls("--state", "failed", "--json", "--exit-code", status=1)) == {
        "url": f"{site.origin}/gone",
        "state": "failed",
        "reason": "http-404",
        "depth": 1,
        "target": None,
        "linked_from": [
            {"url": site.url, "anchor": "Broken"},
            {"url": f"{site.origin}/a", "anchor": "Moved", "address": f"{site.origin}/old"},
        ],
    }
    assert urls("--reason", "timeout", "--exit-code") == "0 URLs.\n"
    rows = list(csv.DictReader(urls("--csv").splitlines(keepends=True)))
    listed = list(crawler_project.open_crawl(checked.out).urls())
    assert [row["url"] for row in rows] == [url.url for url in listed]
    for state in "saved", "failed", "refused", "redirected":
        assert sum(url.state == state for url in listed) == checked.status[state] > 0
    assert checked.why(f"{site.origin}/older")["backlink_count"] == 1
    assert checked.why(f"{site.origin}/gone")["backlink_count"] == 2


def test_crawl_from_python_twice_and_inside_an_event_loop(site, tmp_path, capsys, monkeypatch):
    site.add_tree(5)
    monkeypatch.chdir(tmp_path)

    async def in_a_notebook():
        return crawler_project.crawl(site.url, max_pages=2, delay=0, order="bfs")

    assert len(list(asyncio.run(in_a_notebook()).pages())) == 2
    found = crawler_project.crawl(
        [site.url], max_pages=None, order="bfs", settings={"DOWNLOAD_DELAY": 0}
    )
    assert (len(list(found.pages())), found.path.parent) == (5, tmp_path / "output")
    assert "Resuming" in capsys.readouterr().out
    with pytest.raises(crawler_project.DowserError, match="Did you mean max_pages"):
        crawler_project.crawl(site.url, max_page=1)


def test_patterns_add_up_and_the_last_word_wins(site, crawl, tmp_path):
    site.add_page("/", "/a", "/b", "/c")
    for path in "/a", "/b", "/c":
        site.add_page(path)
    words = "crawl", site.url, "--delay", 0, "--out", crawl.out, "--deny", "/a", "--deny", "/b"
    dowser(*words)
    assert set(crawl.pages) == {"/", "/c"}
    dowser(*words, "-a", "deny=^$")
    assert len(crawl.pages) == 4
    deny = [re.compile("/A", re.IGNORECASE), "/b", "/C"]
    crawler_project.crawl(site.url, deny=deny, delay=0, out=tmp_path / "listed")
    assert set(Crawl(tmp_path / "listed").pages) == {"/", "/c"}


OWN_SPIDER = """import crawler_project
class Own(crawler_project.BfsSpider):
    name = "own"
"""


def test_a_spider_of_ones_own_is_resumed_and_run_from_its_file(site, crawl, tmp_path):
    site.add_tree(4)
    (file := tmp_path / "mine.py").write_text(OWN_SPIDER)
    env, common = {"PYTHONPATH": str(tmp_path)}, ("--delay", 0, "--out", crawl.out)
    dowser(
        "crawl", "own", site.url, "-s", "SPIDER_MODULES=mine", "--max-pages", 1, *common, env=env
    )
    dowser("resume", crawl.out, "--max-pages", 2, env=env)
    words = "runspider", file, "-a", f"seed={site.url}", "-a", f"out={crawl.out}"
    assert "Traceback" not in dowser(*words, "-a", "max_pages=many", status=2)
    dowser(*words, "-s", "DOWNLOAD_DELAY=0")
    assert len(crawl.pages) == len(site.asked) == 4


def test_a_seed_that_asks_for_a_password_says_how_to_give_one(site, crawl):
    site.routes["/"] = Reply(status=401)
    assert "-a http_user=" in crawl(site, status=1).output
