from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler_project.config.config import Config
from crawler_project.download.renderers import load_renderer
from crawler_project.errors import DowserError
from crawler_project.page import media
from crawler_project.run.attempt import Ended, attempt_of
from crawler_project.run.health import Health
from crawler_project.run.outcomes import PutBack
from crawler_project.run.parts import Component


class RenderMiddleware(Component):
    """Runs a page's JavaScript.

    The page is fetched plainly first, so status, redirects and every rule work as they always do.
    Only HTML that answered 2xx goes on to the renderer.
    """

    def __init__(self, crawler: Crawler, config: Config, health: Health) -> None:
        if not config.arguments.render:
            raise NotConfigured
        self._health, self._renderer = (
            health,
            load_renderer(config.arguments.render).from_crawler(crawler),
        )
        crawler.signals.connect(self._renderer.close, signals.spider_closed)

    async def process_request(self, request: Request) -> Response | None:
        """The second half of a render for which the page is fetched again, at the host's pace."""
        attempt = attempt_of(request)
        if attempt.unrendered is None or attempt.lease is None:
            return None
        attempt.lease.contacted = True
        return await self._render(request, attempt.unrendered)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        attempt = attempt_of(request)
        is_page = attempt.lease and attempt.lease.node.is_page and not attempt.on_behalf_of
        was_rendered, attempt.unrendered = attempt.unrendered is not None, None
        if was_rendered or not is_page or not _is_html(response):
            return response
        if self._renderer.fetches_again:
            attempt.unrendered = response
            return request
        return await self._render(request, response)

    async def _render(self, request: Request, plain: Response) -> Response:
        try:
            html = await self._renderer.render(request, plain)
        except DowserError as error:
            self._health.report(error)
            raise Ended(PutBack()) from None
        attempt_of(request).is_rendered = True
        rendered = plain.replace(body=html.encode(errors="replace"))
        rendered.headers[b"Content-Type"] = b"text/html; charset=utf-8"
        return rendered


def _is_html(response: Response) -> bool:
    label = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
    return 200 <= response.status < 300 and media.media_type(label, response.body) in media.HTML
