from collections.abc import Mapping
from typing import Any, cast

from scrapy import Request
from scrapy.http import HtmlResponse, Response, TextResponse, XmlResponse
from scrapy.settings import Settings

from crawler_project.model import Fetch
from crawler_project.page import media
from crawler_project.page.charsets import python_codec
from crawler_project.page.compression import decompress
from crawler_project.page.document import Document
from crawler_project.page.markup_limits import PageLimits
from crawler_project.run.attempt import attempt_of, header_list
from crawler_project.run.parts import Component
from crawler_project.run.requests import VALIDATORS


class AnswerMiddleware(Component):
    """Passes on a response, typed and decoded as a browser would."""

    def __init__(self, settings: Settings) -> None:
        self._max_size = settings.getint("DOWNLOAD_MAXSIZE") or 1 << 40
        self._limits = PageLimits.of(cast("Mapping[str, Any]", settings))

    def process_response(self, request: Request, response: Response) -> Request | Response:
        attempt = attempt_of(request)
        if attempt.lease is None:
            return response
        if response.status == 304 and response.headers.get(b"X-Robots-Tag"):
            # The saved page has no such header, or it would have been asked for whole.
            conditions = [request.headers.pop(name, None) for name in VALIDATORS.values()]
            if any(conditions):
                return request
        if packing := response.headers.pop(b"Content-Encoding", None):  # by another's handler
            body = decompress(response.body, b",".join(packing).decode("latin-1"), self._max_size)
            response = response.replace(body=body)
        headers = header_list(response)
        attempt.lease.answer = Fetch(status=response.status, rendered=attempt.is_rendered)
        attempt.lease.answer.is_private = attempt.lease.private
        attempt.document = Document(
            attempt.lease.node.url, headers, response.body, self._limits, response.status
        )
        return _typed(response, attempt.document)


def _typed(response: Response, document: Document) -> Response:
    """With its encoding given, Scrapy's own sniffing never runs for `response.css` and the like."""
    if document.charset is None or not type(response).__module__.startswith("scrapy."):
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
