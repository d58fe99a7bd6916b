"""How a crawl stands, read from its store."""

from collections import Counter, defaultdict
from typing import Any

from crawler_project.model import State
from crawler_project.store.refresh import budget_used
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
WORKER_SILENCE = 20  # seconds


def read_status(store: Store, *, running: bool = False) -> dict[str, Any]:
    db, meta = store.db, store.meta
    totals: Counter[str] = Counter(dict.fromkeys(_COUNTED_AS.values(), 0))
    reasons: defaultdict[str, Counter[str]] = defaultdict(Counter)
    by_host: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for host, state, reason, count in _counts(store):
        totals[name := _COUNTED_AS[state]] += count
        by_host[host][name] += count
        if reason:
            reasons[name][reason] += count
    hosts = {
        name: {key: by_host[id_][key] for key in ("saved", "queued", "failed", "refused")}
        | ({"problem": problem} if problem else {})
        for id_, name, problem in db.run("SELECT id, name, problem FROM hosts")
    }
    status = {
        "crawl": {key: value for key, value in meta.get("identity", {}).items() if value},
        "running": running,
        "stopped": None if running else meta.get("stopped") or "killed",
        "fetched": budget_used(store) if meta else 0,
        "max_pages": meta.get("max_pages"),
        **totals,
        "bytes": int(db.one("SELECT sum(bytes) FROM pages WHERE held = 0") or 0),
        "failed_by_reason": dict(reasons["failed"].most_common()),
        "refused_by_reason": dict(reasons["refused"].most_common()),
        "read_in_part": dict(reasons["saved"].most_common()),
        "script_shells": meta.get("shells", 0),
        "refresh": meta.get("refresh"),
        "hosts": dict(sorted(hosts.items(), key=lambda h: (-h[1]["saved"], -h[1]["queued"]))),
    }
    if db.shared:
        status["workers"] = workers = _workers(store)
        status |= {"running": True, "stopped": None} if workers else {}
    return status


def _counts(store: Store) -> list[tuple[int, State, str | None, int]]:
    """The queue is most of a large crawl, and is counted from its index without a sort."""
    db = store.db
    revisits = store.meta.get("refresh", {}).get("running")
    rest = db.run(
        "SELECT host, coalesce(was, state), reason, count(*) FROM urls "
        f"{'' if revisits else 'WHERE state > 0'} GROUP BY 1, 2, 3"
    )
    queue = "SELECT host, 0, NULL, count(*) FROM urls WHERE state = 0 GROUP BY host"
    return rest if revisits else rest + db.run(queue)


def _workers(store: Store) -> list[dict[str, Any]]:
    rows = store.db.run(
        "SELECT name, pages, (SELECT count(*) FROM hosts WHERE worker = w.id) FROM workers w "
        "WHERE seen_at > ? ORDER BY name",
        (store.db.now() - WORKER_SILENCE,),
    )
    return [{"name": name, "pages": pages, "hosts": hosts} for name, pages, hosts in rows]
