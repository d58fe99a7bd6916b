"""What the two renderers have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.errors import DowserError
from crawler_project.reasons import NoBrowser, Reason
from crawler_project.run.parts import Component

RESOURCE_SLOT = "resources"  # the download slot, with no delay, of what a rendered page loads
STILL_QUEUED = "Its URLs stay queued: run the same command again to go on."


@dataclass
class Rendered:
    html: str = ""
    moved_to: str | None = None  # by a script, in which case there is no HTML
    cut_by: Reason | None = None  # why it is not whole
    has_crashed: bool = False  # its tab, while more of it was loading


class RenderError(Exception):
    """This page could not be rendered."""


class RendererLostError(DowserError):
    def __init__(self, message: str, cause: NoBrowser = NoBrowser.BROKEN) -> None:
        super().__init__(message)
        self.cause = cause


class Renderer(Component, ABC):
    deaths = 0  # in this run

    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.settings = crawler, crawler.settings
        self.wait = self.settings.getfloat("RENDER_WAIT")
        self.timeout = self.settings.getfloat("RENDER_TIMEOUT")

    @abstractmethod
    async def render(self, request: Request, plain: Response, *, is_a_shell: bool) -> Rendered:
        """This gives the page after its scripts have run."""

    @abstractmethod
    async def close(self) -> None: ...
