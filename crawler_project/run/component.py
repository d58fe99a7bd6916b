from typing import TYPE_CHECKING, Self

from scrapy.crawler import Crawler

if TYPE_CHECKING:
    from crawler_project.run.session import Session


class Component:
    """A Scrapy component that works with the running crawl."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler, self.settings = crawler, crawler.settings
        self.session: Session = vars(crawler.spider)["session"]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
