"""Spiders as Scrapy's documentation teaches them."""

import asyncio

import scrapy_splash
from scrapy import FormRequest, Request
from scrapy.spidermiddlewares.httperror import HttpError

from crawler_project import BfsSpider, Order
from crawler_project.download.handler import HttpHandler


class Starts(BfsSpider):
    name, arguments = "starts", ("at",)

    async def start(self):
        await asyncio.sleep(0.01)
        yield {"began": True}
        yield Request(f"{self.at}/", dont_filter=True)
        yield Request(f"{self.at}/other", self.other, cb_kwargs={"n": 1})

    def other(self, response, n):
        yield {"other": n}


class LogsIn(BfsSpider):
    name, arguments = "logs-in", ("at",)

    async def start(self):
        yield FormRequest(f"{self.at}/login", formdata={"p": "hunter2" * 900}, callback=self.inside)

    def inside(self, response):
        yield response.follow("/private")


class Votes(BfsSpider):
    name = "votes"

    def parse(self, response):
        if response.meta["depth"] == 0:
            yield FormRequest(response.urljoin("/vote"), formdata={"p": "hunter2"})


class Statuses(BfsSpider):
    name = "statuses"

    def parse(self, response):
        yield {"saw": response.status}


class Handles(Statuses):
    name, handle_httpstatus_list = "handles", (301, 404, 503)


class Careful(BfsSpider):
    name = "careful"

    def parse(self, response):
        if response.meta["depth"] == 0:
            yield response.follow("/missing", errback=self.failed)
            yield response.follow(
                "/hop", self.saw, meta={"dont_redirect": True}, errback=self.failed
            )
            yield response.follow("/hop2", self.saw)
            yield response.follow("/cut", errback=self.failed)
            for jar in "ab":
                yield response.follow(f"/set/{jar}", self.again, meta={"cookiejar": jar})

    def failed(self, failure):
        yield {
            "saw": failure.value.response.status
            if failure.check(HttpError)
            else failure.type.__name__
        }

    def saw(self, response):
        yield {"saw": response.meta["redirect_reasons"]}

    def again(self, response):
        jar = response.meta["cookiejar"]
        yield response.follow(f"/get/{jar}", meta={"cookiejar": jar})


class Domains(BfsSpider):
    name, allowed_domains = "domains", ("one.test", "two.test")


class Files(BfsSpider):
    name = "files"

    def extract(self, response):
        return {"file_urls": [response.urljoin("/moved"), response.urljoin("/flaky")]}


class SlowHandshake(HttpHandler):
    """The first file's connection takes a while."""

    is_connected = False

    async def download_request(self, request):
        if request.url.endswith(("/moved", "/flaky")) and not self.is_connected:
            self.is_connected = True
            await asyncio.sleep(0.4)
        return await super().download_request(request)


class Splashes(BfsSpider):
    name = "splashes"

    def parse(self, response):
        if response.meta["depth"] == 0:
            yield scrapy_splash.SplashRequest(response.urljoin("/app"), self.rendered)

    def rendered(self, response):
        yield {"saw": response.css("title::text").get()}


class Old(BfsSpider):
    name = "old"

    def start_requests(self):
        return []


class BadExtract(BfsSpider):
    name = "bad-extract"

    def extract(self, response):
        return {"n": 1 / ("BROKEN" not in self.settings or not response.url.endswith("/3"))}


class Fussy(Order):
    def score(self, node):
        assert "#" not in node.url
        return 1 / ("BROKEN" not in self.settings or not node.url.endswith("/7"))
