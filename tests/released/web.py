"""The site behind the released crawls. It is reached as a proxy, so its port may differ."""

from tests.support.site import prose

ORIGIN = "http://nowhere.test"
SIZE = 20
PATHS = {"/", "/moved", *(f"/{n}" for n in range(1, SIZE))}
VOLCANIC = {f"/{n}" for n in range(2, SIZE, 2)}
CRAWLS = {
    "ranked": {"spider": "ranked"},
    "topic": {"spider": "focused", "topic": "volcanoes"},
    "refresh": {"refresh": True},
    "own": {"spider": "own", "SPIDER_MODULES": "tests.support.plugins"},
    "postgres": {"name": "released"},
}


def change_pages(site):
    site.add_page(f"{ORIGIN}/19", "/20", text="Now it tells of basalt")
    site.add_page(f"{ORIGIN}/20")
    del site.routes[f"{ORIGIN}/18"]


def add_pages(site):
    """Returns what a crawl needs in order to reach them."""
    site.add_file(f"{ORIGIN}/robots.txt", "User-agent: *\nDisallow: /closed", "text/plain")
    site.add_page(f"{ORIGIN}/", "/old", "/gone", "/closed", "/1", "/2", text="火山 welcome")
    site.add_redirect(f"{ORIGIN}/old", "/moved", 301)
    site.add_page(f"{ORIGIN}/moved")
    for n in range(1, SIZE):
        theme = "volcanoes lava crater " * (1 + n % 4) if n % 2 == 0 else "oven flour butter "
        links = (f"/{m}" for m in (2 * n + 1, 2 * n + 2) if m < SIZE)
        site.add_page(f"{ORIGIN}/{n}", *links, text=f"{theme * 2} word{n} {prose(n, 20)}")
    return {
        "env": {"http_proxy": site.origin},
        "HOST_RESOLVER": "tests.support.plugins.PretendInternet",
    }
