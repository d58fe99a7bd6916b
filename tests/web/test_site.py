"""The search page and its API, served for real and seen in a real browser."""

import re
import socket
import threading
from contextlib import ExitStack

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from tests.support.checking import check
from tests.support.product import Crawl, finish, run, serving, wait_for
from tests.support.site import Site, html, prose

TRAP = "<img src=x onerror=alert(1)>"
HTTP = requests.Session()
HTTP.trust_env = False


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    site, outside = Site(), Site()
    site.add_page("/", *(f"/{n}" for n in range(25)), "/evil", "/missing", "/guide")
    guide = f"<h1>Guide</h1><p>{prose(1, 900)}<h2 id=t>Tephra</h2>"
    guide += f"<p>See <a href=/3>three</a>. {prose(2, 900)}"
    shy = "<style>body{display:none}</style>"
    site.add_file("/guide", f"<html lang=ar dir=rtl>{shy}{guide}".encode(), "text/html")
    for n in range(25):
        site.add_page(f"/{n}", title=f"Lava {n}", text=f"Lava flows. 岩漿 {'long' * 40} {n}")
    loads = "".join(
        tag.format(outside.url)
        for tag in (
            "<script>document.title='ran'</script><img src={0}><iframe src={0}></iframe>",
            "<link rel=stylesheet href={0}><meta http-equiv=refresh content='0;url={0}'>",
            "<p style='background:url({0})'>x</p><video src={0}></video>",
        )
    )
    escaped = TRAP.replace("<", "&lt;")
    site.add_page("/evil", title=f"Evil {escaped}", text=f"evil {escaped} {loads}")
    crawl = Crawl(tmp_path_factory.mktemp("web") / "out")(site)
    outside.visits.clear()
    with serving(crawl.out) as url:
        yield url, outside
    site.close()
    outside.close()


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


def test_the_api(served):
    answer = HTTP.get(f"{served[0]}api/search", params={"q": "lava", "limit": 10, "page": 3}).json()
    assert (answer["total"], len(answer["hits"])) == (25, 5)
    assert set(answer["hits"][0]) == {
        "more",
        "url",
        "title",
        "snippet",
        "score",
        "link",
        "section",
        "crawl",
    }
    for query in "", "q=", "q=a&limit=0", "q=a&limit=x", "q=a&page=-1", "q=" + "a" * 2000:
        refused = HTTP.get(f"{served[0]}api/search?{query}")
        assert (refused.status_code, list(refused.json())) == (400, ["error"])


def test_a_foreign_host_and_other_files_are_refused(served):
    url = served[0]
    assert HTTP.get(url, headers={"Host": "evil.example"}).status_code == 403
    assert HTTP.get(url, headers={"Host": "localhost:1"}).status_code == 200
    for path in "saved/..%2Fcrawl.db", "static/..%2Fapp.py", "saved/9999", "saved/" + "9" * 30:
        assert HTTP.get(url + path).status_code == 404


def test_by_keyboard_on_a_phone_without_javascript(served, browser):
    page = browser.new_page(java_script_enabled=False, viewport={"width": 360, "height": 700})
    page.goto(served[0])
    page.wait_for_selector("input:focus")
    page.keyboard.type("lava")
    page.keyboard.press("Enter")
    assert page.locator("h1.count").inner_text() == "25 pages found"
    assert page.locator(".hits mark").first.inner_text() == "Lava"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.get_by_role("link", name="Next").press("Enter")
    page.get_by_text("Page 2 of 3").wait_for()
    page.get_by_role("link", name="Why it was fetched").first.click()
    page.get_by_text("Path from the seed").wait_for()
    page.get_by_role("link", name="Overview").click()
    page.get_by_text("http-404").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


@pytest.mark.parametrize(
    ("locale", "label"), [("zh-CN", "找到 25 个网页"), ("zh-TW", "找到 25 個網頁")]
)
def test_labels_and_colours_follow_the_browser(served, browser, locale, label):
    page = browser.new_page(locale=locale, color_scheme="dark")
    page.goto(f"{served[0]}?q=岩浆")
    assert page.locator("h1").inner_text() == label
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(21, 25, 26)"


def test_crawled_text_stays_text_and_a_saved_copy_loads_nothing(served, browser):
    url, outside = served
    page = browser.new_page()
    page.goto(f"{url}?q=evil+{TRAP}")
    assert page.locator(".hits h2").first.inner_text() == f"Evil {TRAP}"
    assert page.locator("main img").count() == 0
    page.get_by_role("link", name="Saved copy").first.click()
    page.wait_for_load_state("networkidle")
    assert page.title() == f"Evil {TRAP}"
    assert not outside.visits


def test_a_running_crawl_is_searchable_and_new_pages_appear(site, crawl, browser):
    site.add_page("/", "/late", text="early")
    gate = threading.Event()
    site.routes["/late"] = lambda _: gate.wait(60) and html("Late", text="latecomer")
    process = crawl.start(site, DOWNLOAD_IDLE_TIMEOUT=60)
    wait_for(lambda: "/late" in site.asked)
    with serving(crawl.out) as url:
        assert HTTP.get(f"{url}api/search?q=early").json()["total"] == 1
        (page := browser.new_page()).goto(f"{url}overview")
        page.get_by_text("running").wait_for()
        gate.set()
        page.get_by_text("finished").wait_for()
        assert page.locator("#caption").inner_text().startswith("2 of a budget of 1,000")
        assert page.locator("progress").evaluate("bar => bar.position") == 2 / 1000
        wait_for(lambda: HTTP.get(f"{url}api/search?q=latecomer").json()["total"])
        assert "--port" in run("serve", crawl.out, "--port", url.split(":")[2][:-1], status=1)
    finish(process)


def test_a_saved_copy_opens_at_the_section_and_leads_to_other_copies(served, browser):
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.goto(f"{served[0]}?q=tephra")
    assert page.locator(".section").inner_text() == "› Tephra"
    page.get_by_role("link", name="Saved copy").click()
    expect(page.get_by_role("heading", name="Tephra")).to_be_in_viewport()
    assert [page.locator("html").get_attribute(name) for name in ("lang", "dir")] == ["ar", "rtl"]
    page.get_by_role("link", name="three").first.click()
    expect(page).to_have_title("Lava 3")
    assert page.url.startswith(f"{served[0]}saved/")
    page.get_by_role("link", name="Back to the results").press("Enter")
    expect(page.locator("input[name=q]")).to_have_value("tephra")


def test_a_count_leads_to_its_urls_and_each_to_its_why_in_chinese(served, browser):
    page = browser.new_page(locale="zh-TW", viewport={"width": 360, "height": 700})
    page.goto(f"{served[0]}overview")
    page.get_by_role("link", name="失敗 1").click()
    page.get_by_role("link", name="/missing").click()
    expect(page.locator(".facts")).to_contain_text("找不到網頁")
    for path, said in (
        ("?q=lavva", "已改為搜尋 lava"),
        ("?q=a&page=0", "整數"),
        ("no", "沒有這個頁面"),
    ):
        page.goto(served[0] + path)
        expect(page.locator(".notice")).to_contain_text(said)


def test_a_page_past_the_end_is_the_last(served):
    assert "Page 3 of 3" in HTTP.get(f"{served[0]}?q=lava&page=99").text


def test_long_lists_and_changes_in_one_of_several_crawls(site, tmp_path):
    site.add_page(
        "/", *(f"/{n}" for n in range(60)), *(f"http://127.0.0.1:{n}/" for n in range(1, 111))
    )
    for n in range(60):
        site.add_page(f"/{n}", "/", text=f"Old {n}")
    Crawl(tmp_path / "a")(site, max_pages=1)
    crawl = Crawl(tmp_path / "b")(site)
    site.add_page("/7", "/", text="<p>New &lt;b&gt;</p>")
    crawl(site, refresh=True)
    with serving(tmp_path) as url:

        def get(path):
            return HTTP.get(url + path).text

        assert "<ins>+<mark>New &lt;b&gt;</mark></ins>" in get("changes?crawl=b")
        assert "has not been refreshed" in get("changes?crawl=a")
        assert get("urls?state=refused&page=2&crawl=b").count("/why?url=") == 10
        assert get(f"why?url={site.url}&page=2&crawl=b").count("<tr><td><a") == 10
        assert "Page 1 of 2" in get("hosts?crawl=b")
        assert re.search(r'crawl=b">b<.*/saved/\d+\?crawl=b', get("?q=new"), re.DOTALL)


def test_idle_connections_block_nobody(served):
    with ExitStack() as idle:
        for _ in range(150):
            idle.enter_context(
                socket.create_connection(("127.0.0.1", int(served[0].split(":")[2][:-1])))
            )
        assert requests.get(served[0], timeout=20, proxies={"http": ""}).status_code == 200


def test_the_report_of_a_check(site, tmp_path):
    site.add_page("/", *(f"/{n}" for n in range(5)))
    for n in range(5):
        site.add_page(f"/{n}", ("/lost?utm_source=a", TRAP.replace("<", "&lt;")))
    check(site.url, "--out", tmp_path / "out", status=1)
    with serving(tmp_path / "out") as url:
        assert 'href="/check"' in HTTP.get(url).text
        report = HTTP.get(f"{url}check").text
    assert "6 fine, 1 broken, 0 unverified" in report
    assert f"{site.url}lost?utm_source=a" in report
    assert (report.count("&lt;img"), report.count(TRAP)) == (5, 0)
