"""Queues many URLs again at once: for another try, or for the round of a refresh."""

from collections.abc import Collection, Mapping

from crawler_project.details import value_in
from crawler_project.model import Fetch, PriorityClass, Result, Role, State, StoredRequest, Via
from crawler_project.reasons import Reason
from crawler_project.store.links import unpack
from crawler_project.store.notes import CHANGES
from crawler_project.store.queries import UNLINKED
from crawler_project.store.store import Store
from crawler_project.store.urls import AGAIN_FIRST

_MAY_BE_REPEATED = f"request != {StoredRequest.SENT}"
_IS_SAVED = "id IN (SELECT id FROM pages WHERE is_listed = 1)"
_SET_DONE = f"SET state = {State.DONE}, priority_class = {PriorityClass.NORMAL}, priority = 0"
_LATEST_REASON = "(SELECT reason FROM fetches WHERE url_id = urls.id AND number = urls.fetches)"


def readmit(store: Store, reasons: Collection[str], patience: float) -> None:
    """Seeds, and what ended for these reasons, get their place in the budget back.

    A host that was down gets another try, unless it asked for longer than `patience`.
    """
    again = f"""SET state = {State.QUEUED}, result = {Result.NONE}, reason = NULL, detail = NULL,
        priority_class = {AGAIN_FIRST}, turn = NULL WHERE {_MAY_BE_REPEATED} AND (
        (state = {State.REFUSED} AND result = {Result.NONE}
            AND (via = {Via.SEED} OR reason IN ?)) OR
        (state = {State.DONE} AND result = {Result.FAILED}
            AND (via = {Via.SEED} OR {_LATEST_REASON} IN ?))
    )"""
    among = store.urls.among(reasons)
    store.urls.update_all(f"{again} AND turn IS NULL", among, among)
    store.count("fetched", -store.urls.update_all(f"{again} AND turn IS NOT NULL", among, among))
    store.urls.update_all("SET bounces = 0 WHERE bounces > 0")
    store.urls.reopen(None, Reason.LOGIN, None, PriorityClass.LAST)
    store.hosts.forgive(patience)


def ask_again(store: Store) -> None:
    """This queues all that has been fetched. Each page stays until another replaces it."""
    store.urls.update_all(
        f"SET state = {State.QUEUED}, turn = NULL, priority_class = {AGAIN_FIRST} "
        f"WHERE state = {State.DONE} AND {_MAY_BE_REPEATED}"
    )
    store.note(fetched=0, listing=None)


def begin_round(store: Store, ranks: Mapping[int, float]) -> None:
    """This queues every fetched URL again, the highest rank first, unless that has been done."""
    if store.notes.round:
        return
    store.note(refresh={"running": True, "fetched": 0} | dict.fromkeys(CHANGES, 0))
    store.note(new_links=0)
    store.changes.begin_refresh(store.notes.selectors)
    waiting = f"state = {State.QUEUED} AND is_new = 1"
    store.urls.update_all(f"SET priority_class = {PriorityClass.NEW} WHERE {waiting}")
    store.urls.update_all(  # which makes them dormant
        f"SET state = {State.REFUSED}, reason = NULL, bounces = 0 "
        f"WHERE state = {State.DONE} AND role >= {Role.ASSET}"
    )
    store.urls.update_all(
        f"""SET state = {State.QUEUED}, bounces = 0, priority = 0, priority_class = CASE
        WHEN role >= {Role.ASSET} THEN {PriorityClass.RESOURCE}
        WHEN result = {Result.READ} THEN {PriorityClass.SITEMAP}
        WHEN {_IS_SAVED} THEN {PriorityClass.REVISIT} ELSE {PriorityClass.LAST} END
        WHERE (state = {State.DONE} OR reason = '{Reason.ROBOTS}') AND {_MAY_BE_REPEATED}"""
    )
    store.urls.rank_revisits(ranks)


def end_round(store: Store) -> None:
    """What the round did not reach stays as it was. At a host that is down, it has failed."""
    tally = store.notes.round
    if not tally:
        return
    unreached = f"state != {State.DONE} AND {_IS_SAVED}"
    _fail_at_dead_hosts(store, unreached)
    if store.notes.is_a_check:  # a check must not pass an old answer off as today's
        denied = f"reason = '{Reason.DENY}' AND result != {Result.NONE}"
        store.fetches.add_failures(denied, Fetch(reason=Reason.DENY))
        store.urls.update_all(f"SET fetches = fetches + 1 WHERE {denied}")
    skipped = store.urls.update_all(f"{_SET_DONE} WHERE {unreached} AND state = {State.QUEUED}")
    if skipped:
        tally["skipped"] = skipped
    store.urls.update_all(
        f"{_SET_DONE}, reason = CASE WHEN state = {State.REFUSED} THEN NULL ELSE reason END "
        f"WHERE state != {State.DONE} AND result != {Result.NONE}"
    )
    store.urls.update_all(
        f"SET state = {State.REFUSED}, priority_class = {PriorityClass.NORMAL} "
        f"WHERE state = {State.QUEUED} AND reason = '{Reason.ROBOTS}'"
    )
    store.urls.update_all(
        f"SET priority_class = {PriorityClass.NORMAL} WHERE priority_class = {PriorityClass.NEW}"
    )
    _mark_unlinked(store)
    store.note(refresh=tally | {"running": False})
    oldest = min((visits.checked for visits in store.fetches.visits()), default=None)
    store.changes.end_refresh({**tally, "running": False, "oldest_copy": oldest})


def _mark_unlinked(store: Store) -> None:
    """A failure no longer counts once the last link to it has been removed."""
    store.urls.update_all(f"SET reason = NULL WHERE reason = '{UNLINKED}'")
    unlinked = store.queries.failures_found_by_links()
    if not unlinked:
        return
    ends, linked = store.links.redirects(), set[int]()
    for blob in *store.links.packed()[1], *store.referrals.packed()[1]:
        linked.update(unpack(blob))
    linked.update(seed.id for seed in store.urls.seeds())
    unlinked -= linked | {ends[id_] for id_ in linked & ends.keys()}
    store.urls.update_all(
        f"SET reason = '{UNLINKED}' WHERE id IN ?", store.urls.among_ids(unlinked)
    )


def _fail_at_dead_hosts(store: Store, unreached: str) -> None:
    store.urls.flush()
    for host in store.hosts.all():
        if host.problem:
            which = f"{unreached} AND host = {host.id}"
            reason, cause = (value_in(host.problem, name) for name in ("reason", "cause"))
            store.fetches.add_failures(which, Fetch(reason=reason, detail=cause))
            failed = store.urls.update_all(f"{_SET_DONE}, fetches = fetches + 1 WHERE {which}")
            store.tally("failed", failed)
