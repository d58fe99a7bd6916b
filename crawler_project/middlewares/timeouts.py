from scrapy import Request
from scrapy.crawler import Crawler

from crawler_project.run import meta
from crawler_project.run.component import Component


class TimeoutMiddleware(Component):
    """Sets how long a silence may last, doubled at each retry, and how long a whole download."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._idle = self.settings.getfloat("DOWNLOAD_IDLE_TIMEOUT")
        self._total = self.settings.getfloat("DOWNLOAD_TIMEOUT")

    def process_request(self, request: Request) -> None:
        request.meta[meta.IDLE_TIMEOUT] = self._idle * 2 ** request.meta.get("retry_times", 0)
        request.meta.setdefault("download_timeout", self._total)
