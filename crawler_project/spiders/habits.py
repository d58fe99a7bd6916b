"""What a Scrapy user may do from habit: it works, or it is named at the start."""

import asyncio
import logging
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from scrapy import Request, Spider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings

from crawler_project import settings as defaults
from crawler_project.errors import UsageError, UserCode
from crawler_project.run.stored_requests import tag_of
from crawler_project.urls.seeds import Seed, parse_seed

logger = logging.getLogger(__name__)

MAX_START = 200_000
WITHOUT_EFFECT = """
    JOBDIR DUPEFILTER_CLASS SCHEDULER_PRIORITY_QUEUE REFERRER_POLICY METAREFRESH_ENABLED
    METAREFRESH_MAXDELAY ROBOTSTXT_PARSER RETRY_EXCEPTIONS RETRY_PRIORITY_ADJUST
    REDIRECT_PRIORITY_ADJUST DOWNLOAD_FAIL_ON_DATALOSS DOWNLOAD_WARNSIZE DNS_RESOLVER
    TWISTED_DNS_RESOLVER DNS_TIMEOUT DOWNLOADER_CLIENTCONTEXTFACTORY COOKIES_DEBUG
""".split()
_AS_ATTRIBUTES = {
    "download_delay": "DOWNLOAD_DELAY",
    "max_concurrent_requests": "CONCURRENT_REQUESTS_PER_DOMAIN",
}
_OF_THE_PROCESS = ("ASYNCIO_EVENT_LOOP", "LOG_LEVEL", "SPIDER_MODULES")


def supply_defaults(settings: BaseSettings) -> None:
    """A script may start a crawl with none of the project's settings."""
    for name, value in vars(defaults).items():
        if name.isupper() and name not in _OF_THE_PROCESS and not settings.getpriority(name):
            settings.set(name, value, "project")
    priority = settings.getpriority("ADDONS") or SETTINGS_PRIORITIES["project"]
    settings.set("ADDONS", defaults.ADDONS | settings.getdict("ADDONS"), priority)


def check_habits(spider: Spider, settings: BaseSettings, *, has_start: bool) -> None:
    _check_spider(spider, has_start=has_start)
    _check_settings(settings)
    codes = settings.getlist("HTTPERROR_ALLOWED_CODES")  # from -s they come as text
    numbers = [int(code) for code in codes if str(code).isdigit()]
    settings.set("HTTPERROR_ALLOWED_CODES", numbers, "cmdline")
    for attribute, name in _AS_ATTRIBUTES.items():
        if hasattr(spider, attribute):  # Scrapy reads these only after the run has been built
            settings.set(name, getattr(spider, attribute), "spider")


def _check_spider(spider: Spider, *, has_start: bool) -> None:
    if hasattr(spider, "start_requests") and not has_start:
        raise UsageError("Scrapy no longer calls start_requests(). Rename it: async def start().")
    if any(hasattr(rule, "link_extractor") for rule in getattr(spider, "rules", None) or ()):
        raise UsageError("Dowser follows links itself, so rules has no effect. Use allow and deny.")


def _check_settings(settings: BaseSettings) -> None:
    for name in "SCHEDULER", "DOWNLOADER":
        if settings[name] != getattr(defaults, name):
            raise UsageError(f"{name} cannot be replaced: Dowser's spiders need Dowser's.")
    if settings["TWISTED_REACTOR"] != default_settings.TWISTED_REACTOR:
        raise UsageError("TWISTED_REACTOR cannot be changed: Dowser needs the asyncio reactor.")
    for name in WITHOUT_EFFECT:
        if settings[name] != getattr(default_settings, name, None):
            logger.warning("%s has no effect on Dowser's spiders.", name)


def allowed_domains(spider: Spider) -> list[str]:
    domains = [name for name in getattr(spider, "allowed_domains", None) or () if name]
    if any("/" in name for name in domains):
        raise UsageError("allowed_domains takes domains, such as example.org, and not URLs.")
    return domains


class OwnStart:
    """Runs a spider's start() ahead of the engine, when nothing else gives the seeds."""

    def __init__(self, spider: Spider) -> None:
        self._spider = spider
        self.requests: list[Request] = []
        self._items: list[Any] = []

    def seeds(self) -> list[Seed]:
        with ThreadPoolExecutor(1) as thread:  # this one's event loop may be running
            thread.submit(asyncio.run, self._drain()).result()
        self._spider.start = self._replay  # type: ignore[method-assign]
        if not self.requests:
            raise UsageError(f"{self._spider.name}'s start() yielded no Request. Give a seed.")
        seeds = [(parse_seed(request.url), request) for request in self.requests]
        wrong = [request.url for seed, request in seeds if seed is None]
        if wrong:
            raise UsageError(f"start() yielded {wrong[0][:100]}, which is not http or https.")
        return [seed._replace(tag=tag_of(request)) for seed, request in seeds if seed]

    async def _drain(self) -> None:
        with UserCode(f"{type(self._spider).__name__}.start"):
            async for output in self._spider.start():
                (self.requests if isinstance(output, Request) else self._items).append(output)
                if len(self.requests) + len(self._items) > MAX_START:
                    raise UsageError(f"start() yields over {MAX_START:,} seeds. Use seeds_file.")

    async def _replay(self) -> AsyncIterator[Any]:
        for item in self._items:
            yield item
