"""Why a run stopped, and whether it did its job."""

from dataclasses import dataclass

from crawler_project.details import cause_of, sentence
from crawler_project.errors import INTERRUPTED_STATUS, DowserError, LoginError
from crawler_project.guards.walls import is_a_dead_end, is_login_wall
from crawler_project.model import Node, PriorityClass, Result, StoredPage
from crawler_project.page.document import Document
from crawler_project.reasons import Reason, describe
from crawler_project.reports.status import Status, read_status
from crawler_project.run.backends import Backend
from crawler_project.run.selecting import warn_of_idle_selectors
from crawler_project.store.queries import Standing
from crawler_project.store.requeueing import end_round
from crawler_project.store.store import Store

SEEDS_SHOWN = 5
BESIDE_A_WALL = 5  # pages with text of their own, as for signing up or a lost password


@dataclass
class Conclusion:
    stopped: str = "interrupted"
    status: Status | None = None
    in_folder: bool = False
    error: DowserError | None = None

    @property
    def exit_status(self) -> int:
        if self.error:
            return self.error.exit_status
        return INTERRUPTED_STATUS if self.stopped == "interrupted" else 0


def conclude(conclusion: Conclusion, backend: Backend, reason: str, *, may_be_walled: bool) -> None:
    """`reason` is the engine's."""
    store, is_complete = backend.store, reason == "finished"
    with store.edit(alone=True):
        if conclusion.error:
            store.note(listing=None)  # a line may be missing
        if isinstance(conclusion.error, LoginError):
            conclusion.stopped = "login"
            store.urls.reopen(None, Reason.LOGIN, None, PriorityClass.LAST)
        elif is_complete:
            _finish(conclusion, backend, may_be_walled=may_be_walled)
        elif reason != "shutdown":
            conclusion.stopped = reason
        store.note(stopped=conclusion.stopped)
    if is_complete:
        warn_of_idle_selectors(store, backend.body_of)
    conclusion.status = read_status(store, has_ended=True)
    conclusion.in_folder = backend.end(complete=is_complete)


def _finish(conclusion: Conclusion, backend: Backend, *, may_be_walled: bool) -> None:
    store = backend.store
    if may_be_walled and _is_walled(backend):
        conclusion.stopped, conclusion.error = "wall", LoginError(expired=False)
    else:
        conclusion.stopped = _why_it_stopped(store)
        conclusion.error = _fault_of_the_seeds(store, conclusion.stopped)
    tally = store.notes.round
    if tally:
        end_round(store)
        if tally["failed"] and not tally["changed"] + tally["unchanged"] + tally["gone"]:
            conclusion.error = conclusion.error or _turned_away(store)


def _turned_away(store: Store) -> DowserError | None:
    """As in a first crawl, a redirect or a 2xx is an answer."""
    rows = store.queries.urls([Standing.SAVED], Reason.REVISIT)
    causes = sorted({str(row.reason) for row in rows})
    if not causes or any(cause.startswith(("http-2", "http-3")) for cause in causes):
        return None
    return DowserError(f"Every revisit failed: {', '.join(causes)}. The saved pages stay.")


def _ends(seeds: list[Node]) -> list[Node]:
    return [seed for seed in seeds if seed.result != Result.REDIRECTED]


def _is_walled(backend: Backend) -> bool:
    store = backend.store
    ends = _ends(store.urls.seeds())
    if not ends or not all(_asked_for_a_login(backend, seed) for seed in ends):
        return False
    from crawler_project.page.article import wording

    texts = set()
    for page in store.pages.saved():
        document = _document(backend, page)
        if not (page.reading.is_login_page or is_login_wall(document)):
            texts.add(wording(document) or page.fetch.sha256)
        if len(texts) > BESIDE_A_WALL:
            return False
    return len(texts) + store.queries.count([Standing.IRRELEVANT]) <= len(ends) + BESIDE_A_WALL


def _asked_for_a_login(backend: Backend, seed: Node) -> bool:
    page = backend.store.pages.latest(seed.id) if seed.result == Result.PAGE else None
    if page is None:
        return seed.reason == Reason.LOGIN
    return page.reading.is_login_page or is_a_dead_end(_document(backend, page))


def _document(backend: Backend, page: StoredPage) -> Document:
    return Document.of(page, backend.body_of(page) or b"")


def _why_it_stopped(store: Store) -> str:
    if not store.urls.has_queued():
        return "finished"
    budget = store.notes.max_pages
    return "budget" if budget is not None and store.notes.budget_used >= budget else "unreachable"


def _fault_of_the_seeds(store: Store, stopped: str) -> DowserError | None:
    seeds = store.urls.seeds()
    ends = _ends(seeds) or seeds
    problems = {host.id: host.problem for host in store.hosts.all() if host.problem}
    if not _has_an_answer(store, seeds):
        heading = "No seed answered with a page:"
    elif stopped == "unreachable" and all(seed.host in problems for seed in ends):
        heading = "The site stopped answering. Run the same command later to go on:"
    else:
        return None
    causes = [f"  {seed.url}: {_cause(store, seed, problems)}" for seed in ends[:SEEDS_SHOWN]]
    return DowserError("\n".join([heading, *causes]))


def _has_an_answer(store: Store, seeds: list[Node]) -> bool:
    answered = any(seed.has_links or seed.result == Result.READ for seed in seeds)
    return answered or store.pages.count() > 0


def _cause(store: Store, seed: Node, problems: dict[int, str]) -> str:
    if seed.host in problems:
        return sentence(problems[seed.host])
    failure = store.fetches.latest(seed) if seed.result == Result.FAILED else None
    reason, detail = (failure.reason, failure.detail) if failure else (seed.reason, seed.detail)
    if reason is None:
        return "redirects in a circle" if seed.target else "not reached within the budget"
    cause, remedy = f"{reason}: {sentence(cause_of(reason, detail))}", describe(reason)[1]
    return f"{cause} ({remedy})" if remedy else cause
