import os
from collections.abc import AsyncIterator, Iterator, Mapping
from typing import Any, ClassVar, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from crawler_project.config.arguments import Arguments
from crawler_project.config.config import COMMON_ARGUMENTS, Config, Strategy, read_config
from crawler_project.config.memory import LOGIN_SECRETS, command_given, split_off_private
from crawler_project.config.parameters import RESUMED
from crawler_project.config.private_record import PrivateRecord
from crawler_project.config.seeds import read_seeds
from crawler_project.config.settings import checked_settings
from crawler_project.download.addresses import AddressBook
from crawler_project.download.proxies import complete_proxy_variables
from crawler_project.download.renderer import RESOURCE_SLOT
from crawler_project.download.renderers import load_renderer
from crawler_project.errors import UsageError
from crawler_project.items import PageItem
from crawler_project.logs import hide_secrets
from crawler_project.model import State
from crawler_project.run.attempt import attempt_of
from crawler_project.run.outcomes import Fetched
from crawler_project.run.parts import provide
from crawler_project.run.requests import Requests
from crawler_project.run.run import Run
from crawler_project.run.session import SessionCheck
from crawler_project.run.stored_requests import StoredRequests, Trust
from crawler_project.run.supervisor import Supervisor
from crawler_project.spiders.habits import OwnStart, check_habits, supply_defaults
from crawler_project.store.notes import Command

SAMPLE_DELAY = 0.02  # the sample site is our own
STOCK_MODULES = [f"{__package__}.{name}" for name in ("bfs", "dfs", "ranked", "focused")]


class DowserSpider(Spider):
    """Opens the crawl, and turns each response into an item. The frontier follows the links."""

    arguments: ClassVar[tuple[str, ...]] = ()  # a subclass's own, which become attributes
    strategy_arguments: ClassVar[tuple[str, ...]] = ()

    def strategy(self, given: Arguments, settings: Mapping[str, Any]) -> Strategy:
        raise NotImplementedError

    def extract(self, response: Response) -> Mapping[str, Any]:
        """Override this to add fields of your own to a page's item and line."""
        return {}

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        known = (*cls.strategy_arguments, *COMMON_ARGUMENTS, *cls.arguments)
        hide_secrets(crawler.settings)
        # An order's matrices are small, and idle threads would spin between two pages.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        Arguments(kwargs, known, cls.name)
        # `name` is an argument here, and must not rename the spider.
        own = {key: value for key, value in kwargs.items() if key != "name"}
        spider = super().from_crawler(crawler, *args, **own)
        presets = {key: getattr(spider, key, None) for key in known if key != "name"}
        presets["seed"] = presets["seed"] or spider.start_urls or None
        given = Arguments(presets | kwargs, known, cls.name)
        crawler.spider = spider
        spider._open(crawler, given, command_given(cls.name, kwargs, crawler.settings))
        return spider

    def _open(self, crawler: Crawler, given: Arguments, command: Command) -> None:
        has_start = type(self).start != DowserSpider.start
        check_habits(self, crawler.settings, has_start=has_start)
        settings, start = checked_settings(crawler.settings), OwnStart(self)
        strategy = self.strategy(given, settings)
        seeds = read_seeds(given, settings, start.seeds if has_start else list, strategy.examples)
        domains = [name for name in getattr(self, "allowed_domains", None) or () if name]
        if any("/" in name for name in domains):
            raise UsageError("allowed_domains takes domains, such as example.org, and not URLs.")
        config = read_config(self.name, strategy, given, settings, seeds, domains)
        if config.render:
            load_renderer(config.render)  # a missing extra is named before anything is written
        _adjust_settings(crawler, config)
        if crawler.settings.getbool("HTTPPROXY_ENABLED"):
            complete_proxy_variables()
        addresses = AddressBook(settings["HOST_RESOLVER"])
        run = Run(config, checked_settings(crawler.settings))
        if seeds and not (has_start or self.start_urls):  # they may have come from seeds.txt
            command["arguments"].setdefault("seed", run.store.notes.identity["seed"])
        if config.store:
            command["arguments"]["name"] = config.name
        withheld = set(before["withheld"] if (before := run.store.notes.command) else ())
        command["withheld"] = sorted(withheld.union(command["withheld"]))
        if withheld & LOGIN_SECRETS:  # without it, the run must stop at the login and lose nothing
            config.logins.hosts |= config.logins.seed_hosts
        record = PrivateRecord(run.store.notes.uuid)
        run.store.note(command=split_off_private(command, record))
        provide(crawler, addresses, StoredRequests(self, record, self._trust()), *run.parts)
        requests = Requests.from_crawler(crawler)
        provide(crawler, requests, SessionCheck.from_crawler(crawler))
        provide(crawler, Supervisor.from_crawler(crawler))
        requests.erase_sent_forms(run.store)
        for request in start.requests:
            requests.store(request, as_seed=True)

    def _trust(self) -> Trust:
        if type(self).__module__ in STOCK_MODULES:
            return Trust.NOTHING
        return Trust.DATA if hasattr(self, RESUMED) else Trust.CODE

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        supply_defaults(settings)
        super().update_settings(settings)

    async def start(self) -> AsyncIterator[Any]:
        """The seeds are in the frontier already, so that a restart does not repeat them."""
        return
        yield

    def parse(self, response: Response, **kwargs: Any) -> Iterator[Any]:
        outcome = (read := attempt_of(response).outcome) and read()
        if isinstance(outcome, Fetched) and outcome.state == State.SAVED:
            yield PageItem(outcome.page.metadata())


def _adjust_settings(crawler: Crawler, config: Config) -> None:
    settings = crawler.settings
    settings.set("CLOSESPIDER_PAGECOUNT", 0, "cmdline")  # it overshoots; the frontier is exact
    if not config.seeds:
        settings.set("DOWNLOAD_DELAY", SAMPLE_DELAY, "project")
        settings.set("HTTPPROXY_ENABLED", False, "project")
    if config.render:
        slots = {RESOURCE_SLOT: {"delay": 0, "concurrency": 6}} | settings.getdict("DOWNLOAD_SLOTS")
        settings.set("DOWNLOAD_SLOTS", slots, "cmdline")
