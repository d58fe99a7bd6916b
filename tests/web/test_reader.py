import re
from urllib.parse import unquote, urljoin
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect, sync_playwright
from selectolax.lexbor import LexborHTMLParser

from tests.support.product import Crawl, serving
from tests.support.site import Site, prose

GUIDE = f"""<title>Guide</title><link rel=next href=/zh><nav id=menu><a href=/>Front door</a></nav>
<main id=main><h1>Guide</h1><a href="/guide#gone">Down</a><p>{prose(1, 600)}</p>
<custom-tag id=gone></custom-tag><h2 id=tephra>Tephra</h2><p>Tephras fall.</p>
<div class="admonition warning"><p>Keep away.</p></div><img src=/a.png alt=_images/a.png>
<p>{prose(2, 600)}</p></main>"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    site, folder = Site(), tmp_path_factory.mktemp("crawls")
    site.add_page("/", "/guide", "/zh")
    site.routes["/guide"] = GUIDE
    site.add_page("/zh", title="打印", text="请先配置打印机，然后再试一次。")
    Crawl(folder / "apache")(site, max_pages=1)
    Crawl(folder / "books")(site)
    site.close()
    with serving(folder) as url:
        yield url


@pytest.fixture
def page(chromium):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 320, "height": 600})
        browser.close()


def test_a_copy_has_everything_and_a_short_way_back(url, page):
    page.goto(f"{url}?q=tephra")
    page.get_by_text("Saved copy").click()
    expect(page.locator("#tephra")).to_be_in_viewport()
    expect(page.locator("mark")).to_have_text(["Tephra", "Tephras"])
    expect(page.locator(".box.warning")).to_have_text("Keep away.")
    expect(page.locator(".picture")).to_have_text("a picture that was not saved")
    expect(page.get_by_text("Front door")).to_be_visible()
    expect(page.get_by_role("link", name="Next")).to_have_attribute("href", re.compile("^/saved/"))
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.keyboard.press("Tab")
    expect(page.locator(":focus")).to_have_text("← Back to the results")
    page.get_by_text("Down").click()
    expect(page.locator("#tephra #gone")).to_be_attached()
    expect(page.locator("#tephra")).to_be_in_viewport()
    page.get_by_role("searchbox").fill("印表機")
    page.keyboard.press("Enter")
    page.get_by_text("Saved copy").click()
    expect(page.locator("main p mark")).to_have_text("打印机")
    page.get_by_text("As it was saved").click()
    expect(page).to_have_title("打印 – books")
    page.locator("#dowser-bar").get_by_role("searchbox").fill("tephra")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("1 page found")


def test_each_page_names_its_crawl_and_keeps_it(url, page):
    page.goto(f"{url}?q=tephra")
    page.get_by_role("link", name="Overview").click()
    expect(page).to_have_title("Overview – books – Dowser")
    page.get_by_role("searchbox").fill("crawl: Apache tephra")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("0 pages found")
    page.get_by_role("link", name="All crawls").click()
    page.locator(".hits .badge").click()
    expect(page).to_have_title("tephra – books – Dowser")
    page.get_by_role("link", name="apache").click()
    expect(page.locator("h1")).to_have_text("0 pages found")


@pytest.mark.parametrize("view", ["text", "site"])
def test_every_link_among_the_copies_of_a_whole_site_lands(crawl, view):
    saved = {line["url"] for line in crawl(None).lines if line["content_type"] == "text/html"}
    with serving(crawl.out) as url:
        trees, due = {}, [urljoin(url, f"/saved/1?view={view}")]
        while due:
            address, _, fragment = due.pop().partition("#")
            if address not in trees:
                with urlopen(address) as answer:
                    tree = trees[address] = LexborHTMLParser(answer.read())
                links = tree.css("a[href]:not(#dowser-bar a, .about a, .bar a)")
                targets = [urljoin(address, link.attrs["href"]) for link in links]
                assert not saved & {target.partition("#")[0] for target in targets}
                due += [target for target in targets if "/saved/" in target]
            assert not fragment or trees[address].css_first(f'[id="{unquote(fragment)}"]')
    assert len(trees) >= len(saved)
