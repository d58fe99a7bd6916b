"""How a crawl stands, read from its store."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict, cast

from crawler_project.model import State
from crawler_project.store.notes import Round
from crawler_project.store.store import Store

# How each state is counted. A page that waits for a revisit counts as what it was.
_COUNTED_AS = {
    State.QUEUED: "queued",
    State.ACTIVE: "queued",
    State.SAVED: "saved",
    State.FAILED: "failed",
    State.REFUSED: "refused",
    State.REDIRECTED: "redirected",
    State.PASSED: "not_relevant",
    State.HELD: "not_relevant",
    State.READ: "other",
}


class Status(TypedDict):
    """What `status --json` prints."""

    crawl: dict[str, str]
    running: bool
    stopped: str | None
    fetched: int
    max_pages: int | None
    queued: int
    saved: int
    failed: int
    refused: int
    redirected: int
    not_relevant: int
    other: int
    bytes: int
    failed_by_reason: dict[str, int]
    refused_by_reason: dict[str, int]
    read_in_part: dict[str, int]
    closed_kinds: dict[str, int]
    script_shells: int
    refresh: Round | None
    hosts: dict[str, dict[str, Any]]
    near_misses: NotRequired[Mapping[str, Any]]
    workers: NotRequired[list[dict[str, Any]]]


def read_status(store: Store, *, running: bool = False, has_ended: bool = False) -> Status:
    """A run that `has_ended` tells how, whatever other workers still do."""
    notes = store.notes
    totals = dict.fromkeys(_COUNTED_AS.values(), 0)
    reasons: defaultdict[str, Counter[str]] = defaultdict(Counter)
    by_host: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for id_, state, reason, count in store.queries.counts(revisits=bool(notes.round)):
        totals[name := _COUNTED_AS[state]] += count
        by_host[id_][name] += count
        if reason:
            reasons[name][reason] += count
    hosts: dict[str, dict[str, Any]] = {
        host.name: {key: by_host[host.id][key] for key in ("saved", "queued", "failed", "refused")}
        | ({"problem": host.problem} if host.problem else {})
        for host in store.hosts.all()
    }
    workers = store.queries.workers() if store.shared else []
    status: dict[str, Any] = {
        "crawl": {key: value for key, value in notes.identity.items() if value},
        "running": (running := (running and not notes.stopped) or bool(workers and not has_ended)),
        "stopped": None if running else notes.stopped or "killed",
        "fetched": notes.budget_used,
        "max_pages": notes.max_pages,
        **totals,
        "bytes": store.pages.size(),
        "failed_by_reason": dict(reasons["failed"].most_common()),
        "refused_by_reason": dict(reasons["refused"].most_common()),
        "read_in_part": dict(reasons["saved"].most_common()),
        "closed_kinds": dict(store.queries.closed_kinds() if reasons["refused"]["kind"] else ()),
        "script_shells": notes.shells,
        "refresh": notes.refresh,
        "hosts": dict(sorted(hosts.items(), key=lambda h: (-h[1]["saved"], -h[1]["queued"]))),
    }
    if notes.order_name == "topic" and totals["not_relevant"] and not (totals["saved"] or running):
        from crawler_project.reports.near_misses import near_misses

        status["near_misses"] = near_misses(store)
    if store.shared and not has_ended:
        status["workers"] = [{"name": w[0], "pages": w[1], "hosts": w[2]} for w in workers]
    return cast(Status, status)
