"""What a Scrapy user does from habit works, or is named at the start."""

import json
import subprocess
import sys

import pytest

from crawler_project.spiders.habits import WITHOUT_EFFECT
from tests.support.plugins import PUBLIC
from tests.support.product import ENV, ROOT, finish
from tests.support.site import HTML, Reply, html

HABITS = {"SPIDER_MODULES": "tests.spiders.habits,crawler_project.spiders"}


@pytest.fixture
def habit(crawl, tmp_path):
    """Runs a spider, and gives the items that are not pages."""

    def run(seed, spider, **given):
        crawl(seed, spider, extra=["-O", tmp_path / "items.json"], **HABITS | given)
        return [
            item
            for item in json.loads((tmp_path / "items.json").read_text())
            if "sha256" not in item
        ]

    return run


def holds(folder, secret):
    return any(secret in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_start_alone_gives_the_seeds(site, crawl, habit):
    site.add_page("/", "/linked")
    site.add_page("/linked")
    site.add_page("/other")
    assert habit(None, "starts", at=site.origin) == [{"began": True}, {"other": 1}]
    assert {path: page["depth"] for path, page in crawl.pages.items()} == {
        "/": 0,
        "/other": 0,
        "/linked": 1,
    }
    assert habit(None, "starts", at=site.origin) == [{"began": True}]


def test_a_login_form_is_sent_in_each_run_and_no_secret_stays(site, crawl, habit, tmp_path):
    site.routes["/login"] = Reply(
        status=302, headers={"Location": "/home", "Set-Cookie": "id=s3ssion"}
    )
    site.add_page("/home")
    inside = Reply(html("in"), headers=HTML | {"Set-Cookie": "id=s3ssion"})
    site.routes["/private"] = lambda visit: inside if visit.headers["Cookie"] else None
    for _ in range(2):
        habit(None, "logs-in", at=site.origin)
    assert [visit.path for visit in site.visits if visit.method == "POST"] == ["/login"] * 2
    assert set(crawl.pages) == {"/private"}
    assert not holds(crawl.out, b"hunter2")
    assert not holds(crawl.out, b"s3ssion")


def test_a_refresh_sends_a_form_only_if_the_spider_yields_it_anew(site, crawl, habit):
    site.add_page("/")
    site.add_page("/vote")
    habit(site, "votes", max_pages=1)
    assert holds(crawl.out, b"hunter2")
    habit(site, "votes")
    assert (site.asked.count("/vote"), holds(crawl.out, b"hunter2")) == (1, False)
    habit(site, "votes", refresh=True)
    assert site.asked.count("/vote") == 2
    site.routes["/"] = Reply(status=304)
    habit(site, "votes", refresh=True)
    assert site.asked.count("/vote") == 2


@pytest.mark.parametrize(
    ("spider", "given", "seen", "follows"),
    [
        ("statuses", {}, [200, 200], True),
        ("handles", {}, [200, 301, 404, 503], False),
        ("statuses", {"HTTPERROR_ALLOWED_CODES": "404"}, [200, 200, 404], True),
        ("statuses", {"HTTPERROR_ALLOW_ALL": True}, [200, 200, 404, 503], True),
        ("statuses", {"REDIRECT_ENABLED": False}, [200], False),
    ],
)
def test_which_statuses_reach_a_callback(site, crawl, habit, spider, given, seen, follows):
    site.add_page("/", "/missing", "/hop", "/busy")
    site.add_redirect("/hop", "/end", 301)
    site.add_page("/end")
    site.routes["/busy"] = Reply(status=503)
    assert sorted(item["saw"] for item in habit(site, spider, RETRY_TIMES=0, **given)) == seen
    assert set(crawl.pages) == {"/", *["/end"] * follows}
    assert crawl.status["failed"] == 3 - follows


def test_errbacks_redirects_and_cookie_jars(site, habit):
    site.fallback = lambda visit: Reply(
        "set", headers={"Set-Cookie": f"jar={visit.path[-1]}; Path=/"}
    )
    site.add_page("/")
    site.routes["/missing"] = Reply(status=404)
    site.routes["/cut"] = Reply(headers={"Content-Length": "99"}, chunks=[b"cut"])
    site.add_redirect("/hop", "/never")
    site.add_redirect("/hop2", "/end", 301)
    seen = [item["saw"] for item in habit(site, "careful")]
    assert sorted(seen, key=str) == [302, 404, "ResponseDataLossError", [301]]
    assert "/never" not in site.asked
    cookies = {v.path: v.headers["Cookie"] for v in site.visits if v.path.startswith("/get")}
    assert cookies == {"/get/a": "jar=a", "/get/b": "jar=b"}


def test_allowed_domains(new_site, crawl, habit):
    site = new_site(PUBLIC)
    names = "docs.one.test", "two.test", "three.test"
    site.fallback = html("page", *(f"http://{name}:{site.server_port}/" for name in names))
    habit(
        f"http://one.test:{site.server_port}/",
        "domains",
        HOST_RESOLVER="tests.support.plugins.PretendInternet",
    )
    assert {line["url"].split(":")[1][2:] for line in crawl.lines} == {"one.test", *names[:2]}


def test_the_files_pipeline_follows_redirects_retries_and_keeps_the_delay(
    site, crawl, habit, tmp_path
):
    site.add_page("/")
    site.add_redirect("/moved", "/file")
    site.add_file("/file", b"one", "application/zip")
    site.routes["/flaky"] = [Reply(status=500), Reply(b"two")]
    files = {"FILES_STORE": tmp_path / "files", "MEDIA_ALLOW_REDIRECTS": True}
    habit(
        site,
        "files",
        ITEM_PIPELINES={"scrapy.pipelines.files.FilesPipeline": 1},
        DOWNLOAD_DELAY=0.2,
        **files,
    )
    assert {path.read_bytes() for path in (tmp_path / "files/full").iterdir()} == {b"one", b"two"}
    assert len(crawl.pages["/"]["files"]) == 2
    assert min(site.gaps) >= 0.2


def test_the_delay_after_a_file_begins_when_its_request_has_left(site, habit, tmp_path):
    site.add_page("/")
    site.fallback = Reply(b"a file")
    habit(
        site,
        "files",
        ITEM_PIPELINES={"scrapy.pipelines.files.FilesPipeline": 1},
        DOWNLOAD_HANDLERS={"http": "tests.spiders.habits.SlowHandshake"},
        DOWNLOAD_DELAY=1,
        FILES_STORE=tmp_path / "files",
    )
    assert sorted(site.asked) == ["/", "/flaky", "/moved"]
    assert min(site.gaps) >= 1


def test_a_splash_request(new_site, crawl, habit):
    site, splash = new_site(), new_site()
    site.add_page("/")
    splash.routes["/render.html"] = html("Rendered")
    parts = {"scrapy_splash.SplashMiddleware": 725}
    assert habit(site, "splashes", SPLASH_URL=splash.url, DOWNLOADER_MIDDLEWARES=parts) == [
        {"saw": "Rendered"}
    ]
    assert crawl.pages["/app"]["title"] == "Rendered"


@pytest.mark.parametrize("process", ["CrawlerProcess", "AsyncCrawlerProcess"])
def test_a_script_with_none_of_the_projects_settings(site, crawl, tmp_path, process):
    paths = site.add_tree(6)
    script = f"""
from scrapy.crawler import {process}
from crawler_project import BfsSpider
process = {process}({{"DOWNLOAD_DELAY": 0}})
process.crawl(BfsSpider, seed={site.url!r}, out={str(crawl.out)!r})
process.start()"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=ENV, check=True, timeout=60)
    assert set(crawl.pages) == set(paths)


def test_what_cannot_work_is_named(site, crawl):
    site.add_page("/")
    assert "async def start" in crawl(site, "old", status=2, **HABITS).output
    assert "SCHEDULER" in crawl(site, SCHEDULER="scrapy.core.scheduler.Scheduler", status=2).output
    assert "JOBDIR has no effect" in crawl(site, JOBDIR=crawl.out.with_name("job")).output
    manual = (ROOT / "docs/python.md").read_text()
    assert [name for name in WITHOUT_EFFECT if f"`{name}`" not in manual] == []


@pytest.mark.parametrize(
    ("given", "name"),
    [
        ({"spider": "bad-extract"}, "BadExtract.extract"),
        (
            {"spider": "ranked", "by": "own", "ORDERS": {"own": "tests.spiders.habits.Fussy"}},
            "Fussy",
        ),
    ],
)
def test_a_users_code_that_raises_stops_the_crawl_and_loses_nothing(site, crawl, given, name):
    paths = site.add_tree(12)
    given |= HABITS | {"sitemaps": True}
    output = finish(crawl.start(site, BROKEN=1, **given), 1, traceback=True)
    assert name in output.splitlines()[-1]
    assert "habits.py" in output
    assert "ZeroDivisionError" in output
    assert set(crawl(site, **given).pages) == set(paths)
