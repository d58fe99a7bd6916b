"""The one writer of outcomes. A page, its links and its state commit together."""

from collections.abc import Callable
from dataclasses import dataclass, field

from crawler_project.config.logins import Logins
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.intake import Intake
from crawler_project.frontier.leases import Lease
from crawler_project.frontier.linker import Linker
from crawler_project.frontier.rules import Rules
from crawler_project.guards.walls import PERMANENT_REDIRECTS
from crawler_project.messages import _
from crawler_project.model import FETCHED, Boost, Node, Revisit, State, Via
from crawler_project.page.quick_text import is_script_shell
from crawler_project.reasons import FORBIDDEN, GONE, REVISIT_FAILED, Reason, describe, http_reason
from crawler_project.run import outcomes
from crawler_project.run.health import Health
from crawler_project.run.outcomes import Failed, Fetched, Listed, Outcome, Redirected
from crawler_project.store.store import Store

WALL, VIEW = "it asks for a login", _("a form or a menu, with no text of its own")


@dataclass
class Denials:
    """This counts the run's answers that asked for a login, or said 403 in spite of one."""

    count: int = 0
    walls: int = 0  # those that asked
    latest: Node | None = None
    on_denial: Callable[[], None] = lambda: None

    def add(self, node: Node, *, is_wall: bool) -> None:
        self.count += 1
        if is_wall:
            self.walls += 1
        self.latest = node
        self.on_denial()


@dataclass
class Recorder:
    _store: Store
    _frontier: Frontier
    _linker: Linker
    _intake: Intake
    _rules: Rules
    _health: Health
    _logins: Logins = field(default_factory=Logins)
    denials: Denials = field(default_factory=Denials)

    def record(self, lease: Lease, outcome: Outcome) -> bool:
        """Commits the outcome if the lease still holds, and then frees its slot."""
        stored = False
        if lease.is_open and self._health.is_usable:
            with self._health:
                with self._store.edit():
                    node = self._store.urls.find(lease.node.url)
                    assert node is not None
                    self._apply(lease, node, outcome)
                stored = True
                if isinstance(outcome, Fetched):
                    self._linker.scorer.revise()
                self._count_denial(node, outcome)
        if lease.is_open:
            self._frontier.end(lease)
        if stored and lease.host.problem:
            for waiting in [other for other in lease.host.leases if other.slot_host is None]:
                self.record(waiting, outcomes.PutBack())
        return stored

    def _count_denial(self, node: Node, outcome: Outcome) -> None:
        if isinstance(outcome, outcomes.Refused) and outcome.reason == Reason.LOGIN:
            self.denials.add(node, is_wall=True)
        elif outcome == Failed(FORBIDDEN) and self._logins.cover(node.url):
            self.denials.add(node, is_wall=False)

    def record_held(self, outcome: Fetched) -> bool:
        """Commits the second judgement of a held page, which has no lease."""
        if self._health.is_usable:
            with self._health, self._store.edit():
                node = self._store.urls.find(outcome.page.url)
                if not (node and node.state == State.HELD and self._store.urls.is_own(node.host)):
                    return False  # its host has gone to another worker
                self._keep(node, outcome, counted=False)
        return self._health.is_usable

    def _apply(self, lease: Lease, node: Node, outcome: Outcome) -> None:
        match outcome:
            case Fetched():
                self._page(node, outcome, lease)
            case outcomes.Unchanged():
                self._stays(node, None, counted=True)
            case Redirected():
                self._redirect(node, outcome, lease)
            case Listed(sitemap):
                self._intake.add_listed(node, sitemap, private=lease.private)
                self._store.record(node, State.READ)
            case outcomes.Answered():
                self._store.record(node, State.READ, counted=True)
            case Failed(reason, detail):
                if reason.startswith("http-4"):
                    self._frontier.guard.observe(node, None, [])
                if reason in GONE:
                    self._store.record(
                        node,
                        State.FAILED,
                        reason,
                        counted=not node.is_sitemap,
                        revisit=lease.turn.saved,
                    )
                else:
                    self._give_up(node, State.FAILED, reason, detail, counted=True)
            case outcomes.Refused(reason, detail, asked):
                self._give_up(node, State.REFUSED, reason, detail, counted=asked)
            case outcomes.PutBack(problem):
                self._store.urls.move(node, State.QUEUED, node.reason)
                if problem and problem.reason == Reason.RETRY_AFTER:
                    node.boost = Boost.LAST  # in case it is this one URL that always says so
                if problem:
                    cause = problem.detail or describe(problem.reason)[0]
                    self._frontier.rest(lease.host, f"{problem.reason}: {cause}")

    def _page(self, node: Node, outcome: Fetched, lease: Lease) -> None:
        document, via = outcome.document, outcome.via
        assert document is not None
        if node.depth != outcome.page.depth:
            self._store.note(listing=None)  # a shorter path turned up meanwhile
        if is_script_shell(document):
            self._store.count("shells")
        links = self._linker.tidy(node, outcome.links)
        grade, is_view = self._frontier.guard.observe(
            node, document, self._linker.new_among(links) if via == Via.LINK else []
        )
        if is_passed := is_view and outcome.state == State.HELD:  # it needs no second judgement
            outcome.state = State.PASSED
        self._linker.follow(node, links, int(max(via, grade)), private=lease.private)
        if self._store.shared:
            known = self._store.urls.load([link.url for link in links])
            self._frontier.guard.sort_in(known[link.url] for link in links)
        lease.turn.saved.reads_the_same = outcome.reads_the_same
        self._keep(node, outcome, counted=True, revisit=lease.turn.saved)
        if is_passed:
            node.detail = VIEW

    def _keep(
        self, node: Node, outcome: Fetched, *, counted: bool, revisit: Revisit | None = None
    ) -> None:
        page, detail = (outcome.page.record, outcome.body), WALL if outcome.is_wall else None
        self._store.record(
            node, outcome.state, outcome.limit, counted=counted, page=page, revisit=revisit
        )
        node.detail = detail

    def _redirect(self, node: Node, hop: Redirected, lease: Lease) -> None:
        has_a_page = node.was in FETCHED and node.detail != WALL
        if has_a_page and hop.status not in PERMANENT_REDIRECTS and hop.url != node.address:
            if not self._intake.detour(node, hop.url):
                self._give_up(node, State.FAILED, http_reason(hop.status), None, counted=True)
            return
        target = self._intake.add_redirect(
            node, hop.url, hop.status, lease.turn.saved, set_cookie=hop.set_cookie
        )
        if isinstance(target, Reason):
            self._give_up(node, State.FAILED, target, None, counted=True)
        elif target.state == State.QUEUED:
            if hop.request:
                self._store.urls.attach(target, *hop.request)
        elif hop.request and not target.is_page and target.state == State.REFUSED:
            self._store.urls.erase_request(target)
        if lease.private and not isinstance(target, Reason):
            self._store.hosts.trust([target.host])
        if node.via == Via.SEED:
            self._rules.seed_moved(hop.url)

    def _give_up(
        self, node: Node, state: int, reason: str, detail: str | None, *, counted: bool
    ) -> None:
        counted = counted and not node.is_sitemap
        if node.was in FETCHED:  # a revisit that brings nothing changes nothing
            self._stays(node, REVISIT_FAILED + reason, counted=counted)
        else:
            self._store.record(node, state, reason, detail, counted=counted)

    def _stays(self, node: Node, detail: str | None, *, counted: bool) -> None:
        was_a_wall = node.detail == WALL
        self._store.record(node, node.standing, node.reason, detail, counted=counted)
        if was_a_wall:
            node.detail = WALL
