"""What the two renderers have in common."""

from abc import ABC, abstractmethod

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.run.parts import Component

RESOURCE_SLOT = "resources"  # the download slot, with no delay, of what a rendered page loads
STILL_QUEUED = "Its URLs stay queued: run the same command again to go on."


class Renderer(Component, ABC):
    fetches_again = False  # whether it asks the site for the page a second time

    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.settings = crawler, crawler.settings
        self.wait = self.settings.getfloat("RENDER_WAIT")
        self.timeout = self.settings.getfloat("RENDER_TIMEOUT")

    @abstractmethod
    async def render(self, request: Request, plain: Response) -> str:
        """The page's HTML after its scripts have run.

        Raises `Ended` for a fault of the page, and a `DowserError` for one of the renderer.
        """

    @abstractmethod
    async def close(self) -> None: ...
