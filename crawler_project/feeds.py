"""Scrapy's feeds, made safe for a crawl that takes several runs."""

import logging
from itertools import count
from pathlib import Path
from typing import IO, Any

from itemadapter import ItemAdapter
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import (
    BlockingFeedStorage,
    FeedExporter,
    FeedSlot,
    FileFeedStorage,
)

from crawler_project.items import PageItem
from crawler_project.run.parts import part
from crawler_project.run.supervisor import store_closing
from crawler_project.spiders.base import DowserSpider
from crawler_project.store.store import Store
from crawler_project.terminal.pipes import forgiving_file

logger = logging.getLogger(__name__)


class FileStorage(FileFeedStorage):
    def open(self, spider: Spider) -> IO[bytes]:
        return forgiving_file(super().open(spider))


class Feeds(FeedExporter):
    """A feed that overwrites also gets the pages that other runs have saved."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._store = part(crawler, Store)
        self._has_other_runs = self._store.shared or self._store.notes.fetched > 0
        self._files_sent: set[str] = set()
        if self._has_other_runs:
            crawler.signals.connect(self._add_other_pages, store_closing)

    def open_spider(self, spider: Spider) -> None:
        super().open_spider(spider)
        if self._store.notes.fetched and _may_have_own_items(type(spider)):
            for slot in filter(_overwrites, self.slots):
                _set_aside(Path(getattr(slot.storage, "path", "")))

    def item_scraped(self, item: Any, spider: Spider) -> None:
        if self._has_other_runs:
            self._files_sent.add(str(ItemAdapter(item).get("file")))
        super().item_scraped(item, spider)

    def _add_other_pages(self) -> None:
        appending = [slot for slot in self.slots if not _overwrites(slot)]
        self.slots = [slot for slot in self.slots if _overwrites(slot)]
        try:
            for page in self._store.pages.saved() if self.slots else ():
                if page.file not in self._files_sent:
                    super().item_scraped(PageItem(page.metadata()), part(self.crawler, Spider))
        finally:
            self.slots += appending


def _overwrites(slot: FeedSlot) -> bool:
    is_remote = isinstance(slot.storage, BlockingFeedStorage)  # for which it is Scrapy's default
    return bool(slot.feed_options.get("overwrite", is_remote))


def _may_have_own_items(spider: type) -> bool:
    methods = "parse", "start"
    return any(getattr(spider, name) is not getattr(DowserSpider, name) for name in methods)


def _set_aside(feed: Path) -> None:
    """The crawl stores pages alone, so a spider's other items are nowhere but in this file."""
    if feed.is_symlink() or not feed.is_file() or not feed.stat().st_size:
        return
    names = (feed.with_name(f"{feed.stem}.{number}{feed.suffix}") for number in count(1))
    earlier = feed.rename(next(name for name in names if not name.exists()))
    logger.warning("%s may hold items of an earlier run, so it is kept as %s.", feed, earlier)
