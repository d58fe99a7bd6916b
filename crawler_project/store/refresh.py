"""A refresh: one more round over what has been fetched, with its own budget and tally."""

from crawler_project.frontier import boosts
from crawler_project.model import State
from crawler_project.reasons import Reason
from crawler_project.store import graph
from crawler_project.store.store import Store

OUTCOMES = ("new", "changed", "unchanged", "gone", "failed")


def is_refreshing(store: Store) -> bool:
    return bool(store.meta.get("refresh", {}).get("running"))


def budget_used(store: Store) -> int:
    used: int = store.meta["refresh"]["fetched"] if is_refreshing(store) else store.meta["fetched"]
    return used


def tally(store: Store, outcome: str) -> None:
    if is_refreshing(store):
        counts = store.meta["refresh"]
        store.note("refresh", counts | {outcome: counts[outcome] + 1})


def begin_refresh(store: Store) -> None:
    """Queues every fetched URL again, the most important first, unless that has been done."""
    if is_refreshing(store) or not store.meta.get("fetched"):
        return
    from crawler_project.orders.ranking import pagerank

    ranks = pagerank(graph.out_links(store.db))
    with store.edit():
        if is_refreshing(store):
            return
        store.note("refresh", {"running": True, "fetched": 0} | dict.fromkeys(OUTCOMES, 0))
        store.update_urls(
            "SET was = state, state = 0, bounces = 0, boost = CASE "
            f"WHEN state = {State.READ} THEN {boosts.SITEMAP} "
            f"WHEN state = {State.SAVED} THEN {boosts.REVISIT} ELSE {boosts.LAST} END "
            f"WHERE state > {State.REFUSED} OR reason = '{Reason.ROBOTS}'"
        )
        store.db.run_many(
            f"UPDATE urls SET boost = boost + ? WHERE id = ? AND was = {State.SAVED}",
            ((rank * 0.99, id_) for id_, rank in ranks.items()),
        )


def end_refresh(store: Store) -> None:
    """What the round did not reach stays as it was."""
    with store.edit():
        if is_refreshing(store):
            store.update_urls(
                "SET state = was, was = NULL, boost = 0, reason = CASE "
                f"WHEN state = {State.REFUSED} AND was != state THEN NULL ELSE reason END "
                "WHERE was IS NOT NULL"
            )
            store.note("refresh", store.meta["refresh"] | {"running": False})
