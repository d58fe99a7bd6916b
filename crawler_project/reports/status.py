"""How a crawl stands, read from its store."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict, cast

from crawler_project.details import sentence, value_in
from crawler_project.reasons import GUESSES, Reason
from crawler_project.store.notes import Round
from crawler_project.store.queries import Standing
from crawler_project.store.store import Store, Worker

_KEYS = {Standing.IRRELEVANT.value: "not_relevant", Standing.READ.value: "other"}
_OF_EACH_HOST = ("saved", "queued", "failed", "refused")


class Skipped(TypedDict):
    """These are the URLs that one guess has left unfetched."""

    pattern: str
    count: int
    example: str
    reason: str
    evidence: str


class Status(TypedDict):
    """What `status --json` prints."""

    crawl: dict[str, str]
    running: bool
    stopped: str | None
    fetched: int
    max_pages: int | None
    max_depth: int | None
    queued: int
    saved: int
    failed: int
    refused: int
    redirected: int
    not_relevant: int
    unlinked: int
    other: int
    bytes: int
    assets: int
    asset_bytes: int
    failed_by_reason: dict[str, int]
    refused_by_reason: dict[str, int]
    read_in_part: dict[str, int]
    skipped: int
    skipped_patterns: list[Skipped]
    script_shells: int
    no_browser: str | None
    refresh: Round | None
    refreshed_at: str | None
    oldest_copy: str | None  # when the page that has gone longest unchecked was last checked
    hosts: dict[str, dict[str, Any]]
    near_misses: NotRequired[Mapping[str, Any]]
    workers: NotRequired[list[dict[str, Any]]]


class _Counts:
    def __init__(self, store: Store) -> None:
        self.totals = Counter[str]()
        self.reasons: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.by_host: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for host, standing, reason, count in store.queries.counts():
            self.totals[standing] += count
            self.by_host[host][standing] += count
            if reason:
                self.reasons[standing][reason] += count

    def by_reason(self, standing: Standing) -> dict[str, int]:
        return dict(self.reasons[standing].most_common())


def read_status(store: Store, *, running: bool = False, has_ended: bool = False) -> Status:
    """A run that `has_ended` tells how, whatever other workers still do."""
    notes, counts = store.notes, _Counts(store)
    workers = None if has_ended else store.workers()
    running = (running and not notes.stopped) or bool(workers)
    skipped = _skipped(store, counts)
    status: dict[str, Any] = {
        "crawl": {key: value for key, value in notes.identity.items() if value},
        "running": running,
        "stopped": None if running else notes.stopped or "killed",
        "fetched": notes.budget_used,
        "max_pages": notes.max_pages,
        "max_depth": notes.max_depth,
        **{_KEYS.get(each, each.value): counts.totals[each] for each in Standing},
        "bytes": store.pages.size(),
        **dict(zip(("assets", "asset_bytes"), store.referrals.asset_totals(), strict=True)),
        "failed_by_reason": counts.by_reason(Standing.FAILED),
        "refused_by_reason": counts.by_reason(Standing.REFUSED),
        "read_in_part": counts.by_reason(Standing.SAVED),
        "skipped": sum(each["count"] for each in skipped),
        "skipped_patterns": skipped,
        "script_shells": sum(each[Reason.NEEDS_BROWSER] for each in counts.reasons.values()),
        "no_browser": notes.no_browser,
        "refresh": notes.refresh,
        **_freshness(store),
        "hosts": _hosts(store, counts),
    }
    return cast(Status, status | _extras(store, status, workers))


def _freshness(store: Store) -> dict[str, str | None]:
    latest = next(reversed(store.changes.refreshes()), None)
    oldest = latest.report["oldest_copy"] if latest and latest.report else None
    return {"refreshed_at": latest.started_at if latest else None, "oldest_copy": oldest}


def _skipped(store: Store, counts: _Counts) -> list[Skipped]:
    if counts.reasons[Standing.REFUSED].keys().isdisjoint(GUESSES):
        return []
    return [
        Skipped(
            pattern=value_in(detail, "pattern"),
            count=count,
            example=example,
            reason=reason,
            evidence=sentence(detail),
        )
        for reason, detail, count, example in store.queries.skipped()
    ]


def _hosts(store: Store, counts: _Counts) -> dict[str, dict[str, Any]]:
    hosts: dict[str, dict[str, Any]] = {}
    for host in store.hosts.all():
        hosts[host.name] = {key: counts.by_host[host.id][key] for key in _OF_EACH_HOST}
        if host.problem:
            hosts[host.name]["problem"] = sentence(host.problem)
    return dict(sorted(hosts.items(), key=lambda pair: (-pair[1]["saved"], -pair[1]["queued"])))


def _extras(store: Store, status: dict[str, Any], workers: list[Worker] | None) -> dict[str, Any]:
    extras: dict[str, Any] = {}
    has_saved_nothing = status["not_relevant"] and not (status["saved"] or status["running"])
    if store.notes.order_name == "topic" and has_saved_nothing:
        from crawler_project.reports.near_misses import near_misses

        extras["near_misses"] = near_misses(store)
    if workers is not None:
        extras["workers"] = [{"name": n, "pages": p, "hosts": h} for n, p, h in workers]
    return extras
