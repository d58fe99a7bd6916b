"""One run of one crawl: builds its parts, keeps time for them, and ends it."""

import asyncio
import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from crawler_project.download.addresses import AddressBook
from crawler_project.errors import DowserError
from crawler_project.frontier.frontier import Frontier, Limits
from crawler_project.frontier.intake import Intake
from crawler_project.frontier.linker import Linker
from crawler_project.frontier.pace import Pace
from crawler_project.frontier.scoring import Scorer
from crawler_project.frontier.traps import TrapGuard
from crawler_project.model import Node, Record
from crawler_project.orders import order_settings
from crawler_project.reports.status import read_status
from crawler_project.run.backends import Backend, LocalBackend, SharedBackend
from crawler_project.run.conclusion import Conclusion, conclude
from crawler_project.run.job import Job
from crawler_project.run.ledger import Ledger
from crawler_project.run.outcomes import Outcomes
from crawler_project.run.reader import Reader
from crawler_project.store import refresh
from crawler_project.store.database import StoreLostError
from crawler_project.urls.address import TrackingFilter, host_of, hostname_of, origin_of
from crawler_project.urls.seeds import Seed

TICK = 1.0
# A change to one of these gives the URLs that it turned away another chance.
_GUARD_SETTINGS = (
    *("ROBOTSTXT_OBEY", "CRAWL_DELAY_MAX", "ALLOW_PRIVATE_ADDRESSES", "TRAP_PATIENCE"),
    *("TRACKING_PARAMETERS", "DOWNLOAD_MAXSIZE", "DOWNLOAD_TIMEOUT", "PATTERN_TIMEOUT"),
)


class Session:
    def __init__(self, job: Job, settings: Mapping[str, Any]) -> None:
        self.job, self.settings = job, settings
        self.error: DowserError | None = None
        self.conclusion: Conclusion | None = None
        self.addresses = AddressBook(settings["HOST_RESOLVER"])
        self._backend: Backend = (
            SharedBackend(job, copy=settings["STORE_COPY"]) if job.store else LocalBackend(job)
        )
        self.store, self.folder = self._backend.store, self._backend.folder
        self.sample = None
        if not job.seeds:
            from crawler_project.run.sample import serve_sample

            self.sample = serve_sample(self.store)
            job.seeds = [Seed(self.sample.url)]
        self.seed_hosts = {host_of(seed.url) for seed in job.seeds}
        self.guessed_origins = {origin_of(seed.url) for seed in job.seeds if seed.guessed}
        self._scope_moved = False
        self._build_parts()
        self._prepare_queue()

    def _build_parts(self) -> None:
        job, settings = self.job, self.settings
        self.scorer = Scorer(self.store, job.strategy.order, settings["DEPTH_PRIORITY"])
        untrack = TrackingFilter(settings["TRACKING_PARAMETERS"])
        linker = Linker(self.store, self.scorer, job.admission, untrack)
        self.intake = Intake(self.store, linker, self.scorer)
        self.ledger = Ledger(self.store, linker, self.scorer, settings["REDIRECT_MAX_TIMES"])
        self.traps = TrapGuard(settings["TRAP_PATIENCE"])
        concurrency = settings["CONCURRENT_REQUESTS"] or 1 << 30
        limits = Limits(job.max_pages, concurrency, self._pace_for)
        self.frontier = Frontier(self.store, self.scorer, limits, self._refuse_trap)
        self.outcomes, self.reader = Outcomes(self), Reader(self)

    def _pace_for(self, host: str) -> Pace:
        slots = self.settings["DOWNLOAD_SLOTS"]
        own = slots.get(host) or slots.get(hostname_of(f"//{host}/"), {})
        return Pace(
            delay=own.get("delay", self.settings["DOWNLOAD_DELAY"]),
            concurrency=own.get("concurrency", self.settings["CONCURRENT_REQUESTS_PER_DOMAIN"]),
        )

    def _refuse_trap(self, node: Node) -> bool:
        if refusal := self.traps.refusal(node):
            self.ledger.refused(node, *refusal)
        return refusal is not None

    def _prepare_queue(self) -> None:
        with self.store.edit():
            self.store.note("max_pages", self.job.max_pages)
            self.store.note("stopped", None)
            self._note_order()
        if self.job.refresh:
            refresh.begin_refresh(self.store)
        self.intake.retry_failures()
        self.intake.add_seeds([seed.url for seed in self.job.seeds])
        self._apply_rules()
        self._backend.begin(self.frontier)
        self.scorer.revise()

    def _note_order(self) -> None:
        """What `why` needs to take a score apart."""
        order = self.scorer.order
        built_in = type(order).__module__.startswith("crawler_project.")
        self.store.note("order_name", order.name if built_in else None)
        self.store.note("order_settings", order_settings(self.settings))
        self.store.note("depth_priority", self.scorer.depth_priority)

    def _apply_rules(self) -> None:
        self.intake.apply_rules([self.settings[name] for name in _GUARD_SETTINGS])
        seeds = self.intake.seeds()
        self.seed_origins = {origin_of(seed.url) for seed in seeds}
        if self.job.sitemaps:
            origins = dict.fromkeys(origin_of(seed.url) for seed in seeds if seed.target is None)
            self.intake.add_sitemaps([f"{origin}/robots.txt" for origin in origins])
        self._scope_moved = False

    def seed_moved(self, url: str) -> None:
        """New links are judged by the new scope at once, and earlier ones at the next tick."""
        scope = self.job.admission.scope
        if scope.kind == "prefix":  # the old folder must go at once too
            self.intake.centre_scope()
        scope.widen(url)
        self.seed_origins.add(origin_of(url))
        self._scope_moved = True

    def has_body(self, record: Record) -> bool:
        return self.store.db.shared or (self.folder.path / record.file).is_file()

    @property
    def is_usable(self) -> bool:
        return self.error is None and self._backend.connected

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """A lost database is waited for. Any other trouble stops the crawl with its message."""
        try:
            yield
        except StoreLostError as error:
            self._backend.lost(error)
        except DowserError as error:
            self.abort(error)

    def abort(self, error: DowserError) -> None:
        if self.error is None:
            self.error = error
            if self.conclusion is None and not self._stopping:
                deferred_from_coro(self._crawler.engine.close_spider_async(reason="error"))

    def start(
        self, crawler: Crawler, wake: Callable[[], None], has_unsent: Callable[[], bool]
    ) -> None:
        self._crawler, self.wake, self._stopping = crawler, wake, False
        self._has_unsent = has_unsent
        self._timer = asyncio.get_event_loop().call_later(TICK, self._tick)
        # What exists now lives for the whole run, so the collector need not keep looking at it.
        gc.freeze()
        gc.set_threshold(5000, 10, 10)

    def _tick(self) -> None:
        self._timer = asyncio.get_event_loop().call_later(TICK, self._tick)
        if self.error:
            return
        with self.guarded():
            self._backend.tick(self.reader.pages)
            if self._scope_moved:
                self._apply_rules()
            elif self.store.db.shared:  # another worker may have added or moved a seed
                self.intake.centre_scope()
            self._end_strays()
            self._save_held(final=False)
        self.wake()

    def _end_strays(self) -> None:
        """A user's middleware or pipeline can swallow a request or an item without a word."""
        engine = self._crawler.engine
        is_idle = engine.scraper.slot and engine.scraper.slot.is_idle()
        if is_idle and not engine.downloader.active and not self._has_unsent():
            self.reader.discard_all()
            for lease in [lease for lease in self.frontier.leases if lease.gate]:
                self.outcomes.settle(lease, None)

    def _save_held(self, *, final: bool) -> None:
        for item in self.reader.second_thoughts(final=final):
            done = deferred_from_coro(
                self._crawler.engine.scraper.start_itemproc_async(item, response=None)
            )
            done.addBoth(lambda _: self.wake())

    def has_work(self) -> bool:
        if self.error is None:
            with self.guarded():
                if self._scope_moved and self.is_usable:
                    self._apply_rules()
                    self.wake()
                if self._backend.has_work():
                    return True
                self._save_held(final=True)
                return self.reader.has_pending()
        return True  # until the database is back, or the engine has closed

    def stop(self, engine_reason: str) -> None:
        self._stopping = True
        self._timer.cancel()
        conclusion = Conclusion(self.job, "interrupted")
        try:
            if self._backend.connected:
                self._wind_up(conclusion, engine_reason)
        except DowserError as error:
            self.error = self.error or error
        finally:
            conclusion.error = self.error or conclusion.error
            self.conclusion = conclusion
            self.close()

    def _wind_up(self, conclusion: Conclusion, engine_reason: str) -> None:
        with self.store.edit():
            seeds = self.intake.seeds()
        conclude(conclusion, self.store, seeds, "error" if self.error else engine_reason)
        complete = conclusion.stopped in ("finished", "budget")
        if complete:
            refresh.end_refresh(self.store)
        with self.store.edit():
            self.store.note("stopped", conclusion.stopped)
            if self.error:
                self.store.note("listing", None)  # a line may be missing
        conclusion.status = read_status(self.store)
        ended = complete or conclusion.stopped == "unreachable"
        conclusion.in_folder = self._backend.end(complete=ended)

    def close(self) -> None:
        self._backend.close()
        if self.sample:
            self.sample.close()
