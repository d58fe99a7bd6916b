"""By default a page is rendered only where that brings more, and all of it is got."""

import json
import shlex

import pytest

from crawler_project import open_crawl
from tests.support.product import run
from tests.support.site import Reply, html, prose

QUICK = {"BROWSER_SANDBOX": False, "RENDER_WAIT": 0.2}
pytestmark = pytest.mark.usefixtures("chromium")


def shell(script):
    return f"<!DOCTYPE html><title>App</title><main id=m></main><script>{script}</script>"


def texts(crawl):
    return {page.url.split("/", 3)[3]: page.text for page in open_crawl(crawl.out).pages()}


def test_a_static_site_starts_no_browser(site, crawl, tmp_path, chromium):
    program = tmp_path / "chromium"
    program.write_text(f'#!/bin/sh\ntouch {tmp_path}/started; exec {chromium} "$@"')
    program.chmod(0o755)
    site.add_page("/", "/short", "/photo", head="<script src=/count.js></script>")
    site.add_page(
        "/short", text="We are closed on Sunday mornings.", head="<script src=/count.js></script>"
    )
    site.add_page("/photo", text="<img src=/a.jpg><div id=ad></div>")
    crawl(site, BROWSER_PATH=program, **QUICK)
    assert not (tmp_path / "started").exists() and "missing" not in crawl.output
    assert [line["rendered"] for line in crawl.lines] == [False] * 3


def test_with_no_browser_it_says_so_and_resume_renders_later(site, crawl):
    site.add_page("/", "/app", "/app#/more")
    site.routes["/app"] = shell("m.innerText = 'Now at ' + location.hash")
    crawl(site, BROWSER_PATH="/none", max_pages=3)
    assert "2 pages may be missing" in crawl.output and "install chromium" in crawl.output
    hint = crawl(site, render="off", max_pages=3).output.split("run:\n")[1].split("\n")[0]
    run(*shlex.split(hint)[1:], "-s", "BROWSER_SANDBOX=False")
    assert (texts(crawl)["app"], texts(crawl)["app#/more"]) == ("Now at", "Now at #/more")
    assert crawl.pages["/app"]["rendered"] and crawl.status["script_shells"] == 0
    run("refresh", crawl.out, "--render", "off")
    assert texts(crawl)["app"] == "Now at"


def test_a_sample_finds_the_list_that_a_script_adds_to_real_text(site, crawl):
    site.add_file(
        "/list.js",
        "items.innerHTML = `<a href=/item${location.pathname}>It</a>`",
        "text/javascript",
    )
    site.add_page("/", *(f"/{n}" for n in range(4)))
    for n in range(4):
        site.add_page(
            f"/{n}", text=f"{prose(n, 80)}<div id=items></div><script src=/list.js></script>"
        )
        site.add_page(f"/item/{n}")
    assert {f"/item/{n}" for n in range(4)} <= set(crawl(site, **QUICK).pages)
    assert site.asked.count("/list.js") == 1


def test_hash_routes_are_pages_and_anchors_are_not(site, crawl):
    site.routes["/"] = shell("""
        onhashchange = () => m.innerHTML = `<h2 id=use>Part ${location.hash.split("?")[0]}</h2>
            <a href="#/tides">a</a><a href="#!/locks">b</a><a href="#plain">c</a><a href="#/">d</a>
            <a href="#use">e</a><a href="#/tides?id=use">f</a>`
        onhashchange()""")
    assert set(crawl(site, **QUICK).pages) == {"/", "/#/tides", "/#!/locks", "/#plain"}
    assert open_crawl(crawl.out).search("locks")[0].link == f"{site.url}#!/locks"
    assert "0 changed" in run("refresh", crawl.out)


LIST = """let n = 0; const load = async () => {
    const items = await (await fetch(`/items/${n++}`)).json();
    const rows = items.map(i => `<li style="height:300px"><a href=/p/${i}>${i}</a>`);
    list.innerHTML = %s + rows.join("");
}; load();"""
WAYS_TO_MORE = {
    "a button in any language": (
        "<button onclick=load()>Weitere</button>",
        LIST % "list.innerHTML",
    ),
    "pages that replace each other": ("<button onclick=load()>→</button>", LIST % "''"),
    "scrolling": (
        "",
        LIST % "list.innerHTML"
        + "onscroll = () => scrollY + innerHeight > document.body.scrollHeight - 9 && load()",
    ),
}


@pytest.mark.parametrize("way", WAYS_TO_MORE)
def test_a_list_is_followed_to_its_end(site, crawl, way):
    control, script = WAYS_TO_MORE[way]
    site.routes["/"] = f"<!DOCTYPE html><ul id=list></ul>{control}<script>{script}</script>"
    site.fallback = lambda visit: html(visit.path) if visit.path.startswith("/p/") else "[]"
    for n in range(3):
        site.add_file(f"/items/{n}", json.dumps([*range(4 * n, 4 * n + 4)]), "application/json")
    assert len(crawl(site, **QUICK).pages) == 13
    assert "incomplete" not in crawl.output


def test_loading_is_never_saved(site, crawl):
    site.add_page("/", "/late", "/never", "/broken")
    wait = "m.innerText = 'Loading…';"
    site.routes["/late"] = shell(f"{wait} setTimeout(() => m.innerText = 'Here at last', 1500)")
    site.routes["/never"] = shell(wait)
    site.routes["/broken"] = shell("fetch('/down').then(() => m.innerText = 'Something is wrong')")
    site.routes["/down"] = Reply(status=500)
    assert "2 pages is missing" in crawl(site, **QUICK).output
    assert (set(crawl.pages), texts(crawl)["late"]) == ({"/", "/late"}, "Here at last")


def test_nothing_is_sent_or_pressed_that_acts(site, crawl, tmp_path):
    site.routes["/"] = shell("""
        m.innerHTML = `<p>${document.cookie}</p><ul><li>a<li>b<li>c</ul>
            <button onclick="fetch('/pressed')">Delete all</button>
            <button onclick="fetch('/posted', {method: 'POST'})">Fertig</button>
            <button onclick="fetch('/api?do=it')">Tyhjennä</button>
            <form action=/sent><button>More</button></form>`;
        fetch('/logout'); fetch('/posts/7/delete'); fetch('/data', {method: 'POST'});
        navigator.sendBeacon('/beacon', 'x'); fetch('/fine')""")
    rows = "127.0.0.1\tFALSE\t/\tFALSE\t0\t{}\t1\n"
    (tmp_path / "cookies").write_text(rows.format("seen") + "#HttpOnly_" + rows.format("secret"))
    crawl(site, cookies_file=tmp_path / "cookies", **QUICK)
    assert set(site.asked) == {"/", "/fine"}
    assert texts(crawl)[""].startswith("seen=1\n")
    assert "secret=1" in next(v for v in site.visits if v.path == "/fine").headers["Cookie"]


def test_another_sites_frame_reads_only_what_is_open_to_it(new_site, crawl):
    site, other = new_site(), new_site("127.0.0.2")
    site.routes["/"] = shell(f"m.innerHTML = 'A page with <iframe src={other.url}></iframe>'")
    site.add_file("/closed", "closed", "text/plain")
    site.routes["/open"] = lambda visit: Reply(
        "login" if visit.headers["Authorization"] else "open",
        headers={"Access-Control-Allow-Origin": "*"},
    )
    other.add_redirect("/hop", f"{site.origin}/closed")
    other.routes[
        "/"
    ] = f"""<script>for (const url of ['{site.url}closed', '{site.url}open', '/hop'])
        fetch(url).then(r => r.text()).catch(() => 'refused')
        .then(t => fetch('/got?' + t))</script>"""
    crawl(site, http_user="ann", http_pass="x", BROWSER_SANDBOX=False, RENDER_WAIT=1.5)
    got = sorted(path for path in other.asked if path.startswith("/got"))
    assert got == ["/got?open", "/got?refused", "/got?refused"]


def test_a_price_a_tab_and_a_closed_shadow_are_saved(site, crawl):
    site.add_page("/", "/price", "/tabs", "/shadow")
    site.add_page(
        "/price", text=f"{prose(1)} <span id=p></span><script>p.innerText = '$9'</script>"
    )
    site.routes["/tabs"] = shell("""m.innerHTML = `<div role=tablist><button role=tab
        onclick="panel.innerText = 'It weighs a kilo'">Size</button></div>
        <p id=panel>It is red</p>`""")
    site.routes["/shadow"] = shell("m.attachShadow({mode: 'closed'}).innerHTML = '<p>Inside</p>'")
    found = texts(crawl(site, **QUICK))
    assert found["price"].endswith("$9") and found["shadow"] == "Inside"
    assert "red" in found["tabs"] and "kilo" in found["tabs"]


def test_a_page_that_is_first_rendered_in_a_refresh_has_not_changed(site, crawl):
    fill = "<div id=items></div><script>items.innerText = 'A list of things, 12 in all'</script>"
    site.add_page("/", "/edited", text=prose(1, 80) + fill)
    site.add_page("/edited", text=prose(2, 80) + fill)
    crawl(site, render="off")
    site.add_page("/edited", text=prose(3, 80) + fill)
    crawl(site, render="browser", refresh=True, **QUICK)
    assert "12 in all" in texts(crawl)[""]
    assert [change.url for change in open_crawl(crawl.out).changes()] == [f"{site.url}edited"]
