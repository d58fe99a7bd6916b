"""Why a run stopped, and whether it did its job."""

from dataclasses import dataclass
from typing import Any

from crawler_project.errors import DowserError
from crawler_project.model import Node, State
from crawler_project.reasons import describe
from crawler_project.run.job import Job
from crawler_project.store.refresh import budget_used
from crawler_project.store.store import Store

SEEDS_SHOWN = 5
INTERRUPTED_STATUS = 130
_ANSWERED = (State.SAVED, State.PASSED, State.HELD, State.READ)


@dataclass
class Conclusion:
    job: Job
    stopped: str
    status: dict[str, Any] | None = None
    in_folder: bool = False
    error: DowserError | None = None

    @property
    def exit_status(self) -> int:
        if self.error:
            return self.error.exit_status
        return INTERRUPTED_STATUS if self.stopped == "interrupted" else 0


def conclude(conclusion: Conclusion, store: Store, seeds: list[Node], reason: str) -> None:
    if reason != "finished":
        conclusion.stopped = "interrupted" if reason == "shutdown" else reason
        return
    budget = conclusion.job.max_pages
    waiting = store.db.one("SELECT 1 FROM urls WHERE state = 0 LIMIT 1")
    spent = budget is not None and budget_used(store) >= budget
    conclusion.stopped = "finished" if not waiting else "budget" if spent else "unreachable"
    problems = dict(store.db.run("SELECT id, problem FROM hosts WHERE problem IS NOT NULL"))
    ends = [seed for seed in seeds if seed.state != State.REDIRECTED] or seeds
    causes = [f"  {seed.url}: {_cause(seed, problems)}" for seed in ends[:SEEDS_SHOWN]]
    if not any(seed.state in _ANSWERED or seed.was in _ANSWERED for seed in seeds) and (
        store.db.one("SELECT 1 FROM pages LIMIT 1") is None
    ):
        conclusion.error = DowserError("\n".join(["No seed answered with a page:", *causes]))
    elif conclusion.stopped == "unreachable" and all(seed.host in problems for seed in ends):
        advice = "The site stopped answering. Run the same command later to go on:"
        conclusion.error = DowserError("\n".join([advice, *causes]))


def _cause(seed: Node, problems: dict[int, str]) -> str:
    if seed.host in problems:
        return problems[seed.host]
    if seed.reason is None:
        return "redirects in a circle" if seed.target else "not reached within the budget"
    meaning, remedy = describe(seed.reason)
    return f"{seed.reason}: {seed.detail or meaning}" + (f" (see {remedy})" if remedy else "")
