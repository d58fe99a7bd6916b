"""Private addresses, credentials and proxies."""

import asyncio
from base64 import b64encode

import pytest
from scrapy import Request, Spider
from scrapy.settings import Settings

from crawler_project.download import addresses
from crawler_project.middlewares.credentials import CredentialsMiddleware
from crawler_project.urls.seeds import Seeds, parse_seed
from tests.support.plugins import PUBLIC
from tests.support.product import run
from tests.support.site import Reply, html

PRETEND = {"HOST_RESOLVER": "tests.support.plugins.PretendInternet"}


def test_a_public_page_cannot_lead_to_a_private_address(new_site, crawl):
    public, private = new_site(PUBLIC), new_site()
    port = private.server_port
    links = [
        f"{private.origin}/link",
        f"http://inside.test:{port}/dns",
        f"http://0x7f.1:{port}/hex",
    ]
    public.add_page("/", *links, "/hop")
    public.add_redirect("/hop", f"{private.origin}/redirect")
    seed = f"http://www.public.test:{public.server_port}/"
    crawl(seed, scope="any", **PRETEND)
    assert not private.visits
    assert crawl.status["refused_by_reason"] == {"private-address": 4}
    crawl(seed, scope="any", ALLOW_PRIVATE_ADDRESSES=True, **PRETEND)
    assert set(private.asked) == {"/link", "/dns", "/hex", "/redirect"}


def test_nor_can_its_robots_txt_or_its_own_redirect(new_site, crawl):
    first, second, private = new_site(PUBLIC), new_site(PUBLIC), new_site()
    first.add_redirect("/robots.txt", private.url)
    second.add_redirect("/", private.url)
    crawl(f"{first.url} {second.url}", status=1, **PRETEND)
    assert (len(first.visits), second.asked) == (1, ["/"])
    assert not private.visits


@pytest.mark.parametrize(
    "address", "10.0.0.1 169.254.0.9 100.64.0.1 0.0.0.0 ::1 ::ffff:10.0.0.1 64:ff9b::a00:1".split()
)
def test_which_addresses_are_private(address):
    assert addresses.Resolver().is_private(address)
    assert not addresses.Resolver().is_private("93.184.216.34")


def test_a_name_that_turns_private_is_remembered_as_public(monkeypatch):
    answers = iter([["93.184.216.34", "10.0.0.1"], ["10.0.0.1"]])

    async def resolve(self, hostname):
        return next(answers)

    monkeypatch.setattr(addresses.Resolver, "resolve", resolve)
    monkeypatch.setattr(addresses, "LIFETIME", -1)
    book = addresses.AddressBook("crawler_project.download.addresses.Resolver")
    assert asyncio.run(book.locate("a.test")).addresses == ["93.184.216.34"]
    rebound = asyncio.run(book.locate("a.test"))
    assert rebound.private
    assert rebound.was_public


def test_scope_domain_takes_in_subdomains(new_site, crawl):
    site = new_site(PUBLIC)
    port = site.server_port
    site.add_page("/", f"http://docs.one.test:{port}/docs", f"http://two.test:{port}/other")
    site.add_page("/docs")
    assert set(crawl(f"http://www.one.test:{port}/", scope="domain", **PRETEND).pages) == {
        "/",
        "/docs",
    }


@pytest.mark.parametrize("how", ["url", "setting", "header"])
def test_credentials_stay_with_their_host_and_out_of_sight(new_site, crawl, how):
    home, away = new_site(), new_site()
    login = "Basic " + b64encode(b"ann:s3cret").decode()
    page = Reply(html("in", "/hop"), headers={"Content-Type": "text/html", "Set-Cookie": "id=1"})
    home.routes["/"] = lambda visit: page if visit.headers["Authorization"] == login else None
    home.add_redirect("/hop", away.url)
    away.add_page("/")
    seed, settings = {
        "url": (f"http://ann:s3cret@{home.host}/", {}),
        "setting": (home.url, {"HTTPAUTH_USER": "ann", "HTTPAUTH_PASS": "s3cret"}),
        "header": (home.url, {"DEFAULT_REQUEST_HEADERS": {"Authorization": login, "X-Own": "1"}}),
    }[how]
    crawl(seed, scope="any", LOG_LEVEL="DEBUG", **settings)
    assert home.visits[-1].headers["Cookie"] == "id=1"
    assert away.asked == ["/"]
    assert not any(v.headers["Authorization"] or v.headers["Cookie"] for v in away.visits)
    assert "Crawled (200)" in crawl.output
    assert "s3cret" not in crawl.output + run("why", crawl.out, seed + "nothing")
    assert not any(b"s3cret" in p.read_bytes() for p in crawl.out.rglob("*") if p.is_file())


def test_a_proxy_from_the_environment(site, crawl):
    site.add_page("http://nowhere.test/", "/next")
    site.add_page("http://nowhere.test/next")
    crawl("http://nowhere.test/", env={"http_proxy": f"http://bo:pw@{site.host}"}, **PRETEND)
    assert set(crawl.pages) == {"/", "/next"}
    assert site.visits[-1].headers["Proxy-Authorization"] == "Basic " + b64encode(b"bo:pw").decode()


@pytest.mark.parametrize(
    ("seed", "settings"),
    [
        ("https://ann:pw@h/", {}),
        ("https://h/", {"HTTPAUTH_USER": "ann"}),
        ("https://h/", {"HTTPAUTH_USER": "ann", "HTTPAUTH_DOMAIN": "h"}),
        ("https://h/", {"DEFAULT_REQUEST_HEADERS": {"Authorization": "token"}}),
    ],
)
def test_a_login_given_for_https_never_goes_by_http(seed, settings):
    middleware = CredentialsMiddleware(Settings(settings), Spider("s"), Seeds([parse_seed(seed)]))
    for url, is_sent in ("https://h/a", True), ("http://h/a", False):
        request = Request(url, headers=settings.get("DEFAULT_REQUEST_HEADERS"))
        middleware.process_request(request)
        assert ("Authorization" in request.headers) is is_sent
