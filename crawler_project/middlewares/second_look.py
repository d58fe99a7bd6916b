from scrapy import Request
from scrapy.http import Response

from crawler_project.frontier.leases import Lease
from crawler_project.page.document import Document
from crawler_project.page.noise import suspects
from crawler_project.run.attempt import attempt_of, header_list
from crawler_project.run.parts import Component
from crawler_project.run.reading import Reader, current_page, document_before


class SecondLookMiddleware(Component):
    """Fetches a page once more if only something like a token or a clock has changed.

    If all of that has changed again within moments, it is noise.
    """

    def __init__(self, reader: Reader) -> None:
        self._selectors = reader.selectors

    def process_response(self, request: Request, response: Response) -> Request | Response:
        attempt = attempt_of(request)
        lease = attempt.lease
        if lease is None or response.status != 200 or not _may_differ_by_noise(lease):
            return response
        before = document_before(lease)
        now = Document(request.url, header_list(response), response.body)
        if before is None or before.body == now.body:
            return response
        from crawler_project.page.comparing import steady_text

        old, new = (steady_text(each, self._selectors) or "" for each in (before, now))
        places = suspects(old, new)
        if attempt.first_text is not None:
            has_its_fields = self._selectors.values_in(before) == self._selectors.values_in(now)
            again = suspects(attempt.first_text, new)
            lease.is_noise = bool(places) and set(places) <= set(again) and has_its_fields
        elif places:
            attempt.first_text, attempt.is_rendered = new, False
            return request
        return response


def _may_differ_by_noise(lease: Lease) -> bool:
    """It is a plain revisit, and nothing has settled yet whether the page has changed."""
    is_settled = lease.is_skimmed or lease.is_noise
    return bool(current_page(lease)) and not (lease.node.request or is_settled)
