"""An extension that shows a crawl's progress, and its summary at the end."""

import asyncio
import logging
import sys
import time
from contextlib import ExitStack
from typing import Any, TextIO

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES
from scrapy.utils.log import get_scrapy_root_handler

from crawler_project.config.config import Config
from crawler_project.config.identity import SAMPLE
from crawler_project.config.memory import without_secrets
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.leases import Host
from crawler_project.reports.status import Status
from crawler_project.run.conclusion import Conclusion
from crawler_project.run.outbox import Outbox
from crawler_project.run.parts import Component, part
from crawler_project.run.supervisor import Supervisor
from crawler_project.store.store import Store
from crawler_project.terminal.hints import USES_FLAGS, as_flags
from crawler_project.terminal.printing import command, duration, plural, say, size
from crawler_project.terminal.summary import summary, title, what_a_run_did

logger = logging.getLogger(__name__)

COMMAND_REPORTS = "DOWSER_COMMAND_REPORTS"  # a setting: whoever started the run tells of its error
COMMAND_SUMS_UP = "DOWSER_COMMAND_SUMS_UP"  # a setting: and of its result
BAR_INTERVAL, LONG_WAIT = 0.2, 10  # seconds
LONG_CRAWL, LONG_QUEUE = 60, 10  # pages
QUICK = 0.15  # seconds for an answer
_BAR = "{percentage:3.0f}%|{bar}| {desc}"


class Reporter(Component):
    """A bar on a terminal, and a plain line now and then anywhere else."""

    def __init__(
        self, crawler: Crawler, config: Config, store: Store, frontier: Frontier, outbox: Outbox
    ) -> None:
        self._crawler, self.settings, self._config, self._store = (
            crawler,
            crawler.settings,
            config,
            store,
        )
        self._frontier, self._outbox = frontier, outbox
        self._bytes_before = store.pages.size()
        self._bar: Any = None
        self._cleanup = ExitStack()
        crawler.signals.connect(self._opened, signals.spider_opened)
        crawler.signals.connect(self._closed, signals.spider_closed)

    def _tell(self, text: str, file: TextIO) -> None:
        text = as_flags(text) if self.settings.getbool(USES_FLAGS) else text
        if not self.settings.getbool("LOG_QUIET"):
            say(text, file)
        if self.settings["LOG_FILE"]:
            logger.info("%s", text)

    def _opened(self) -> None:
        config = self._config
        self._began, self._fetched_before = time.monotonic(), self._store.notes.budget_used
        if config.identity.seed == SAMPLE:
            self._tell(
                "No seed was given, so this crawls the bundled sample site at "
                f"{config.seeds[0].url}\nTo crawl a site of your own, add -a seed=URL.",
                sys.stderr,
            )
        crawl = {key: value for key, value in vars(config.identity).items() if value}
        verb = "Resuming" if self._fetched_before else "Starting"
        verb = "Refreshing" if self._store.notes.round else verb
        where = (
            f"as {config.name!r} in the database" if config.arguments.store else f"in {config.out}"
        )
        self._tell(f"{verb} the {title(crawl)}, {where}", sys.stderr)
        logs_are_quiet = self.settings["LOG_FILE"] or self.settings["LOG_LEVEL"] not in _CHATTY
        if sys.stderr.isatty() and logs_are_quiet and not self.settings.getbool("LOG_QUIET"):
            self._open_bar()
        for work in self._keep_showing(), self._tell_of_the_delay():
            self._cleanup.callback(asyncio.ensure_future(work).cancel)

    async def _tell_of_the_delay(self) -> None:
        """Someone who has not chosen a delay may not expect a quick server to take so long."""
        is_default = self.settings.getpriority("DOWNLOAD_DELAY") == SETTINGS_PRIORITIES["project"]
        if not is_default or self.settings.getfloat("DOWNLOAD_DELAY") != 1:
            return
        while not any(map(_is_held_back, self._frontier.hosts.values())):
            await asyncio.sleep(BAR_INTERVAL)
        queued = max(host.queued for host in self._frontier.hosts.values())
        left = (self._config.max_pages or 0) - self._store.notes.budget_used
        pages = left if left > 0 and not self._config.arguments.check else queued
        if left >= LONG_CRAWL or not self._config.max_pages:
            has_flags = self.settings.getbool(COMMAND_REPORTS)
            faster = "--delay auto" if has_flags else "-s DOWNLOAD_DELAY=0.1 -s ADAPTIVE_DELAY=True"
            self._tell(
                f"It asks a host once a second, so {plural(pages, 'page')} take about "
                f"{duration(pages)}. This server is quick. To follow its pace, add {faster}",
                sys.stderr,
            )

    def _open_bar(self) -> None:
        from tqdm import tqdm
        from tqdm.contrib import DummyTqdmFile

        bar = tqdm(total=1, bar_format=_BAR, leave=False, dynamic_ncols=True, desc="starting")
        self._bar = self._cleanup.enter_context(bar)
        handler = get_scrapy_root_handler()
        if isinstance(handler, logging.StreamHandler) and handler.stream is sys.stderr:
            # A warning is written above the bar, not through it.
            self._cleanup.callback(handler.setStream, handler.setStream(DummyTqdmFile(sys.stderr)))

    async def _keep_showing(self) -> None:
        interval = self.settings.getfloat("PROGRESS_INTERVAL")
        while True:
            await asyncio.sleep(BAR_INTERVAL if self._bar is not None else interval)
            self._show()

    def _show(self) -> None:
        budget, fetched = self._config.max_pages, self._store.notes.budget_used
        hosts = self._frontier.hosts.values()
        queued = sum(host.queued for host in hosts)
        rate = (fetched - self._fetched_before) / (time.monotonic() - self._began)
        line = (
            f"{fetched:,}{f'/{budget:,}' if budget else ''} pages, {queued:,} queued, "
            f"{size(self._bytes_before + self._outbox.bytes)}, {rate:.1f} pages/s"
        )
        waits = (host.pace.ready_at for host in hosts if host.queued or host.leases)
        wait = min(waits, default=0) - self._frontier.clock()
        if wait > LONG_WAIT:
            line += f"; the next request must wait {duration(wait)}"
        if self._bar is None:
            self._tell(line, sys.stderr)
        else:
            known = fetched + queued + len(self._frontier.leases)
            self._bar.total, self._bar.n = max(1, fetched, min(known, budget or known)), fetched
            self._bar.set_description_str(line)

    def _closed(self) -> None:
        self._cleanup.close()
        conclusion = part(self._crawler, Supervisor).conclusion
        if conclusion and conclusion.status and not self.settings.getbool(COMMAND_SUMS_UP):
            self._summarise(conclusion, conclusion.status)
        if conclusion and conclusion.error and not self.settings.getbool(COMMAND_REPORTS):
            logger.error("%s", conclusion.error)

    def _summarise(self, conclusion: Conclusion, status: Status) -> None:
        config = self._config
        text = summary(
            status,
            config.out if conclusion.in_folder else None,
            resumable=self.settings.getbool(COMMAND_REPORTS) and not config.arguments.store,
        )
        if config.arguments.extract_again:
            text = f"This run renewed the fields of the saved pages, and fetched nothing.\n{text}"
        elif self._fetched_before and not (config.arguments.refresh or config.arguments.store):
            text = f"{what_a_run_did(status, status['fetched'] - self._fetched_before)}\n{text}"
        if config.arguments.store and not conclusion.in_folder:
            store = without_secrets("store", config.arguments.store)
            pull = command("pull", store, config.out, "--name", config.name)
            text += f"\nThe crawl is in the database. To copy it to a folder: {pull}"
        feeds_use_stdout = any(str(uri).startswith("stdout") for uri in self.settings["FEEDS"])
        self._tell(text, sys.stderr if feeds_use_stdout else sys.stdout)


_CHATTY = ("DEBUG", "INFO")


def _is_held_back(host: Host) -> bool:
    """It answers quickly, has much to give, and has asked for no longer delay."""
    return 0 < host.pace.answer_time < QUICK and host.queued >= LONG_QUEUE and host.pace.gap == 1
