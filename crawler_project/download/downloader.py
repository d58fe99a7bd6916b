from functools import cached_property

from pydispatch.dispatcher import getAllReceivers
from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.http import Response

from crawler_project.run.attempt import attempt_of

_SLOT_SIGNALS = (
    signals.request_reached_downloader,
    signals.response_downloaded,
    signals.request_left_downloader,
)


class PacedDownloader(Downloader):
    """The frontier has paced a leased request already, so it skips Scrapy's slot queue.

    The queue is still used if an extension, such as AutoThrottle, listens to its signals.
    """

    @cached_property
    def _is_watched(self) -> bool:
        return any(list(getAllReceivers(self.crawler, signal)) for signal in _SLOT_SIGNALS)

    async def _enqueue_request(self, request: Request) -> Response:
        if lease := attempt_of(request).lease:
            lease.contacted = True  # a handler of the user's own does not say when it has sent
        if lease and not self._is_watched:
            return await self.handlers.download_request_async(request)
        return await super()._enqueue_request(request)

    def _get_slot_key(self, request: Request, spider: object) -> str:
        """Scrapy has removed this, and scrapy-splash 0.11 still calls it."""
        return self.get_slot_key(request)
