from scrapy import Request
from scrapy.http import HtmlResponse, Response, TextResponse, XmlResponse
from scrapy.settings import Settings

from crawler_project.content import media
from crawler_project.content.charsets import python_codec
from crawler_project.content.document import Document
from crawler_project.content.markup_limits import PageLimits
from crawler_project.run.fetch import fetch_of, header_list
from crawler_project.run.parts import Component


class AnswerMiddleware(Component):
    """Passes on a response, typed and decoded as a browser would."""

    def __init__(self, settings: Settings) -> None:
        names = ("PAGE_MAX_LINKS", "PAGE_MAX_NESTING", "PAGE_MAX_TAGS")
        self._limits = PageLimits(*map(settings.getint, names))

    def process_response(self, request: Request, response: Response) -> Response:
        if (fetch := fetch_of(request)).lease is None:
            return response
        headers = header_list(response)
        fetch.document = Document(
            request.url, headers, response.body, self._limits, response.status
        )
        return _typed(response, fetch.document)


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
