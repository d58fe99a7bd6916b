"""Crawling behind a login, and saying so when it is missing or lost."""

import gzip

import pytest

from crawler_project.config.cookies import read_cookies
from crawler_project.errors import UsageError
from tests.support.site import Reply, html, prose

FORM = html("Sign in", "/register", text='<form><input type="password"></form>')
LINE = "127.0.0.1\tFALSE\t/\tFALSE\t0\tid\ts3ssion"


@pytest.fixture
def cookies(tmp_path):
    (path := tmp_path / "cookies.txt").write_text(f"# Netscape HTTP Cookie File\n{LINE}\n")
    return path


@pytest.fixture(params=["redirect", "form", "denied", "email", "link"])
def private(site, request):
    """Twenty pages behind a wall. `site.left` is how many more the session lasts."""
    wall = {
        "redirect": Reply(status=302, headers={"Location": "/login?next=1"}),
        "form": FORM,
        "denied": Reply(FORM, 403),
        "email": html("Sign in", text="<form><input type=email></form>"),
        "link": Reply(html("Forbidden", ("/login?next=1", "log in")), 403),
    }[request.param]
    site.paths, site.left = site.add_tree(20, fan_out=19), 1000
    site.add_page("/", *site.paths, "/logout", "/3/delete")
    pages, site.routes = site.routes, {"/login?next=1": FORM, "/register": html("Register")}

    def answer(visit):
        site.left -= 1
        return (
            pages[visit.path]
            if site.left >= 0 and visit.headers["Cookie"] == "id=s3ssion"
            else wall
        )

    site.fallback = answer
    return site


def test_a_wall_is_named_and_cookies_open_it(private, crawl, cookies):
    assert "cookies_file" in crawl(private, status=1).output.splitlines()[-1]
    crawl(private, cookies_file=cookies, LOG_LEVEL="DEBUG")
    assert set(crawl.pages) == set(private.paths)
    assert crawl.status["refused_by_reason"] == {"action": 2}
    assert not {"/logout", "/3/delete"} & set(private.asked)
    assert "s3ssion" not in crawl.output
    assert not any(b"s3ssion" in p.read_bytes() for p in crawl.out.rglob("*") if p.is_file())


def test_an_expired_session_stops_the_crawl_with_its_urls_queued(private, crawl, cookies):
    private.left = 5
    assert "expired" in crawl(private, cookies_file=cookies, status=1).output.splitlines()[-1]
    assert (crawl.status["saved"], crawl.status["failed"]) == (5, 0)
    assert crawl.status["queued"] >= 15
    private.left = 1000
    assert set(crawl(private, cookies_file=cookies).pages) == set(private.paths)


def test_a_refresh_that_meets_the_wall_loses_no_page(private, crawl, cookies):
    before = crawl(private, cookies_file=cookies).pages
    assert "cookies_file" in crawl(private, refresh=True, status=1).output
    assert crawl.pages == before


def test_a_login_box_beside_content_is_no_wall(site, crawl, cookies):
    paths = site.add_tree(4)
    for reply in site.routes.values():
        reply.body += '<aside><form><h2>Log in</h2><input type="password"></form></aside>'
    assert (
        set(crawl(site).pages)
        == set(crawl(site, refresh=1, cookies_file=cookies).pages)
        == set(paths)
    )


def test_the_same_command_forgets_nothing_of_what_it_took_for_a_wall(site, crawl):
    site.routes |= {"/": FORM, "/register": html("Register")}
    before = crawl(site, status=1).pages
    site.routes = dict.fromkeys(site.routes, Reply("Busy", 500))
    crawl.start(site).communicate(60)
    assert crawl.pages.keys() == before.keys() == {"/", "/register"}
    paths = site.add_tree(3)
    assert set(crawl(site).pages) == {*paths, "/register"}


def test_in_a_template_with_a_login_box_a_404_is_gone(site, crawl):
    paths = site.add_tree(12, fan_out=11)
    crawl(site)
    for path in paths[4:]:
        site.routes[path] = Reply(html("Not found", text="<form><input type=password></form>"), 404)
    assert set(crawl(site, refresh=True).pages) == set(paths[:4])


@pytest.mark.parametrize(
    "denial", [Reply(status=302, headers={"Location": "/login"}), Reply("", 403)]
)
def test_an_area_that_is_closed_to_a_live_session_is_no_expiry(site, crawl, cookies, denial):
    paths = site.add_tree(5)
    closed = [f"/admin/{n}" for n in range(15)]
    site.add_page("/", *paths, *closed)
    site.routes |= dict.fromkeys(closed, denial)
    for _ in range(2):
        assert set(crawl(site, cookies_file=cookies).pages) == set(paths)
    assert set(closed) <= set(site.asked)


def test_a_session_that_was_dead_from_the_start_is_named(site, crawl, cookies):
    site.add_page("/", *(f"/{n}" for n in range(8)))
    site.fallback = FORM
    assert "expired" in crawl(site, cookies_file=cookies, status=1).output


def test_a_session_that_ends_in_bare_403s_is_noticed_and_made_good(site, crawl, cookies):
    paths = site.add_tree(20, fan_out=19)
    pages, site.routes = site.routes, {}
    site.fallback = lambda visit: pages[visit.path] if len(site.asked) < 5 else Reply("No", 403)
    assert "expired" in crawl(site, cookies_file=cookies, max_pages=20, status=1).output
    site.routes = pages
    assert set(crawl(site, cookies_file=cookies, max_pages=20).pages) == set(paths)


def test_a_session_that_ends_in_redirects_to_the_front_page_is_noticed(site, crawl, cookies):
    paths = site.add_tree(13, fan_out=12)
    pages, site.routes = site.routes, {}

    def answer(visit):
        if len(site.asked) < 5:
            return pages[visit.path]
        return FORM if visit.path == "/" else Reply(status=302, headers={"Location": "/"})

    site.fallback = answer
    assert "expired" in crawl(site, cookies_file=cookies, status=1).output
    site.routes = pages
    assert set(crawl(site, cookies_file=cookies).pages) == set(paths)


def test_a_front_page_that_only_asks_for_a_password_is_a_wall(site, crawl):
    site.add_page("/", text=f"<form><input type=password></form>{prose(1, 100)}")
    assert "login form" in crawl(site, status=1).output


def test_markup_gives_a_link_that_acts_away(site, crawl, cookies):
    acting = [
        '<a href=/a/1><i title="Delete"></i></a><a href=/a/2 aria-label="Sign out"></a>',
        '<a href=/a/6><i class="fa fa-trash"></i></a><a href=/a/7><img src=i/delete.png></a>',
        '<a href=/a/3 onclick="return confirm(1)">Go</a><a href=/a/4 data-method=post>Go</a>',
    ]
    site.add_page("/", text="".join(acting) + "<a href=/a/5 data-method=get>confirm</a>")
    crawl(site, cookies_file=cookies)
    assert site.asked == ["/", "/a/5"]


@pytest.mark.parametrize(
    ("cookie", "seed", "is_sent"),
    [
        ("wiki.local", "wiki.local", True),
        (".corp.local", "wiki.corp.local", True),
        ("wiki", "wiki", True),
        ("wiki", "wiki.local", False),
    ],
)
def test_cookies_for_local_names(site, crawl, cookies, cookie, seed, is_sent):
    site.add_page("/")
    odd = "other.test\tTRUE\t/\tFALSE\t0\t"
    cookies.write_text(f"{odd}A b\tc\n{odd}\tnameless\n{LINE.replace('127.0.0.1', cookie)}\n")
    url, resolver = site.url.replace("127.0.0.1", seed), "tests.support.plugins.AllHere"
    crawl(url, cookies_file=cookies, HOST_RESOLVER=resolver, status=0 if is_sent else 2)
    assert {visit.headers["Cookie"] for visit in site.visits} == (
        {"id=s3ssion"} if is_sent else set()
    )


def test_cookies_go_to_their_own_site_only(new_site, crawl, cookies):
    site, other = new_site(), new_site()
    site.add_page("/", other.url)
    other.add_page("/", "/logout")
    crawl(site, scope="any", cookies_file=cookies)
    assert [visit.headers["Cookie"] for visit in other.visits] == [None] * 3
    assert (
        "no live cookie for" in crawl("http://localhost:9/", cookies_file=cookies, status=2).output
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        LINE,
        f"# note\r\n\r\n#HttpOnly_{LINE}\r\n",
        LINE.replace("\t", "  "),
        LINE.replace("\t0\t", "\t\t"),
    ],
)
def test_cookie_files_as_people_save_them(cookies, text, encoding):
    cookies.write_text(text, encoding, newline="")
    assert [(c.domain, c.name, c.value) for c in read_cookies(cookies)["127.0.0.1"]] == [
        ("127.0.0.1", "id", "s3ssion")
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"name": "id", "value": "s3ssion"}]', "JSON"),
        ("id=s3ssion; b=2", "a Cookie header"),
        (f"{LINE}\ns3ssion", "line 2"),
        (LINE.replace("\t0\t", "\t1000\t"), "expired"),
        ("", "no cookie"),
    ],
)
def test_another_format_is_named_without_its_secret(cookies, text, cause):
    cookies.write_text(text)
    with pytest.raises(UsageError, match=cause) as raised:
        read_cookies(cookies)
    assert "s3ssion" not in str(raised.value)


def test_a_compressed_wall_is_a_wall(site, crawl):
    headers = {"Content-Type": "text/html", "Content-Encoding": "gzip"}
    site.routes["/"] = Reply(gzip.compress(FORM.encode()), 403, headers)
    assert crawl(site, status=1).why("/")["reason"] == "login"


def test_a_password_with_no_user_is_a_login_too(site, crawl):
    site.add_page("/", ("/logout", "Log out"))
    assert crawl(site, http_pass="token").why("/logout")["reason"] == "action"
