import logging
from collections.abc import AsyncIterator
from typing import Any

from itemadapter import ItemAdapter
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider
from scrapy.http import Response

from crawler_project.items import PageItem
from crawler_project.model import State
from crawler_project.run import meta
from crawler_project.run.component import Component
from crawler_project.spiders.base import DowserSpider

logger = logging.getLogger(__name__)


class PageMiddleware(Component):
    """A spider middleware: whatever a callback yields or raises, its page is stored, and last.

    So a page is never marked as done before the requests that came from it are in the queue.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        assert isinstance(crawler.spider, DowserSpider)
        self._spider = crawler.spider
        for signal in signals.item_dropped, signals.item_error:
            crawler.signals.connect(self._item_lost, signal)

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        lease, item = response.meta.get(meta.LEASE), None
        async for output in result:
            if isinstance(output, PageItem):
                item = output
                continue
            if isinstance(output, Request) and lease:
                # A callback often passes `response.meta` on, with this fetch's own keys in it.
                for key in [k for k in output.meta if k.startswith(("dowser_", "retry_times"))]:
                    del output.meta[key]
                output.meta[meta.PARENT] = lease.node
            yield output
        for last in self._conclude(response, item):
            yield last

    def process_spider_exception(self, response: Response, exception: Exception) -> Any:
        if isinstance(exception, CloseSpider):
            return None
        logger.error("The spider's callback failed on %s", response.url, exc_info=exception)
        return self._conclude(response, None)

    def _conclude(self, response: Response, item: PageItem | None) -> list[PageItem]:
        if meta.LEASE not in response.meta:
            return []
        reading, reader = self._spider.reading_of(response), self.session.reader
        # Responses are part of reference cycles, so what is large is let go of now.
        response.meta.update({meta.READING: None, meta.DOCUMENT: None})
        if reading is None:
            return []
        if reading.visit.state != State.SAVED:
            reader.commit(reading)
            return []
        reader.offer(reading)
        return [item or reading.item()]

    def _item_lost(self, item: Any) -> None:
        if reading := self.session.reader.pending_for(ItemAdapter(item)):
            self.session.reader.discard(reading)
