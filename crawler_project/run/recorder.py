"""The one writer of outcomes. A page, its links and its state commit together."""

from dataclasses import dataclass, field, replace

from crawler_project.details import Detail, cause_of
from crawler_project.frontier.frontier import Frontier
from crawler_project.frontier.intake import Intake
from crawler_project.frontier.leases import Lease
from crawler_project.frontier.linker import Linker
from crawler_project.frontier.redirects import Redirects
from crawler_project.frontier.resources import Resources
from crawler_project.frontier.rules import Rules
from crawler_project.guards.junk import Finding, Visit
from crawler_project.guards.walls import PERMANENT_REDIRECTS
from crawler_project.model import Fetch, Link, Node, PriorityClass, Result, State, Via
from crawler_project.reasons import GONE, TRANSIENT, Reason, http_reason
from crawler_project.run import outcomes
from crawler_project.run.denials import Denials
from crawler_project.run.health import Health
from crawler_project.run.outcomes import Failed, Fetched, Listed, Outcome, Redirected
from crawler_project.run.resources import attach_saved_page
from crawler_project.store import turns
from crawler_project.store.store import Store


@dataclass
class Recorder:
    _store: Store
    _frontier: Frontier
    _linker: Linker
    _intake: Intake
    _redirects: Redirects
    _rules: Rules
    _health: Health
    _resources: Resources
    denials: Denials = field(default_factory=Denials)

    def record(self, lease: Lease, outcome: Outcome) -> bool:
        """This commits the outcome if the lease still holds, and then frees its slot."""
        stored = lease.is_open and self._health.is_usable and self._commit(lease, outcome)
        if lease.is_open:
            self._frontier.end(lease)
        if stored and lease.host.problem:
            for waiting in [other for other in lease.host.leases if other.slot_host is None]:
                self.record(waiting, outcomes.PutBack())
        return stored

    def _commit(self, lease: Lease, outcome: Outcome) -> bool:
        stored = False
        with self._health:
            with self._store.edit():
                node = self._store.urls.find(lease.node.key)
                assert node is not None
                with self._linker.finding_for(node):
                    self._apply(lease, node, outcome)
            stored = True
            if isinstance(outcome, Fetched):
                self._linker.scorer.revise()
            if not node.is_resource:
                self.denials.observe(node, outcome)
        return stored

    def record_late_save(self, outcome: Fetched) -> bool:
        """This commits a rejected page that has proved relevant. It has no lease."""
        if self._health.is_usable:
            with self._health, self._store.edit():
                node = self._store.urls.find(outcome.page.url)
                if not (node and node.state == State.DONE and self._store.urls.is_own(node.host)):
                    return False  # its host has gone to another worker
                if outcome.is_dropped:
                    turns.drop_rejected_page(self._store, node)
                else:
                    self._list_late(node, outcome)
        return self._health.is_usable

    def _list_late(self, node: Node, outcome: Fetched) -> None:
        turns.list_page(self._store, outcome.page)
        if self._resources.are_wanted:
            attach_saved_page(self._resources, node, outcome.page, outcome.body)

    def _apply(self, lease: Lease, node: Node, outcome: Outcome) -> None:
        store = self._store
        match outcome:
            case Fetched():
                self._page(lease, node, outcome)
            case outcomes.Unchanged():
                self._unchanged(lease, node)
            case outcomes.Obtained(fetch, referrals, body):
                turns.record_resource(store, node, fetch, body)
                self._resources.attach(node, fetch.number, referrals, private=lease.private)
            case Redirected():
                self._redirect(lease, node, outcome)
            case Listed(sitemap):
                self._intake.add_listed(node, sitemap, private=lease.private)
                self._no_page(lease, node, Result.READ, _answer(lease), counted=False)
            case outcomes.Answered():
                self._no_page(lease, node, Result.READ, _answer(lease), counted=True)
            case Failed():
                self._failure(lease, node, outcome)
            case outcomes.Refused(reason, detail, asked):
                turns.refuse(store, node, reason, detail, counted=asked and not node.is_sitemap)
            case outcomes.PutBack(problem):
                self._put_back(lease, node, problem)

    def _unchanged(self, lease: Lease, node: Node) -> None:
        fetch = _answer(lease)
        if node.is_resource:
            turns.record_resource(self._store, node, fetch, None)
        else:
            turns.record_page_stays(self._store, node, fetch, lease.turn.previous, counted=True)
        self._resources.wake_those_of(node)

    def _no_page(
        self, lease: Lease, node: Node, result: Result, fetch: Fetch, *, counted: bool
    ) -> None:
        turns.record_no_page(self._store, node, result, fetch, lease.turn.previous, counted=counted)

    def _page(self, lease: Lease, node: Node, outcome: Fetched) -> None:
        store, page = self._store, outcome.page
        if node.depth != page.depth:
            store.note(listing=None)  # a shorter path turned up meanwhile
        page.is_view = self._follow_links(lease, node, outcome).is_view
        if page.is_view and not page.is_listed:  # it needs no second judgement
            page.relevance = 0.0
        if outcome.is_dropped:
            turns.record_dropped_page(store, node, page.fetch)
            return
        turns.record_page(store, node, page, outcome.body, outcome.previous, outcome.likeness)
        if outcome.profile:
            store.ratings.put_profile(node.id, *outcome.profile)
        if outcome.referrals:
            number = page.fetch.number
            self._resources.attach(node, number, outcome.referrals, private=lease.private)

    def _follow_links(self, lease: Lease, node: Node, outcome: Fetched) -> Finding:
        guard, links = self._frontier.guard, self._linker.tidy(node, outcome.links)
        new = self._linker.new_among(links) if outcome.via == Via.LINK else []
        visit = Visit(
            node,
            lease.turn.parent,
            outcome.content,
            outcome.page.reading.noindex,
            nofollow=outcome.via == Via.NOFOLLOW,
            has_new_links=bool(new),
        )
        finding = guard.observe(visit)
        via = outcome.via if finding.is_novel else max(outcome.via, Via.STALE)
        self._linker.follow(node, links, int(via), private=lease.private)
        if not finding.is_novel:
            guard.mark_trails(node, self._targets(new))
        if self._store.shared:
            guard.sort_in(self._targets(links))
        return finding

    def _targets(self, links: list[Link]) -> list[Node]:
        known = self._store.urls.load([link.url for link in links])
        return [known[link.url] for link in links]

    def _failure(self, lease: Lease, node: Node, failed: Failed) -> None:
        if failed.reason.startswith("http-4") and failed.reason not in TRANSIENT:
            self._frontier.guard.observe(Visit(node, lease.turn.parent, None, failed.noindex))
        fetch = replace(_answer(lease), reason=failed.reason, detail=failed.detail)
        if node.has_links and failed.reason not in GONE:  # a revisit that brings nothing
            turns.record_page_stays(self._store, node, fetch, lease.turn.previous, counted=True)
        else:
            self._no_page(lease, node, Result.FAILED, fetch, counted=not node.is_sitemap)

    def _put_back(self, lease: Lease, node: Node, problem: Failed | None) -> None:
        self._store.urls.move(node, State.QUEUED, node.reason)
        if problem is None:
            return
        if problem.reason == Reason.RETRY_AFTER:  # it may be this one URL that always says so
            node.priority_class = PriorityClass.LAST
        cause = cause_of(problem.reason, problem.detail)
        self._frontier.rest(lease.host, Detail.HOST_PROBLEM.of(reason=problem.reason, cause=cause))

    def _redirect(self, lease: Lease, node: Node, hop: Redirected) -> None:
        if _is_away_for_now(lease, node, hop) and not self._resources.checks:
            if not self._redirects.detour(node, hop.url):
                self._failure(lease, node, Failed(http_reason(hop.status)))
            return
        target = self._redirects.target_of(node, hop.url)
        if isinstance(target, Reason):
            self._failure(lease, node, Failed(target))
        else:
            self._follow_redirect(lease, node, hop, target)
        if node.via == Via.SEED:
            self._rules.seed_moved(hop.url)

    def _follow_redirect(self, lease: Lease, node: Node, hop: Redirected, target: Node) -> None:
        is_own_request = bool(node.request)
        if target is not node:
            if node.has_links:
                self._store.ratings.pass_on(node.id, target.id)
            detail = Detail.REDIRECT_WITH_COOKIE if hop.set_cookie else Detail.REDIRECT
            fetch = replace(_answer(lease), status=hop.status, detail=detail.of(status=hop.status))
            self._no_page(lease, node, Result.REDIRECTED, fetch, counted=False)
        self._redirects.follow(node, target, is_own_request=is_own_request)
        if hop.request and target.state == State.QUEUED:
            self._store.urls.attach(target, *hop.request)
        elif hop.request and not target.is_page and target.state == State.REFUSED:
            self._store.urls.erase_request(target)
        self._resources.probe_for(target, node.parent)
        if lease.private:
            self._store.hosts.trust([target.host])


def _answer(lease: Lease) -> Fetch:
    return lease.answer or Fetch()


def _is_away_for_now(lease: Lease, node: Node, hop: Redirected) -> bool:
    """A temporary redirect does not take a page away, unless all that it was is a login page."""
    if not node.has_links or hop.status in PERMANENT_REDIRECTS or hop.url == node.url:
        return False
    previous = lease.turn.previous
    return not (previous and previous.page.reading.is_login_page)
