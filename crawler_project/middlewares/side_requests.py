import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from crawler_project.download.renderer import RESOURCE_SLOT
from crawler_project.frontier.frontier import Frontier
from crawler_project.run.attempt import KEY, Attempt, attempt_of
from crawler_project.run.parts import Component
from crawler_project.urls.address import host_of


class SideRequestMiddleware(Component):
    """Paces and redirects what does not come from the frontier, such as a pipeline's files."""

    def __init__(self, crawler: Crawler, frontier: Frontier) -> None:
        self._crawler, self._frontier = crawler, frontier

    async def process_request(self, request: Request) -> None:
        attempt = attempt_of(request)
        if attempt.lease is None and request.meta.get("download_slot") != RESOURCE_SLOT:
            wait, attempt.wait = attempt.wait, 0.0
            await asyncio.sleep(wait)
            name = host_of(request.url)
            while wait := self._frontier.borrow_turn(name):
                await asyncio.sleep(wait)
            attempt.borrowed_from = self._frontier.host_named(name)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        attempt = attempt_of(request)
        if (
            attempt.lease
            or attempt.on_behalf_of
            or not self._crawler.settings.getbool("REDIRECT_ENABLED")
        ):
            return response
        from scrapy.downloadermiddlewares.redirect import RedirectMiddleware

        result = RedirectMiddleware.from_crawler(self._crawler).process_response(request, response)
        if isinstance(result, Request):
            result.meta[KEY] = Attempt(trusted=attempt.private)
        return result
