import itertools
from xml.etree import ElementTree

import pytest

from tests.support.checking import check, findings, verdicts
from tests.support.plugins import PUBLIC
from tests.support.product import ENV, free_port, run
from tests.support.site import Reply, html, prose

PRETEND = "-s", "HOST_RESOLVER=tests.support.plugins.PretendInternet"
MISSING = "broken http-404"


def test_all_that_a_page_refers_to_is_checked(site):
    head = """<link rel=stylesheet href=a.css><link rel=icon href=no.ico><script src=no.js></script>
        <link rel=preconnect href=/host><link rel=pingback href=/xmlrpc>
        <link rel=alternate href=/no-feed><style>p { background: url(no-inline.png) }</style>"""
    text = """<img src=ok.png srcset="a,b.png 1x,no-2x.png 2x" alt=Map>
        <picture><source srcset=no.webp></picture><video src=no.mp4 poster=no.jpg></video>
        <iframe src=no-frame></iframe><p style="background:url('no-attribute.png')">
        <form action=/post-only method=post></form><a href="mailto:a@b.test">Write</a>
        <a href="/cdn-cgi/l/email-protection#1a2b">Write</a><a href="javascript:void(0)">x</a>"""
    site.add_page("/", "/moved", "/loop", "/500", "http://a b/", "ftp://h/", head=head, text=text)
    site.add_file("/a.css", '@import "sub/b.css"; @namespace url(/space);', "text/css")
    site.add_file("/sub/b.css", "@font-face { src: url(no.woff2) }", "text/css")
    for path in "/ok.png", "/a,b.png":
        site.add_file(path, b"\x89PNG\r\n", "image/png")
    site.add_redirect("/moved", "/no-end")
    site.add_redirect("/loop", "/loop")
    site.routes["/500"] = Reply(status=500)
    found = findings(site.url)
    missing = """/no.ico /no.js /no-feed /no-inline.png /no-2x.png /no.webp /no.mp4 /no.jpg /moved
        /no-frame /no-attribute.png /sub/no.woff2""".split()
    assert verdicts(found, site) == dict.fromkeys(missing, MISSING) | {
        "/loop": "broken redirect-loop",
        "/500": "broken http-500",
        "http://a b/": "broken bad-address",
        "ftp://h/": "unverified not-http",
    }
    assert found[f"{site.url}no-2x.png"]["linked_from"] == [{"url": site.url, "anchor": "Map"}]
    assert found[f"{site.url}sub/no.woff2"]["linked_from"][0]["url"] == f"{site.url}sub/b.css"


def test_fragments(site):
    fine = "# #top #here /a#id /a#name /a#%E7%81%AB /a#火 /a#id:~:text=x /old#id /a.pdf#page=2 #!"
    site.add_page("/", *fine.split(), "#no", "/a#ID", "/old#no", "/app#later", text="<b id=here>")
    text = f"<h2 id=id></h2><a name=name></a><p id=火>{prose(1)}"
    site.add_page("/a", text=text, head="<script>count(visit)</script>")
    site.routes["/app"] = "<div id=root></div><script src=/a.js></script>"
    site.add_redirect("/old", "/a")
    site.add_file("/a.pdf", b"%PDF-1.4", "application/pdf")
    site.add_file("/a.js", "", "text/javascript")
    assert verdicts(findings(site.url), site) == {
        **dict.fromkeys(["/#no", "/a#ID", "/old#no"], "broken no-anchor"),
        "/app#later": "unverified unknown-anchor",
    }
    assert site.asked.count("/a") == 1


def test_another_site_is_asked_once_and_its_refusals_fail_nothing(site, new_site):
    other = new_site()
    other.add_robots("Disallow: /private")
    other.add_page("/", "/behind", text="<h1 id=user-content-usage></h1><img src=/behind.png>")
    other.routes["/wall"] = html("Just a moment...", text="Checking your browser.")
    other.routes["/film"] = Reply(chunks=itertools.repeat(b"x" * 65536), headers={})
    statuses = 400, 401, 403, 451, 999, 500
    other.routes |= {f"/{status}": Reply(status=status) for status in statuses}
    paths = "", "#usage", "?utm_source=x", "private", "wall", "film", *statuses
    site.add_page("/", "/2", "/out", *(f"{other.url}{path}" for path in paths))
    site.add_page("/2", other.url)
    site.add_redirect("/out", other.url)
    assert verdicts(findings(site.url, status=0), other) == {
        **{f"/{status}": f"unverified http-{status}" for status in statuses},
        "/private": "unverified robots",
        "/wall": "unverified interstitial",
    }
    assert other.asked.count("/") == 1
    assert not {"/behind", "/behind.png", "/private"} & set(other.asked)
    assert f"{other.url}403" not in findings(site.url, "--accept", "403, 999", status=0)
    other.visits.clear()
    assert "left out 13 links to other sites" in check(site.url, "--no-outside", status=0)
    assert not other.visits


def test_dead_and_private_hosts(new_site):
    site, inside = new_site(PUBLIC), new_site()
    closed, no_tls = (
        f"http://{PUBLIC}:{free_port()}/",
        new_site(PUBLIC).url.replace("http", "https"),
    )
    site.add_page("/", "http://nowhere.test/", closed, no_tls, inside.url, "/hop")
    site.add_redirect("/hop", inside.url)
    assert verdicts(findings(site.url, *PRETEND), site) == {
        "http://nowhere.test/": "broken dns",
        closed: "broken connection",
        no_tls: "broken tls",
        inside.url: "unverified private-address",
        "/hop": "unverified private-address",
    }
    assert not inside.visits


def test_the_report_has_every_place_and_the_pages_own_address(site, tmp_path):
    bad = "/old?utm_source=news#part"
    site.add_page("/", "/a", (bad, "First"), (bad, "Second \x1b[2J<&>"), "/403")
    site.add_page("/a", (bad, "Third"))
    site.add_redirect("/old", "/new")
    site.routes["/403"] = Reply(status=403)
    output = check(site.url, "--junit", tmp_path / "new" / "report.xml", status=1)
    assert f'  {site.origin}{bad}  → {site.url}new\n      on {site.url}  "First"\n' in output
    assert f'on {site.url}a  "Third"' in output
    assert "\x1b" not in output
    assert "4 links on 2 pages: 2 fine, 1 broken, 1 unverified." in output
    suite = ElementTree.parse(tmp_path / "new" / "report.xml").find("testsuite")
    assert [suite.get(key) for key in ("failures", "skipped", "errors")] == ["1", "1", "0"]
    assert "Second" in suite.find(f"testcase[@name='{site.origin}{bad}']/failure").text


def test_a_check_that_is_cut_short_says_so_and_goes_on(site, tmp_path):
    paths = site.add_tree(9)
    out = "--out", tmp_path / "out"
    output = check(site.url, "--max-pages", 2, *out, status=1)
    assert "cut short. It has not read 7 pages that it knows of. Raise --max-pages." in output
    assert "0 broken, 0 unverified" in check(site.url, *out, status=0)
    assert sorted(site.asked) == sorted(paths)


def test_a_trap_cuts_a_check_short(site):
    site.fallback = lambda visit: html("Same", f"/day/{len(site.visits)}", text="Nothing today.")
    assert "which --everything checks too" in check(site.url, "-s", "TRAP_PATIENCE=5", status=1)


@pytest.mark.parametrize("shared", [False, True])
def test_a_finished_check_begins_again(site, new_site, tmp_path, request, shared):
    other = new_site()
    other.add_page("/soon-gone")
    links = "/mended", "/a#new", f"{other.url}soon-gone", f"{other.url}mended"
    site.add_page("/", *links, "/removed")
    site.add_page("/a", text="<img src=/a.png>")
    given = [site.url, "--out", tmp_path / "out"]
    given += ["--store", request.getfixturevalue("postgres").new_database()] if shared else []
    assert len(findings(*given)) == 5
    site.add_page("/", *links)
    site.add_page("/mended")
    site.add_page("/a", text="<p id=new>")
    other.routes = {"/mended": html("Here")}
    assert verdicts(findings(*given), other) == {"/soon-gone": MISSING}
    denied = findings(*given, "--deny", "gone|/a$", status=0)
    assert [each["reason"] for each in denied.values()] == ["deny", "deny"]


def test_it_leaves_nothing_behind(site, tmp_path):
    site.add_tree(3)
    home = {name: str(tmp_path) for name in ("TMPDIR", "HOME", "XDG_STATE_HOME")}
    check(site.url, status=0, program="dowser", cwd=tmp_path, env=ENV | home)
    assert not list(tmp_path.iterdir())


def test_a_seed_that_fails_fails_the_check(site, new_site):
    site.add_page("/")
    assert verdicts(findings(site.url, f"{site.url}no"), site) == {"/no": MISSING}
    (walled := new_site()).add_robots("Disallow: /")
    assert "No seed answered" in check(walled.url, status=1)


@pytest.mark.parametrize("command", ["check", "crawl"])
def test_nothing_acts_under_a_login(site, command, tmp_path):
    text = """<img src="/posts/7/delete"><link rel=prefetch href=/logout>
        <img src="/icons/delete.png?v=2"><a href="/item?n=4" data-method=delete>x</a>"""
    site.add_page("/docs/", text=text)
    site.add_file("/icons/delete.png?v=2", b"\x89PNG\r\n", "image/png")
    given = f"{site.url}docs/", "--scope", "prefix", "--http-user", "a", "--http-pass", "b"
    if command == "check":
        acting = dict.fromkeys(["/posts/7/delete", "/logout", "/item?n=4"], "unverified action")
        assert verdicts(findings(*given, status=0), site) == acting
    else:
        run("crawl", *given, "--assets", "--delay", 0, "--out", tmp_path / "out")
    assert site.asked == ["/docs/", "/icons/delete.png?v=2"]


@pytest.mark.parametrize(
    ("words", "said"),
    [((), "Give the URL"), (("http://h.test/", "--accept", "4xx"), "such as 403,429")],
)
def test_bad_input(words, said):
    assert said in check(*words, status=2)


def test_urls_and_why_give_the_pages_own_address_and_forget_a_removed_link(site, crawl):
    text = '<img srcset="/no.png 2x"><a href="/cdn-cgi/l/email-protection#1a">Write</a>'
    site.add_page("/", ("/old?utm_source=a", "Old"), "/kept", text=text)
    site.add_redirect("/old", "/new")
    crawl(site, images=True)
    listed = run("urls", crawl.out, "--state", "failed")
    assert f'from {site.url}  "Old"  as {site.url}old?utm_source=a' in listed
    assert "/no.png" in listed
    assert "email-protection" not in listed
    assert crawl.why(f"{site.url}new")["backlinks"][0]["address"] == f"{site.url}old?utm_source=a"
    site.add_page("/", "/kept")
    crawl(site, images=True, refresh=True)
    assert (crawl.status["failed"], crawl.status["unlinked"]) == (1, 2)
    site.add_page("/", "/old", "/kept")
    assert crawl(site, images=True, refresh=True).status["failed"] == 2
