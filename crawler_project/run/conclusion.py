"""Why a run stopped, and whether it did its job."""

from dataclasses import dataclass

from crawler_project.errors import INTERRUPTED_STATUS, DowserError, LoginError
from crawler_project.guards.walls import is_login_wall
from crawler_project.model import FETCHED, Boost, Node, State
from crawler_project.page.document import Document
from crawler_project.reasons import Reason, describe
from crawler_project.reports.status import Status, read_status
from crawler_project.run.backends import Backend
from crawler_project.run.recorder import WALL
from crawler_project.store.store import Store

SEEDS_SHOWN = 5
BESIDE_A_WALL = 5  # pages with text of their own, as for signing up or a lost password
_ANSWERED = (*FETCHED, State.READ)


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
    store = backend.store
    with store.edit(alone=True):
        if conclusion.error:
            store.note(listing=None)  # a line may be missing
        if isinstance(conclusion.error, LoginError):
            conclusion.stopped = "login"
            store.urls.reopen(None, Reason.LOGIN, None, Boost.LAST)
        elif reason == "finished" and may_be_walled and _is_walled(backend):
            conclusion.stopped, conclusion.error = "wall", LoginError(expired=False)
        elif reason == "finished":
            conclusion.stopped, conclusion.error = _how_it_finished(store)
        elif reason != "shutdown":
            conclusion.stopped = reason
        if (complete := reason == "finished") and (tally := store.notes.round):
            store.end_round()
            if tally["failed"] and not tally["changed"] + tally["unchanged"] + tally["gone"]:
                conclusion.error = conclusion.error or _turned_away(store)
        store.note(stopped=conclusion.stopped)
    conclusion.status = read_status(store, has_ended=True)
    conclusion.in_folder = backend.end(complete=complete)


def _turned_away(store: Store) -> DowserError | None:
    """As in a first crawl, a redirect or a 2xx is an answer."""
    rows = store.queries.urls([State.SAVED], Reason.REVISIT, None, 0, None)
    causes = sorted({str(row[3]) for row in rows})
    if not causes or any(cause.startswith(("http-2", "http-3")) for cause in causes):
        return None
    return DowserError(f"Every revisit failed: {', '.join(causes)}. The saved pages stay.")


def _is_walled(backend: Backend) -> bool:
    ends = [seed for seed in backend.store.urls.seeds() if seed.state != State.REDIRECTED]
    if not ends or not all(seed.detail == WALL or seed.reason == Reason.LOGIN for seed in ends):
        return False
    from crawler_project.page.article import wording

    texts = set()
    for page in backend.store.pages.saved():
        body = backend.body_of(page.id, page.record) or b""
        document = Document(page.url, page.record.headers, body)
        if not is_login_wall(document):
            texts.add(wording(document) or page.record.sha256)
        if len(texts) > BESIDE_A_WALL:
            return False
    rejected = backend.store.queries.count([State.HELD, State.PASSED], None, None)
    return len(texts) + rejected <= len(ends) + BESIDE_A_WALL


def _how_it_finished(store: Store) -> tuple[str, DowserError | None]:
    budget, seeds = store.notes.max_pages, store.urls.seeds()
    spent = budget is not None and store.notes.budget_used >= budget
    stopped = "finished" if not store.urls.has_queued() else "budget" if spent else "unreachable"
    problems = {host.id: host.problem for host in store.hosts.all() if host.problem}
    ends = [seed for seed in seeds if seed.state != State.REDIRECTED] or seeds
    causes = [f"  {seed.url}: {_cause(seed, problems)}" for seed in ends[:SEEDS_SHOWN]]
    if not any(seed.standing in _ANSWERED for seed in seeds) and not store.pages.newest(1):
        return stopped, DowserError("\n".join(["No seed answered with a page:", *causes]))
    if stopped == "unreachable" and all(seed.host in problems for seed in ends):
        advice = "The site stopped answering. Run the same command later to go on:"
        return stopped, DowserError("\n".join([advice, *causes]))
    return stopped, None


def _cause(seed: Node, problems: dict[int, str]) -> str:
    if seed.host in problems:
        return problems[seed.host]
    if seed.reason is None:
        return "redirects in a circle" if seed.target else "not reached within the budget"
    meaning, remedy = describe(seed.reason)
    return f"{seed.reason}: {seed.detail or meaning}" + (f" ({remedy})" if remedy else "")
