"""Builds the parts of one run, and readies the queue. Nothing is handed a `Run`."""

from collections.abc import Mapping
from contextlib import ExitStack, closing
from typing import Any

from crawler_project.config.config import Config
from crawler_project.config.logins import Logins
from crawler_project.errors import DowserError
from crawler_project.frontier.budget import Limits
from crawler_project.frontier.delivery import Delivery
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.intake import Intake
from crawler_project.frontier.linker import Linker
from crawler_project.frontier.pace import Pace
from crawler_project.frontier.redirects import Redirects
from crawler_project.frontier.resources import Resources
from crawler_project.frontier.revisits import urgencies
from crawler_project.frontier.rules import GUARD_SETTINGS, Rules
from crawler_project.frontier.scoring import Scorer
from crawler_project.guards.guard import Guard, Policy
from crawler_project.model import PriorityClass
from crawler_project.orders import order_settings
from crawler_project.page.markup_limits import PageLimits
from crawler_project.page.selectors import Selectors
from crawler_project.reasons import FORBIDDEN, GUESSES, TRANSIENT, Reason
from crawler_project.run.backends import Backend, LocalBackend
from crawler_project.run.denials import Denials
from crawler_project.run.health import Health
from crawler_project.run.outbox import Outbox
from crawler_project.run.reading import Reader
from crawler_project.run.recorder import Recorder
from crawler_project.run.rereading import reread
from crawler_project.run.resources import catch_up_on_resources
from crawler_project.run.selecting import apply_selectors
from crawler_project.run.unrendered import catch_up_on_rendering
from crawler_project.store import requeueing, turns
from crawler_project.topic.listing import Listing
from crawler_project.topic.marks import Marks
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
        if not self.config.arguments.store:
            return LocalBackend(self.config)
        from crawler_project.run.worker import Worker

        return Worker(self.config, self.config.arguments.store, copy=self._settings["STORE_COPY"])

    def _build(self) -> None:
        config, store, settings = self.config, self.store, self._settings
        self.seeds, self.health = Seeds(config.seeds), Health()
        self.scorer = Scorer(store, config.strategy.order, settings["DEPTH_PRIORITY"])
        untrack = TrackingFilter(settings["TRACKING_PARAMETERS"])
        self._linker = linker = Linker(store, self.scorer, config.admission, untrack)
        self.intake = Intake(store, linker)
        redirects = Redirects(store, linker, settings["REDIRECT_MAX_TIMES"])
        guards = [settings[name] for name in GUARD_SETTINGS]
        self.rules = Rules(
            store, linker, self.seeds, guards, self.intake if config.arguments.sitemaps else None
        )
        concurrency = (
            0 if config.arguments.extract_again else settings["CONCURRENT_REQUESTS"] or 1 << 30
        )
        limits = Limits(config.max_pages, concurrency, self._pace_for, settings["MAX_ASSETS"])
        wanted = config.arguments.assets, config.arguments.check
        self._resources = Resources(store, linker, *wanted)
        policy = Policy(
            patience=settings["TRAP_PATIENCE"],
            skips=not config.arguments.everything,
            puts_off_below=config.strategy.order.puts_off_below,
            is_logged_in=Logins().cover if settings["ALLOW_ACTION_LINKS"] else config.logins.cover,
        )
        self.frontier = Frontier(store, self.scorer, limits, Guard(store, policy))
        judge = config.strategy.judge
        judge.selectors = Selectors.given(config.arguments)
        self.reader = Reader(
            judge,
            config.logins,
            config.arguments.sitemaps,
            settings["ROBOTS_META_OBEY"],
            judge.selectors,
            *wanted,
        )
        self.recorder = Recorder(
            store,
            self.frontier,
            linker,
            self.intake,
            redirects,
            self.rules,
            self.health,
            self._resources,
            Denials(config.logins),
        )
        self.outbox = Outbox(self.recorder)
        examples = [untrack(seed.url) for seed in config.strategy.examples]
        body_of, folder = self.backend.body_of, self.backend.own_folder
        marks = Marks(store, examples, body_of)
        self.scorer.marks, self.scorer.document = marks.current, marks.document
        self.listing = Listing(store, judge, marks, body_of, folder)

    def _pace_for(self, host: str) -> Pace:
        slots = self._settings["DOWNLOAD_SLOTS"]
        own = slots.get(host) or slots.get(hostname_of(f"//{host}/"), {})
        return Pace(
            delay=own.get("delay", self._settings["DOWNLOAD_DELAY"]),
            concurrency=own.get("concurrency", self._settings["CONCURRENT_REQUESTS_PER_DOMAIN"]),
            adapts=self._settings["ADAPTIVE_DELAY"] and "delay" not in own,
        )

    def _prepare(self) -> None:
        store, backend = self.store, self.backend
        stopped, to_retry = store.notes.stopped, self._reasons_to_retry()
        self._note_the_run()
        self._limit_versions(self._settings["KEEP_VERSIONS"])
        if stopped == "wall":
            self._face_the_wall_again()
        self.rules.centre_scope()
        reread(store, self._linker, PageLimits.of(self._settings), backend.body_of)
        apply_selectors(store, self.reader.selectors, backend.body_of)
        steps = self._settings["RENDER_MAX_STEPS"]
        catch_up_on_rendering(store, self.config.no_browser, steps, backend.body_of)
        if self._wants_a_refresh() and store.notes.fetched and not store.notes.round:
            self._begin_refresh()
        with store.edit():
            if not (store.has_other_workers or self.config.arguments.extract_again):
                requeueing.readmit(store, to_retry, self._settings["RETRY_AFTER_MAX"])
            for reason in GUESSES if self.config.arguments.everything else ():
                store.urls.reopen(None, reason, None)
        self.listing.begin()
        self.intake.add_seeds(self.config.strategy.examples, PriorityClass.EXAMPLE)
        self.intake.add_seeds(self.config.seeds)
        self.rules.apply()
        catch_up_on_resources(store, self._resources, backend.body_of)
        backend.begin(self.frontier, Delivery(store, self._linker, self.rules, self.frontier.guard))
        self.scorer.revise()

    def _wants_a_refresh(self) -> bool:
        """A check that has nothing left to do begins again, since links may have been mended."""
        given = self.config.arguments
        may_begin_again = given.check and not (given.everything or self.store.has_other_workers)
        return given.refresh or (may_begin_again and not self.store.queries.has_work_left())

    def _reasons_to_retry(self) -> set[str]:
        reasons = set(TRANSIENT)
        if self._settings["REDIRECT_MAX_TIMES"] != self.store.notes.max_hops:
            reasons.add(Reason.TOO_MANY_REDIRECTS)
        if self.config.logins.are_given:  # the last run's login may have expired
            reasons.add(FORBIDDEN)
        return reasons

    def _note_the_run(self) -> None:
        order, given = self.scorer.order, self.config.arguments
        is_built_in = type(order).__module__.startswith("crawler_project.")
        self.store.note(
            max_hops=self._settings["REDIRECT_MAX_TIMES"],
            obeys_noindex=self._settings["ROBOTS_META_OBEY"],
            tracking_parameters=self._settings["TRACKING_PARAMETERS"],
            max_pages=self.config.max_pages,
            max_depth=self.config.admission.max_depth,
            stopped=self.store.notes.stopped if given.extract_again else None,
            accepted=(given.accept or []) if given.check else None,
            # What `why` needs to take a score apart
            order_name=order.name if is_built_in else None,
            order_settings=order_settings(self._settings),
            depth_priority=self.scorer.depth_priority,
        )

    def _limit_versions(self, most: int) -> None:
        store = self.store
        with store.edit():
            if most == store.notes.keep_versions:
                return
            store.note(keep_versions=most)
            for node in store.urls.by_ids(
                store.versions.pages_with_more_than(most) if most else ()
            ):
                page = store.pages.latest(node.id)
                if page and store.urls.is_own(node.host):
                    turns.trim_versions(store, page)

    def _face_the_wall_again(self) -> None:
        with self.store.edit():
            if self.config.logins.are_given:  # the user agrees that all it has seen was the wall
                self.store.start_over()
            else:
                requeueing.ask_again(self.store)

    def _begin_refresh(self) -> None:
        from crawler_project.orders.ranking import pagerank

        ranks = urgencies(self.store, pagerank(self.store.links.graph()))
        with self.store.edit():
            if self.store.has_other_workers and not self.store.notes.round:
                raise DowserError("A refresh cannot begin while other workers are crawling.")
            requeueing.begin_round(self.store, ranks)
