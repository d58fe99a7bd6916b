"""How a download can end without a page. Middlewares raise these, and `Outcomes` records them."""

from scrapy.exceptions import IgnoreRequest


class Ending(IgnoreRequest):
    def __init__(self, reason: str, detail: str | None = None) -> None:
        super().__init__(f"{reason}: {detail}" if detail else reason)
        self.reason, self.detail = reason, detail


class Failed(Ending):
    """It was asked for, and no good answer came."""


class Refused(Ending):
    """It was never asked for."""


class OverLimit(Ending):
    """It was asked for, and the answer was past a limit."""


class HostDown(Ending):
    """Its host cannot be crawled for now, so it stays queued."""


class Postponed(IgnoreRequest):
    """It stays queued."""


class NotModified(IgnoreRequest):
    pass


class Redirected(IgnoreRequest):
    def __init__(self, url: str, status: int, *, set_cookie: bool = False) -> None:
        super().__init__(url)
        self.url, self.status, self.set_cookie = url, status, set_cookie
