"""Keeps time for a run: its tick, the wait for a lost database, and its end."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field

from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from crawler_project.config.config import Config
from crawler_project.errors import DowserError, StoreLostError
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.rules import Rules
from crawler_project.frontier.scoring import Scorer
from crawler_project.items import PageItem
from crawler_project.limits import collect_seldom
from crawler_project.model import StoredPage
from crawler_project.reasons import Reason
from crawler_project.run.backends import Backend
from crawler_project.run.conclusion import Conclusion, conclude
from crawler_project.run.health import Health
from crawler_project.run.outbox import Outbox
from crawler_project.run.outcomes import Fetched, Refused
from crawler_project.run.parts import Component
from crawler_project.run.recorder import Recorder
from crawler_project.run.session import SessionCheck
from crawler_project.terminal.pipes import reader_has_left
from crawler_project.topic.listing import Listing

logger = logging.getLogger(__name__)

TICK = 1.0

store_closing = object()  # a signal: the last moment at which the crawl can be read


@dataclass
class Supervisor(Component):
    _crawler: Crawler
    _config: Config
    _backend: Backend
    _health: Health
    _frontier: Frontier
    _rules: Rules
    _recorder: Recorder
    _outbox: Outbox
    _listing: Listing
    _scorer: Scorer
    _session: SessionCheck
    conclusion: Conclusion | None = field(default=None, init=False)
    _saving: int = field(default=0, init=False)  # pages saved late, which Scrapy counts a turn late

    def start(self, has_unsent: Callable[[], bool]) -> None:
        self._has_unsent = has_unsent
        self._health.on_trouble, self._frontier.wake = self._trouble, self.wake
        self._timer = asyncio.get_event_loop().call_later(TICK, self._tick)
        if not self._config.arguments.extract_again:
            self._session.start(when_done=self.wake)
        collect_seldom()

    def wake(self) -> None:
        """The engine would sleep until its next heartbeat, and has no public way to wake it."""
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()

    def _trouble(self, error: DowserError) -> None:
        if isinstance(error, StoreLostError):
            if self._health.connected:
                logger.warning("%s. Waiting to go on.", str(error).rstrip("."))
            self._health.connected = False
            self._backend.let_go()
        elif self.conclusion is None:
            deferred_from_coro(self._crawler.engine.close_spider_async(reason="error"))

    def _tick(self) -> None:
        try:
            if reader_has_left.is_set():
                deferred_from_coro(self._crawler.engine.close_spider_async(reason="shutdown"))
            elif not self._health.error and (self._health.connected or self._crawler.crawling):
                self._look_after_the_run()
        finally:  # counted from its end, or a slow database would leave no time for a signal
            if self.conclusion is None:
                self._timer = asyncio.get_event_loop().call_later(TICK, self._tick)

    def _look_after_the_run(self) -> None:
        with self._health:
            self._backend.tick(self._outbox.pages, connected=self._health.connected)
            if not self._health.connected:
                self._health.connected = True
                logger.warning("Connected to the database again.")
            self._rules.catch_up()
            self._end_strays()
            self._save_late(final=False)
        self.wake()

    def _end_strays(self) -> None:
        """A user's middleware or pipeline can swallow a request or an item without a word."""
        engine = self._crawler.engine
        is_idle = engine.scraper.slot and engine.scraper.slot.is_idle() and not self._saving
        if is_idle and not engine.downloader.active and not self._has_unsent():
            self._outbox.discard_all()
            for lease in [lease for lease in self._frontier.leases if lease.slot_host]:
                self._recorder.record(lease, Refused(Reason.DROPPED))

    def _save_late(self, *, final: bool) -> None:
        if final:  # an example may have failed last of all
            self._scorer.revise()
        if self._saving:
            return
        if not self._outbox and self._listing.take_marks():
            self._scorer.revise()
        for page in self._listing.next_to_save(final=final):
            page.is_listed = True
            self._outbox.offer(None, Fetched(page, self._rejected_body(page)))
            item, scraper = PageItem(page.metadata()), self._crawler.engine.scraper
            self._saving += 1
            done = deferred_from_coro(scraper.start_itemproc_async(item, response=None))
            done.addBoth(self._saved)

    def _rejected_body(self, page: StoredPage) -> bytes:
        body = self._backend.store.versions.body(page.id, page.fetch.sha256)
        if body is None:
            raise DowserError(f"The database is damaged: it has lost the body of {page.url}")
        return body

    def _saved(self, _: object) -> None:
        self._saving -= 1
        self.wake()

    def has_work(self) -> bool:
        if self._config.arguments.extract_again:
            return False
        if self._health.is_usable:
            with self._health:
                if self._rules.are_due:
                    self._rules.apply()
                    self.wake()
                if self._backend.has_work() or self._session.is_pending():
                    return True
                self._save_late(final=True)
                return bool(self._outbox or self._saving) or self._listing.awaits_others
        return True  # until the database is back, or the engine has closed

    def stop(self, reason: str) -> None:
        self._timer.cancel()
        self._session.stop()
        if reason == "shutdown":
            self._backend.store.hurry()
        if self._config.arguments.extract_again:  # the crawl stands as it did
            reason = self._backend.store.notes.stopped or "killed"
        self.conclusion = conclusion = Conclusion(error=self._health.error)
        try:
            if self._health.connected:
                with self._backend.store.edit():
                    self._frontier.guard.save()
                reason, logins = "error" if conclusion.error else reason, self._config.logins
                conclude(conclusion, self._backend, reason, may_be_walled=not logins.sends_forms)
        except DowserError as error:
            conclusion.error = self._health.error or error
        finally:
            if self._health.connected:
                self._crawler.signals.send_catch_log(store_closing)
            self._backend.close()
