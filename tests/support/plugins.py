"""What a user might plug into a crawl. Tests name these in settings."""

import socket

from scrapy import FormRequest, Request
from scrapy.exceptions import DropItem

from crawler_project import BfsSpider
from crawler_project.download.addresses import Resolver
from crawler_project.run import supervisor

PUBLIC = "127.0.0.2"


class PretendInternet(Resolver):
    """Treats one loopback address as public, so that no test needs the network."""

    async def resolve(self, hostname):
        if not hostname.endswith(".test") or hostname == "nowhere.test":
            raise socket.gaierror(socket.EAI_NONAME, "no such name")
        return ["127.0.0.1" if hostname.startswith("inside.") else PUBLIC]

    def is_private(self, address):
        return address != PUBLIC


class AllHere(Resolver):
    async def resolve(self, hostname):
        return ["127.0.0.1"]


class DropTwo:
    def process_item(self, item):
        if item["url"].endswith("/2"):
            raise DropItem("not wanted", log_level="DEBUG")
        item["checked"] = True
        return item


class Restless:
    """An extension that makes the run tick at every turn of the loop, as it may under load."""

    def __init__(self):
        supervisor.TICK = 0


class OwnRequests(BfsSpider):
    name = "own"

    def parse(self, response):
        yield from super().parse(response)
        if response.meta["depth"] == 0:
            yield Request(response.urljoin("/moved"), self.detail, meta={"colour": "red"})
            yield FormRequest(response.urljoin("/form"), formdata={"a": "1"}, callback=self.detail)
            yield Request(response.urljoin("/missing"), errback=self.lost)

    def detail(self, response):
        yield {"detail": response.url, "colour": response.meta.get("colour")}

    def lost(self, failure):
        yield {"lost": failure.request.url}


class Clumsy(BfsSpider):
    name = "clumsy"

    def parse(self, response):
        raise ValueError("a bug in the callback")


class Note(dict):
    """Something in a request's meta that only a full unpickling can restore."""


class WithObjects(BfsSpider):
    name = "objects"
    arguments = ("colour", "db_pwd")

    def parse(self, response):
        yield from super().parse(response)
        if response.meta["depth"] == 0:
            yield Request(response.urljoin("/1"), self.detail, meta={"note": Note(a=1)})

    def detail(self, response):
        yield {"note": type(response.meta["note"]).__name__, "colour": self.colour}


class Stamp:
    def process_item(self, item):
        return item | {"stamped": True}


class NoNames(Resolver):
    async def resolve(self, hostname):
        raise OSError("no such name")
