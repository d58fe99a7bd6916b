import os
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import closing
from typing import Any, ClassVar, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from crawler_project.config.arguments import RESUMED, Arguments, check_names, parse_arguments
from crawler_project.config.config import COMMON_ARGUMENTS, Config, Strategy, read_config
from crawler_project.config.identity import SAMPLE, default_folder
from crawler_project.config.memory import LOGIN_SECRETS, command_given, split_off_private
from crawler_project.config.private_record import PrivateRecord
from crawler_project.config.seeds import read_seeds
from crawler_project.config.settings import checked_settings
from crawler_project.download.addresses import AddressBook
from crawler_project.download.jars import Jars
from crawler_project.download.proxies import complete_proxy_variables
from crawler_project.download.renderer import RESOURCE_SLOT
from crawler_project.download.renderers import obstacle_to
from crawler_project.errors import UsageError
from crawler_project.items import PageItem
from crawler_project.limits import compute_on_one_thread
from crawler_project.logs import hide_secrets
from crawler_project.run.attempt import attempt_of
from crawler_project.run.outcomes import Fetched
from crawler_project.run.parts import provide
from crawler_project.run.requests import Requests
from crawler_project.run.run import Run
from crawler_project.run.session import SessionCheck
from crawler_project.run.stored_requests import StoredRequests, Trust
from crawler_project.run.supervisor import Supervisor
from crawler_project.spiders.extraction import Extraction
from crawler_project.spiders.habits import OwnStart, allowed_domains, check_habits, supply_defaults
from crawler_project.store.finding import is_a_crawl
from crawler_project.store.folder import Folder
from crawler_project.store.notes import Command, Notes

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
        declared = (*cls.strategy_arguments, *COMMON_ARGUMENTS)
        hide_secrets(crawler.settings)
        compute_on_one_thread()
        check_names(kwargs, (*declared, *cls.arguments), cls.name)
        # `name` is an argument here, and must not rename the spider.
        attributes = {key: value for key, value in kwargs.items() if key != "name"}
        spider = crawler.spider = super().from_crawler(crawler, *args, **attributes)
        given = {key: getattr(spider, key, None) for key in declared}
        given["name"] = kwargs.get("name")
        if given["seed"] is None:
            given["seed"] = spider.start_urls or None
        spider._open(parse_arguments(given), command_given(cls.name, kwargs, crawler.settings))
        return spider

    def _open(self, given: Arguments, command: Command) -> None:
        crawler, start = self.crawler, OwnStart(self)
        config = self._read_config(given, start)
        has_own_seeds = self._has_start() or bool(self.start_urls)
        _adjust_settings(crawler, config)
        addresses = AddressBook(crawler.settings["HOST_RESOLVER"])
        if not (given.out or given.store):
            config.out = default_folder(config.out.parent, config.identity)
        if not hasattr(self, RESUMED):
            _refuse_a_namesake(config, crawler.settings["SPIDER_FILE"])
        run = Run(config, checked_settings(crawler.settings))
        record = PrivateRecord(run.store.notes.uuid)
        _complete(command, config, run.store.notes, has_own_seeds=has_own_seeds)
        run.store.note(command=split_off_private(command, record))
        provide(crawler, addresses, StoredRequests(self, record, self._trust()), *run.parts)
        provide(crawler, Jars(config.logins), self._begin_extraction(run))
        requests = Requests.from_crawler(crawler)
        provide(crawler, requests, SessionCheck.from_crawler(crawler))
        provide(crawler, Supervisor.from_crawler(crawler))
        for request in start.requests:
            requests.store(request, as_seed=True)

    def _begin_extraction(self, run: Run) -> Extraction:
        has_its_own = type(self).extract is not DowserSpider.extract
        extraction = Extraction(run.store, self.extract if has_its_own else None)
        if run.config.arguments.extract_again:
            extraction.again(run.backend.body_of)
        elif has_its_own:
            extraction.note_its_code()
        return extraction

    def _has_start(self) -> bool:
        return type(self).start != DowserSpider.start

    def _read_config(self, given: Arguments, start: OwnStart) -> Config:
        """Whatever is wrong or missing is named here, before anything is written."""
        check_habits(self, self.settings, has_start=self._has_start())
        settings = checked_settings(self.settings)
        strategy = self.strategy(given, settings)
        own_seeds = start.seeds if self._has_start() else list
        seeds = read_seeds(given, settings, own_seeds, strategy.examples)
        config = read_config(self.name, strategy, given, settings, seeds, allowed_domains(self))
        config.no_browser = obstacle_to(config.render, settings)
        return config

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
        read = attempt_of(response).outcome
        outcome = read() if read else None
        if isinstance(outcome, Fetched) and outcome.page.is_listed:
            yield PageItem(outcome.page.metadata())


def _refuse_a_namesake(config: Config, file: str) -> None:
    """A copy of a spider's file has the same name in it, and must not take over the crawl."""
    if not (file and is_a_crawl(config.out)):
        return
    with closing(Folder(config.out).read()) as store:
        is_the_same_name = store.notes.identity.get("spider") == config.identity.spider
        theirs = PrivateRecord(store.notes.uuid).settings.get("SPIDER_FILE", file)
    if is_the_same_name and os.path.exists(theirs) and not os.path.samefile(theirs, file):
        raise UsageError(
            f"The crawl in {config.out} was made by {theirs}, whose spider has the same name. "
            "Give this spider another name, or its crawl another folder with -a out=FOLDER"
        )


def _complete(command: Command, config: Config, notes: Notes, *, has_own_seeds: bool) -> None:
    """This adds what `resume` needs, and what earlier runs were given."""
    if config.identity.seed != SAMPLE and not has_own_seeds:  # they may be from seeds.txt
        command["arguments"].setdefault("seed", notes.identity["seed"])
    if config.arguments.store:
        command["arguments"]["name"] = config.name
    withheld = set(notes.command["withheld"]) if notes.command else set()
    command["withheld"] = sorted(withheld.union(command["withheld"]))
    if withheld & LOGIN_SECRETS:  # without it, the run must stop at the login and lose nothing
        config.logins.hosts |= config.logins.seed_hosts


def _adjust_settings(crawler: Crawler, config: Config) -> None:
    settings = crawler.settings
    settings.set("CLOSESPIDER_PAGECOUNT", 0, "cmdline")  # it overshoots; the frontier is exact
    if not config.seeds:
        settings.set("DOWNLOAD_DELAY", SAMPLE_DELAY, "project")
        settings.set("HTTPPROXY_ENABLED", False, "project")
    if settings.getbool("HTTPPROXY_ENABLED"):
        complete_proxy_variables()
    if not config.no_browser:
        slots = {RESOURCE_SLOT: {"delay": 0, "concurrency": 6}} | settings.getdict("DOWNLOAD_SLOTS")
        settings.set("DOWNLOAD_SLOTS", slots, "cmdline")
