"""Builds the parts of one run, and readies the queue. Nothing is handed a `Run`."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import Any

from crawler_project.config.config import Config
from crawler_project.config.logins import Logins
from crawler_project.errors import DowserError
from crawler_project.frontier.delivery import Delivery
from crawler_project.frontier.frontier import Frontier, Limits
from crawler_project.frontier.intake import Intake
from crawler_project.frontier.linker import Linker
from crawler_project.frontier.pace import Pace
from crawler_project.frontier.rules import GUARD_SETTINGS, Rules
from crawler_project.frontier.scoring import Scorer
from crawler_project.guards.guard import Guard
from crawler_project.model import Boost
from crawler_project.orders import order_settings
from crawler_project.page.markup_limits import PageLimits
from crawler_project.reasons import FORBIDDEN, TRANSIENT, Reason
from crawler_project.run.backends import Backend, LocalBackend
from crawler_project.run.health import Health
from crawler_project.run.holding import Holding
from crawler_project.run.outbox import Outbox
from crawler_project.run.reading import Reader
from crawler_project.run.recorder import Recorder
from crawler_project.run.rereading import reread
from crawler_project.topic.examples import Examples
from crawler_project.urls.address import TrackingFilter, hostname_of
from crawler_project.urls.seeds import Seed, Seeds


class Run:
    def __init__(self, config: Config, settings: Mapping[str, Any]) -> None:
        self.config, self._settings = config, settings
        self.backend = self._open_backend()
        self.store = self.backend.store
        with ExitStack() as undo:
            undo.callback(self.backend.close)
            if not config.seeds:
                from crawler_project.config.sample import serve_sample

                site = self.backend.opened.enter_context(closing(serve_sample(self.store)))
                config.seeds = [Seed(site.url)]
            self._build()
            self._prepare()
            undo.pop_all()

    @property
    def parts(self) -> list[object]:
        return [*vars(self).values(), self.store.hosts, self.config.logins]

    def _open_backend(self) -> Backend:
        if not self.config.store:
            return LocalBackend(self.config)
        from crawler_project.run.worker import Worker

        return Worker(self.config, self.config.store, copy=self._settings["STORE_COPY"])

    def _build(self) -> None:
        config, store, settings = self.config, self.store, self._settings
        self.seeds, self.health = Seeds(config.seeds), Health()
        self.scorer = Scorer(store, config.strategy.order, settings["DEPTH_PRIORITY"])
        untrack = TrackingFilter(settings["TRACKING_PARAMETERS"])
        self._linker = linker = Linker(store, self.scorer, config.admission, untrack)
        self.intake = Intake(store, linker, settings["REDIRECT_MAX_TIMES"])
        guards = [settings[name] for name in GUARD_SETTINGS]
        self.rules = Rules(
            store, linker, self.seeds, guards, self.intake if config.sitemaps else None
        )
        limits = Limits(
            config.max_pages, settings["CONCURRENT_REQUESTS"] or 1 << 30, self._pace_for
        )
        guard = Guard(
            store,
            settings["TRAP_PATIENCE"],
            tolerance=order.tolerance if (order := config.strategy.order).prefers_content else 1,
            is_logged_in=Logins().cover if settings["ALLOW_ACTION_LINKS"] else config.logins.cover,
        )
        self.frontier = Frontier(store, self.scorer, limits, guard)
        self.reader = Reader(
            config.strategy.judge, config.logins, config.sitemaps, settings["ROBOTS_META_OBEY"]
        )
        self.recorder = Recorder(
            store, self.frontier, linker, self.intake, self.rules, self.health, config.logins
        )
        self.outbox = Outbox(self.recorder)
        self.holding = Holding(self.backend, config.strategy.judge, self.outbox)
        self._examples = [untrack(seed.url) for seed in config.strategy.examples]
        self.scorer.new_examples = Examples(store, self._examples, self.backend.body_of).new

    def _pace_for(self, host: str) -> Pace:
        slots = self._settings["DOWNLOAD_SLOTS"]
        own = slots.get(host) or slots.get(hostname_of(f"//{host}/"), {})
        return Pace(
            delay=own.get("delay", self._settings["DOWNLOAD_DELAY"]),
            concurrency=own.get("concurrency", self._settings["CONCURRENT_REQUESTS_PER_DOMAIN"]),
        )

    def _prepare(self) -> None:
        config, store, order = self.config, self.store, self.scorer.order
        stopped, hops = store.notes.stopped, self._settings["REDIRECT_MAX_TIMES"]
        again = TRANSIENT | ({Reason.TOO_MANY_REDIRECTS} if hops != store.notes.max_hops else set())
        if config.logins.are_given:  # the last run's login may have expired
            again |= {FORBIDDEN}
        store.note(
            max_hops=hops,
            obeys_noindex=self._settings["ROBOTS_META_OBEY"],
            max_pages=config.max_pages,
            stopped=None,
            # What `why` needs to take a score apart
            order_name=order.name
            if type(order).__module__.startswith("crawler_project.")
            else None,
            order_settings=order_settings(self._settings),
            depth_priority=self.scorer.depth_priority,
        )
        if stopped == "wall":
            with store.edit():
                if config.logins.are_given:  # the user agrees that all it has seen was the wall
                    store.start_over()
                else:
                    store.ask_again()
        if stopped == "unreachable":  # format 1 left a round open when a host was down
            with store.edit():
                store.end_round()
        self.rules.centre_scope()
        reread(store, self._linker, PageLimits.of(self._settings), self.backend.body_of)
        if config.refresh and store.notes.fetched and not store.notes.round:
            from crawler_project.orders.ranking import pagerank

            ranks = pagerank(store.links.graph())
            with store.edit():
                if store.has_other_workers and not store.notes.round:
                    raise DowserError("A refresh cannot begin while other workers are crawling.")
                store.begin_round(ranks)
        with store.edit():
            if not store.has_other_workers:
                store.readmit(again, self._settings["RETRY_AFTER_MAX"])
        self.holding.begin()
        self.intake.add_seeds(self._examples, Boost.EXAMPLE)
        self.intake.add_seeds([seed.url + seed.mark for seed in config.seeds])
        self.rules.apply()
        delivery = Delivery(store, self._linker, self.rules, self.frontier.guard)
        self.backend.begin(self.frontier, delivery)
        self.scorer.revise()
