"""Keeps Dowser's parts in place for its spiders, and out of the way of any other spider."""

from typing import Any

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings, default_settings

from crawler_project import settings as defaults
from crawler_project.spiders.base import DowserSpider

_PARTS = (
    "DOWNLOADER_MIDDLEWARES",
    "SPIDER_MIDDLEWARES",
    "ITEM_PIPELINES",
    "DOWNLOAD_HANDLERS",
    "EXTENSIONS",
)


class Dowser:
    def __init__(self, crawler: Crawler) -> None:
        self._is_ours = issubclass(crawler.spidercls, DowserSpider)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> "Dowser":
        return cls(crawler)

    def update_settings(self, settings: Settings) -> None:
        for name in _PARTS:
            # Scrapy lets a user's dict replace the project's, which would switch off saving.
            theirs, ours = settings.getdict(name), getattr(defaults, name)
            if self._is_ours:
                merged = _without_disabled(ours | theirs, settings[f"{name}_BASE"])
            else:  # scrapy fetch, scrapy shell, or a plain Spider
                merged = {k: v for k, v in theirs.items() if k not in ours or v != ours[k]}
            settings.set(name, merged, settings.getpriority(name) or 0)
        if not self._is_ours and settings["SCHEDULER"] == defaults.SCHEDULER:
            settings.set("SCHEDULER", default_settings.SCHEDULER, "project")
        is_default = (settings.getpriority("LOG_LEVEL") or 0) <= SETTINGS_PRIORITIES["project"]
        if settings["LOG_FILE"] and is_default:
            settings.set("LOG_LEVEL", "INFO", "project")  # a log file is in nobody's way


def _without_disabled(parts: dict[Any, Any], base: BaseSettings) -> dict[Any, Any]:
    """Scrapy imports even a part that is set to None, which costs a tenth of a second."""
    disabled = [path for path, order in parts.items() if order is None and path in base]
    for path in disabled:
        del base[path]
    return {path: order for path, order in parts.items() if path not in disabled}
