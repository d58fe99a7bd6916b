from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from crawler_project.content import media
from crawler_project.download.renderer import load_renderer
from crawler_project.errors import DowserError
from crawler_project.run import meta
from crawler_project.run.component import Component
from crawler_project.run.endings import Postponed


class RenderMiddleware(Component):
    """Runs a page's JavaScript.

    The page is fetched plainly first, so status, redirects and every rule work as they always do.
    Only HTML that answered 2xx goes on to the renderer.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.session.job.render:
            raise NotConfigured
        self._renderer = load_renderer(self.session.job.render)(crawler)
        crawler.signals.connect(self._renderer.close, signals.spider_closed)

    async def process_request(self, request: Request) -> Response | None:
        """The second half of a render for which the page is fetched again, at the host's pace."""
        if (plain := request.meta.get(meta.UNRENDERED)) is None:
            return None
        request.meta[meta.LEASE].contacted = True
        return await self._render(request, plain)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        lease = request.meta.get(meta.LEASE)
        is_page = lease and lease.node.is_page and meta.ON_BEHALF_OF not in request.meta
        if request.meta.pop(meta.UNRENDERED, None) or not is_page or not _is_html(response):
            return response
        if self._renderer.fetches_again:
            request.meta[meta.UNRENDERED] = response
            return request
        return await self._render(request, response)

    async def _render(self, request: Request, plain: Response) -> Response:
        try:
            html = await self._renderer.render(request, plain)
        except DowserError as error:
            self.session.abort(error)
            raise Postponed from None
        rendered = plain.replace(body=html.encode(errors="replace"))
        rendered.headers[b"Content-Type"] = b"text/html; charset=utf-8"
        return rendered


def _is_html(response: Response) -> bool:
    label = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
    return 200 <= response.status < 300 and media.media_type(label, response.body) in media.HTML
