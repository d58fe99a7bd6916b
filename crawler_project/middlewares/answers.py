import re

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response, TextResponse, XmlResponse

from crawler_project.content import media
from crawler_project.content.charsets import python_codec
from crawler_project.content.document import Document
from crawler_project.content.markup_limits import PageLimits
from crawler_project.model import Headers, State
from crawler_project.reasons import Reason, http_reason
from crawler_project.run import meta
from crawler_project.run.component import Component
from crawler_project.run.endings import Failed, NotModified, Redirected
from crawler_project.urls.address import normalise

REDIRECTS = (301, 302, 303, 307, 308)


class AnswerMiddleware(Component):
    """Passes on a 2xx response, typed and decoded as a browser would. Any other ends the fetch."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        names = ("PAGE_MAX_LINKS", "PAGE_MAX_NESTING", "PAGE_MAX_TAGS")
        self._limits = PageLimits(*map(self.settings.getint, names))

    def process_response(self, request: Request, response: Response) -> Response:
        lease = request.meta.get(meta.LEASE)
        if lease is None:
            return response
        if 200 <= response.status < 300:
            document = Document(request.url, header_list(response), response.body, self._limits)
            request.meta[meta.DOCUMENT] = document
            return _typed(response, document)
        if response.status == 304 and lease.node.was == State.SAVED:
            raise NotModified
        if response.status not in REDIRECTS:
            raise Failed(http_reason(response.status))
        if (target := redirect_target(response)) is None:
            raise Failed(Reason.BAD_REDIRECT)
        raise Redirected(target, response.status, set_cookie=b"Set-Cookie" in response.headers)


def header_list(response: Response) -> Headers:
    return [
        (name.decode("latin-1"), value.decode("latin-1"))
        for name, values in dict.items(response.headers)
        for value in values
    ]


def redirect_target(response: Response) -> str | None:
    location = response.headers.get(b"Location")
    if response.status not in REDIRECTS or location is None:
        return None
    try:
        return normalise(location.decode(), response.url)
    except UnicodeError:  # browsers send such bytes back as they came
        escaped = re.sub(rb"[\x80-\xff]", lambda match: b"%%%02X" % match[0][0], location)
        return normalise(escaped.decode(), response.url)


def _typed(response: Response, document: Document) -> Response:
    """With its encoding given, Scrapy's own sniffing never runs for `response.css` and the like."""
    if document.charset is None:
        return response
    kind = XmlResponse if media.is_markup(document.media_type) else TextResponse
    typed = (HtmlResponse if document.is_html else kind)(
        response.url,
        response.status,
        body=response.body,
        flags=response.flags,
        encoding=python_codec(document.charset),
    )
    typed.headers = response.headers
    return typed
