from scrapy import Request
from scrapy.settings import Settings

from crawler_project.run.attempt import attempt_of
from crawler_project.run.parts import Component


class TimeoutMiddleware(Component):
    """Sets how long a silence may last, doubled at each retry, and how long a whole download."""

    def __init__(self, settings: Settings) -> None:
        self._idle = settings.getfloat("DOWNLOAD_IDLE_TIMEOUT")
        self._total = settings.getfloat("DOWNLOAD_TIMEOUT")

    def process_request(self, request: Request) -> None:
        attempt_of(request).idle_timeout = (
            self._idle * 2 ** request.meta.get("retry_times", 0) or None
        )
        request.meta.setdefault("download_timeout", self._total)
