"""The stored link graph, read with redirects resolved."""

from collections.abc import Iterator, Sequence

from crawler_project.model import State
from crawler_project.store.database import Database
from crawler_project.store.pages import unpack


def redirects(db: Database) -> dict[int, int]:
    """Where each URL that stands for another ends up."""
    hops = dict(db.run("SELECT id, target FROM urls WHERE target IS NOT NULL"))
    ends = {}
    for start, end in hops.items():
        seen = {start}
        while end in hops and end not in seen:
            seen.add(end)
            end = hops[end]
        ends[start] = end
    return ends


def out_links(db: Database) -> Iterator[tuple[int, Sequence[int]]]:
    """Each fetched page with its distinct targets, less those that were refused."""
    ends = redirects(db)
    refused = {id_ for (id_,) in db.run("SELECT id FROM urls WHERE state = ?", (State.REFUSED,))}
    for page, blob in db.stream("SELECT id, targets FROM links"):
        targets = set(unpack(blob))
        if moved := targets & ends.keys():
            targets = (targets - moved) | {ends[id_] for id_ in moved}
        targets.discard(page)
        yield page, list(targets - refused)
