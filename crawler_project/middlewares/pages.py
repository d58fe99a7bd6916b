import logging
from collections.abc import AsyncIterator
from functools import cache, partial
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response

from crawler_project.frontier.leases import Lease
from crawler_project.items import PageItem
from crawler_project.model import StoredPage
from crawler_project.page.document import Document
from crawler_project.reasons import http_reason
from crawler_project.run.attempt import KEY, Attempt, Ended, attempt_of
from crawler_project.run.health import Health
from crawler_project.run.outbox import Outbox
from crawler_project.run.outcomes import Failed, Fetched, Outcome, PutBack, Redirected, Unchanged
from crawler_project.run.parts import Component, part
from crawler_project.run.reading import REDIRECTS, Reader, read_page
from crawler_project.run.recorder import Recorder
from crawler_project.spiders.base import DowserSpider
from crawler_project.spiders.extraction import Extraction

logger = logging.getLogger(__name__)


class PageMiddleware(Component):
    """A spider middleware. It has each answer read, and records it after its callback.

    So a page is never marked as done before the requests that came from it are in the queue,
    whatever the callback yields or raises.
    """

    def __init__(
        self, crawler: Crawler, reader: Reader, recorder: Recorder, outbox: Outbox, health: Health
    ) -> None:
        self._spider, self._reader = part(crawler, DowserSpider), reader
        self._extraction = part(crawler, Extraction)
        self._recorder, self._outbox, self._health = recorder, outbox, health
        for signal in signals.item_dropped, signals.item_error:
            crawler.signals.connect(self._item_lost, signal)

    def process_spider_input(self, response: Response) -> None:
        attempt = attempt_of(response)
        lease, document, attempt.document = attempt.lease, attempt.document, None
        if lease and document:
            attempt.outcome = cache(partial(self._read, lease, document, response))
            if lease.node.is_resource or lease.is_skimmed:  # a spider's callback is for pages
                raise Ended(attempt.outcome())
            outcome = attempt.outcome() if 300 <= response.status < 400 else None
            if isinstance(outcome, Redirected | Unchanged):
                raise Ended(outcome)

    def _read(self, lease: Lease, document: Document, response: Response) -> Outcome:
        if lease.is_open and self._health.is_usable:
            with self._health:
                outcome = read_page(lease, document, self._reader)
                if response.status in REDIRECTS and not self._follows(response):
                    return Failed(http_reason(response.status))
                if isinstance(outcome, Fetched) and document.is_html:
                    self._extract(outcome.page, response)
                return outcome
        return PutBack()

    def _extract(self, page: StoredPage, response: Response) -> None:
        may_be_saved_later = self._reader.judge.min_relevance is not None
        if page.is_listed or may_be_saved_later:
            self._extraction.add_fields(page, response)

    def _follows(self, redirect: Response) -> bool:
        """By the rules of Scrapy's RedirectMiddleware."""
        meta = redirect.meta
        handled = [
            *getattr(self._spider, "handle_httpstatus_list", ()),
            *meta.get("handle_httpstatus_list", ()),
        ]
        kept = (
            meta.get("dont_redirect")
            or meta.get("handle_httpstatus_all")
            or redirect.status in handled
        )
        return self._spider.settings.getbool("REDIRECT_ENABLED") and not kept

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        attempt, item = attempt_of(response), None
        async for output in result:
            if isinstance(output, PageItem):
                item = output
                continue
            if isinstance(output, Request) and attempt.lease:
                # A callback often passes `response.meta` on, with this fetch's own state in it.
                output.meta.pop("retry_times", None)
                output.meta[KEY] = Attempt(parent=attempt.lease.node)
            yield output
        for last in self._conclude(attempt, item):
            yield last

    def process_spider_exception(self, response: Response, exception: Exception) -> Any:
        if isinstance(exception, CloseSpider):
            return None
        logger.error("The spider's callback failed on %s", response.url, exc_info=exception)
        return self._conclude(attempt_of(response), None)

    def _conclude(self, attempt: Attempt, item: PageItem | None) -> list[PageItem]:
        # Responses are part of reference cycles, so what is large is let go of now.
        outcome, attempt.outcome = attempt.outcome and attempt.outcome(), None
        if isinstance(outcome, Fetched) and outcome.page.is_listed:
            self._outbox.offer(attempt.lease, outcome)
            return [item or PageItem(outcome.page.metadata())]
        if attempt.lease and outcome:
            self._recorder.record(attempt.lease, outcome)
        return []

    def _item_lost(self, item: Any) -> None:
        if outcome := self._outbox.find(ItemAdapter(item)):
            self._outbox.discard(outcome)
