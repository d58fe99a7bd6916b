"""Keeps Scrapy's log cheap when it is not wanted, and free of secrets when it is."""

import logging
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.logformatter import LogFormatter
from scrapy.settings import BaseSettings

from crawler_project.config.memory import SECRET_SETTINGS
from crawler_project.urls.passwords import hide_passwords


class QuietLogFormatter(LogFormatter):
    """Scrapy builds two log records a page, even when no handler will take them."""

    _verbose = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        formatter = cls()
        formatter._verbose = crawler.settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG)
        return formatter

    def crawled(self, *args: Any, **kwargs: Any) -> Any:
        return super().crawled(*args, **kwargs) if self._verbose else None

    def scraped(self, *args: Any, **kwargs: Any) -> Any:
        return super().scraped(*args, **kwargs) if self._verbose else None


def hide_secrets(settings: BaseSettings) -> None:
    """Scrapy logs the settings that differ from its defaults."""
    secrets = [repr(settings[name]) for name in SECRET_SETTINGS if settings[name]]

    def redact(record: logging.LogRecord) -> bool:
        message = hide_passwords(record.getMessage())
        for secret in secrets:
            message = message.replace(secret, "'***'")
        record.msg, record.args = message, None
        return True

    logging.getLogger("scrapy.crawler").addFilter(redact)
