"""JavaScript, through the real Splash and a real Chromium."""

import os
import subprocess
from contextlib import suppress

import pytest

from crawler_project import open_crawl
from tests.support.plugins import PUBLIC
from tests.support.product import ENV, ROOT, finish, free_port, is_listening, missing, run, wait_for
from tests.support.site import Reply

SHELL = '<title>App</title><div id="app"></div><script src="/app.js"></script>'
APP = """
var request = new XMLHttpRequest();
request.onload = function () { document.getElementById("app").innerHTML = request.responseText; };
request.open("GET", "/data" + location.pathname);
request.send();
"""


def start_splash():
    python, port = ROOT / ".splash/bin/python", free_port()
    if not python.exists():
        missing("Splash is not installed; .ci/install-splash installs it")
    flags = "--ip 127.0.0.1 --disable-xvfb --disable-lua --disable-ui --browser-engines webkit"
    process = subprocess.Popen(
        [python, "-m", "splash.server", "--port", str(port), *flags.split()],
        env=ENV | {"QT_QPA_PLATFORM": "offscreen", "QTWEBENGINE_DISABLE_SANDBOX": "1"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    wait_for(lambda: is_listening(port))
    return process, f"http://127.0.0.1:{port}"


@pytest.fixture(params=["splash", "browser"])
def renderer(request):
    """The crawl's arguments, and a way to kill the renderer."""
    if request.param == "browser":
        request.getfixturevalue("chromium")
        yield {"render": "browser"}, kill_browser
        return
    process, url = start_splash()
    yield {"render": "splash", "SPLASH_URL": url}, lambda crawler: process.kill()
    process.kill()
    process.wait()


def children(pid, *options):
    listed = subprocess.run(["pgrep", "-P", str(pid), *options], capture_output=True, check=False)
    return [int(child) for child in listed.stdout.split()]


def kill_browser(crawler):
    for driver in children(crawler.pid):
        for browser in children(driver):
            os.kill(browser, 9)


def kill_tabs(pid):
    for child in children(pid):
        kill_tabs(child)
    for tab in children(pid, "-f", "type=renderer"):
        with suppress(ProcessLookupError):
            os.kill(tab, 9)


def add_app(site, pages):
    site.add_file("/app.js", APP, "text/javascript")
    for path, content in pages.items():
        site.add_file(path, SHELL, "text/html")
        site.add_file(f"/data{path}", content, "text/html; charset=utf-8")


def test_the_rendered_page_is_saved_followed_and_indexed(site, crawl, renderer):
    links = "".join(
        f'<a href="/{name}">x</a>' for name in ("hop", "gone", "closed", "away", "notes")
    )
    add_app(site, {"/": links, "/next": "rendered 火山", "/landed": "landed"})
    site.add_robots("Disallow: /closed")
    site.add_redirect("/hop", "/next")
    site.routes["/gone"] = Reply(SHELL, 404)
    site.add_file("/away", '<script>location.href = "/landed"</script>', "text/html")
    site.add_file("/notes", "plain", "text/plain")
    crawl(site, **renderer[0])
    assert set(crawl.pages) == {"/", "/next", "/landed", "/notes"}
    assert crawl.status["failed_by_reason"] == {"http-404": 1}
    assert "/closed" not in site.asked
    assert [hit.url for hit in open_crawl(crawl.out).search("火山")] == [f"{site.origin}/next"]


def test_a_renderer_that_dies_leaves_its_urls_queued(site, crawl, renderer):
    arguments, kill = renderer
    add_app(site, {"/": '<a href="/slow">x</a>', "/slow": "slow"})
    site.routes["/data/slow"].delay = 3
    process = crawl.start(site, RENDER_WAIT=1.5, **arguments)
    wait_for(lambda: "/data/slow" in site.asked)
    kill(process)
    assert "stay queued" in finish(process, 1)
    assert [crawl.status[key] for key in ("saved", "queued", "failed")] == [1, 1, 0]


def test_a_browser_that_dies_before_a_page_has_shown_anything_is_not_blamed_on_the_page(
    site, crawl, chromium
):
    blocks = "var r = new XMLHttpRequest(); r.open('GET', '/data', false); r.send()"
    site.add_file("/", f"<script>{blocks}</script>", "text/html")
    site.routes["/data"] = Reply("late", delay=10)
    process = crawl.start(site, render="browser")
    wait_for(lambda: "/data" in site.asked)
    kill_browser(process)
    assert "stay queued" in finish(process, 1)
    assert [crawl.status[key] for key in ("saved", "queued", "failed")] == [0, 1, 0]


@pytest.mark.parametrize(("crashes", "saved"), [(1, {"/", "/slow"}), (2, {"/"})])
def test_a_page_fails_only_if_its_tab_crashes_twice(site, crawl, chromium, crashes, saved):
    add_app(site, {"/": '<a href="/slow">x</a>', "/slow": "slow"})
    site.routes["/data/slow"].delay = 4
    process = crawl.start(site, render="browser")
    for tab in range(crashes):
        wait_for(lambda tab=tab: site.asked.count("/data/slow") > tab)
        kill_tabs(process.pid)
    finish(process, 0)
    assert set(crawl.pages) == saved
    assert ("its tab crashed" in run("why", crawl.out, f"{site.origin}/slow")) == (crashes == 2)


def add_list(site):
    """Its second entry comes when a button is pressed."""
    more = (
        "this.remove(); fetch('/rest').then(r => r.ok && r.text().then(t => list.innerHTML += t))"
    )
    site.add_page("/", text=f'<ul id=list><li>Pumice</ul><button onclick="{more}">More</button>')
    site.routes["/rest"] = Reply("<li>Tephra")


def saved_text(crawl):
    (page,) = open_crawl(crawl.out).pages()
    return page.text


def test_a_tab_that_crashes_while_more_is_loading_is_rendered_again(site, crawl, chromium):
    add_list(site)
    site.routes["/rest"].delay = 3
    process = crawl.start(site, render="browser")
    wait_for(lambda: "/rest" in site.asked)
    kill_tabs(process.pid)
    assert "incomplete" not in finish(process)
    assert "Tephra" in saved_text(crawl)


def test_a_page_that_broke_off_is_tried_again_and_replaces_no_whole_one(site, crawl, chromium):
    add_list(site)
    whole, failing = site.routes["/rest"], Reply("", 500)
    site.routes["/rest"] = failing
    assert "broke-off" in crawl(site, render="browser").output
    assert "Pumice" in saved_text(crawl)
    site.routes["/rest"] = whole
    assert "broke-off" not in crawl(site, render="browser").output
    site.routes["/rest"] = failing
    assert "1 failed" in crawl(site, render="browser", refresh=True, status=1).output
    assert "Tephra" in saved_text(crawl)


def test_a_page_that_broke_off_is_saved_if_it_has_news(site, crawl, chromium):
    add_list(site)
    crawl(site, render="browser")
    site.routes["/"].body = site.routes["/"].body.replace("Pumice", "Pumice is sold out")
    site.routes["/rest"] = Reply("", 500)
    output = crawl(site, render="browser", refresh=True).output
    assert "1 changed" in output and "broke-off" in output
    assert "sold out" in saved_text(crawl)


def test_a_page_that_closes_its_tab_is_not_blamed_on_the_browser(site, crawl, chromium):
    add_app(site, {"/": '<a href="/shut">x</a><a href="/fine">x</a>', "/fine": "fine"})
    closes = "setTimeout(() => window.close(), 200)"
    site.add_file("/shut", f"<p>Goodbye</p><script>{closes}</script>", "text/html")
    assert "is not running" not in crawl(site, render="browser").output
    assert {"/", "/fine"} <= set(crawl.pages)
    assert crawl.status["queued"] == 0


def test_the_browser_loads_nothing_disallowed_or_private(new_site, crawl, chromium):
    site, private = new_site(PUBLIC), new_site()
    site.add_robots("Disallow: /closed")
    sources = ["/closed.js", "/hop.js", "/out.js", f"{private.origin}/direct.js", "/fine.js"]
    scripts = "".join(f'<script src="{source}"></script>' for source in sources)
    scripts += f"<iframe src='{private.url}'></iframe><script>new WebSocket('ws://{private.host}')"
    site.add_file("/", f"<body>{scripts}; window.open('{private.url}')</script>", "text/html")
    site.add_redirect("/hop.js", "/closed/2.js")
    site.add_redirect("/out.js", private.url)
    site.add_file("/fine.js", "document.title = 'ran'", "text/javascript")
    crawl(site, render="browser", HOST_RESOLVER="tests.support.plugins.PretendInternet")
    assert crawl.pages["/"]["title"] == "ran"
    assert sorted(site.asked) == ["/", "/fine.js", "/hop.js", "/out.js"]
    assert not private.visits


def test_a_missing_renderer_is_named(site, crawl):
    add_app(site, {"/": "text"})
    url = f"http://127.0.0.1:{free_port()}"
    assert url in crawl(site, render="splash", SPLASH_URL=url, status=1).output
    assert "BROWSER_PATH" in crawl(site, render="browser", BROWSER_PATH="/none", status=1).output
    assert crawl.status["queued"] == 1
