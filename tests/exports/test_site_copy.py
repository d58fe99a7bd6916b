import re
import unicodedata
from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from crawler_project.exports.site_names import Names
from crawler_project.urls.address import normalise
from tests.support.product import run, serving
from tests.support.site import Reply, prose

RED = "rgb(255, 0, 0)"
SPRITE = """<svg xmlns="http://www.w3.org/2000/svg">
    <symbol id="i"><rect width="9" height="9"/></symbol></svg>"""


def png(width):
    Image.new("RGB", (width, 5), "blue").save(file := BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture
def page(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--no-sandbox"])
        yield browser.new_page()
        browser.close()


@pytest.fixture
def sites(new_site, crawl):
    site, cdn = new_site(), new_site()
    site.routes["/"] = f"""<!DOCTYPE html PUBLIC "-//W3C//DTD HTML 4.01 Transitional//EN">
        <title>Home</title><base href="/base/"><link rel=preload as=image href=/hint.png>
        <meta http-equiv=Content-Security-Policy content="style-src https:">
        <link rel=stylesheet href="{cdn.url}style?v=1" integrity=sha256-x crossorigin>
        <h1>Lava</h1><p>{prose(1, 150)}</p><img id=a srcset="/a,1.png 1x"><img id=b src=/lost.png>
        <svg><use id=icon href="/icons.svg#i"/></svg><iframe src="{cdn.url}frame"></iframe>
        <object data=/busy.svg></object><meta http-equiv=refresh content="0;url={cdn.url}away">
        <a href="/old?utm_source=x#end">Onward</a> <a href="/refused#x">Live</a>
        <script src=/plain.js></script><script type=module src=/main.js></script>"""
    site.add_redirect("/old", "/CON?q=a%2Fb:c")
    gbk = f"<title>火山</title><link rel=stylesheet href={cdn.url}style?v=1><h1 id=end>火山</h1>"
    site.routes["/CON?q=a%2Fb:c"] = Reply(
        f'{gbk}<a href="/">Home</a>'.encode("gbk"),
        headers={"Content-Type": "text/html; charset=gbk"},
    )
    site.add_file("/a,1.png", png(7), "image/png")
    site.add_file("/icons.svg", SPRITE, "image/svg+xml")
    busy = f'<image href="{cdn.url}inner"/><script>fetch("{cdn.url}beacon")</script><symbol'
    site.add_file("/busy.svg", SPRITE.replace("<symbol", busy), "image/svg+xml")
    script = f'document.body.dataset.plain = "火"; new Image().src = "{cdn.url}beacon"'
    site.add_file("/plain.js", script, "application/javascript; charset=utf-8")
    site.add_file(
        "/main.js", 'import {n} from "./n.js"; document.body.dataset.n = n', "text/javascript"
    )
    site.add_file("/n.js", 'import "./main.js"; export const n = 5', "text/javascript")
    cdn.add_file("/style?v=1", "@import 'css/more.css'; p { background: url(/lost) }", "text/css")
    cdn.add_file("/css/more.css", "h1 { color: red; background: url(../bg) }", "text/css")
    cdn.add_file("/bg", png(3), "image/png")
    crawl(site, assets=True, deny="refused", render="off")
    site.visits.clear()
    cdn.visits.clear()
    return site, cdn


def test_the_copy_opens_with_no_server(sites, crawl, page, tmp_path):
    site, cdn = sites
    run("export", crawl.out, "--format", "site", "--to", tmp_path / "a copy #1")
    loaded = []
    page.on("requestfinished", lambda request: loaded.append(request.url))
    page.goto((tmp_path / "a copy #1" / "index.html").as_uri())
    expect(page.locator("h1")).to_have_css("color", RED)
    expect(page.locator("#a")).to_have_js_property("naturalWidth", 7)
    expect(page.locator("body")).to_have_attribute("data-plain", "火")
    expect(page.locator("body")).to_have_attribute("data-n", "5")
    assert page.evaluate("[document.compatMode, icon.getBBox().width]") == ["BackCompat", 9]
    assert any(url.endswith("/bg.png") for url in loaded)
    expect(page.get_by_text("Live")).to_have_attribute("href", f"{site.url}refused#x")
    expect(page.get_by_role("link", name="away")).to_have_attribute("href", f"{cdn.url}away")
    page.get_by_text("Onward").click()
    expect(page).to_have_url(re.compile("^file:.*#end$"))
    expect(page.get_by_role("heading", name="火山")).to_have_css("color", RED)
    page.get_by_text("Home").click()
    expect(page).to_have_title("Home")
    assert not site.visits + cdn.visits


def test_the_search_sites_copy_has_its_look_and_no_script(sites, crawl, page):
    site, cdn = sites
    with serving(crawl.out) as url:
        page.goto(f"{url}saved/1")
        expect(page.locator("h1")).to_have_css("color", RED)
        expect(page.locator("#a")).to_have_js_property("naturalWidth", 7)
        expect(page.locator("body")).not_to_have_attribute("data-plain", "火")
        page.get_by_text("Text only").click()
        expect(page.locator("h1")).not_to_have_css("color", RED)
        expect(page.locator("main img")).to_have_js_property("naturalWidth", 7)
    assert not site.visits + cdn.visits


def test_a_rendered_page_is_copied_as_rendered(site, crawl, page, tmp_path):
    site.routes["/"] = """<div id=root></div><script>root.innerText = "Loading";
        document.head.appendChild(document.createElement("style")).sheet.insertRule("p{color:red}");
        fetch("/data").then((r) => r.text()).then((t) => root.innerHTML = `<p>${t}</p>`)</script>"""
    site.add_file("/data", prose(2), "text/plain")
    assert crawl(site, assets=True, BROWSER_SANDBOX=False).pages["/"]["rendered"]
    run("export", crawl.out, "--format", "site", "--to", tmp_path / "copy")
    page.goto((tmp_path / "copy" / "index.html").as_uri())
    expect(page.locator("#root")).to_have_text(prose(2))
    expect(page.locator("p")).to_have_css("color", RED)


def test_several_seeds_get_a_list_and_a_users_file_stays(site, crawl, tmp_path):
    site.add_page("/a", title="<b>One")
    site.add_page("/b")
    crawl(f"{site.url}a {site.url}b")
    index, export = tmp_path / "copy" / "index.html", ("export", crawl.out, "--format", "site")
    assert "resume it with --assets" in run(*export, "--to", index.parent)
    assert "&lt;b&gt;One" in index.read_text()
    index.write_text("Mine")
    assert "has been edited" in run(*export, "--to", index.parent)
    assert index.read_text() == "Mine"


_PARTS = [
    "a",
    "A",
    "a.html",
    "%2e%2e",
    "%2F",
    "%5C",
    "CON",
    "nul.txt",
    "é",
    "e%CC%81",
    "a.",
    "a%20",
]
_PARTS += ["?q", "*", "x" * 300, "", "%00", "index.html", "a:b"]


@given(st.lists(st.lists(st.sampled_from(_PARTS), max_size=4), max_size=12))
def test_names_are_safe_and_distinct_on_any_system(paths):
    urls, names = {normalise("http://h:81/" + "/".join(path)) for path in paths}, Names()
    files = [names.new(url, "text/html") for url in sorted(urls)]
    folded = {unicodedata.normalize("NFC", file).lower() for file in files}
    assert len(folded) == len(urls)
    for file in folded:
        assert len(file.encode()) < 200
        assert not any(other.startswith(f"{file}/") for other in folded)
        assert not re.search(r'[\0-\x1f<>:"\\|?*]|[. ](/|$)|//|/(con|nul)[./]', file)
