"""How soon each order would have collected a crawl's important and relevant pages."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from crawler_project.errors import DowserError, UserCode
from crawler_project.model import Via
from crawler_project.orders import load_order, order_paths
from crawler_project.orders.ranking import pagerank
from crawler_project.reports.replay import LinkGraph, Replay
from crawler_project.store.links import OutLinks
from crawler_project.store.store import Store

ACTUAL, IDEAL = "this crawl", "best possible"

Curves = dict[str, list[float]]  # for each order, the share collected after each page


@dataclass
class Comparison:
    pages: int
    unfetched: int  # URLs that were found within scope, and whose links are not known
    measures: dict[str, Curves]


def compare_orders(store: Store, settings: Mapping[str, Any]) -> Comparison:
    graph = _link_graph(store)
    if not graph.pages:
        raise DowserError("This crawl has fetched no page yet, so there is nothing to compare.")
    sequences = {}
    for name in order_paths(settings):
        with UserCode(f"The order {name}"):
            sequences[name] = Replay(graph, load_order(name, settings)).run()
    sequences[ACTUAL] = list(graph.pages)
    values = {"PageRank": pagerank(graph.links.items(), graph.pages)}
    relevant = [page.id for page in store.pages.saved() if page.relevance is not None]
    if relevant:
        values["relevant pages"] = dict.fromkeys(relevant, 1 / len(relevant))
    measures = {name: _curves(sequences, value) for name, value in values.items()}
    return Comparison(len(graph.pages), store.queries.unexplored(), measures)


def _curves(sequences: dict[str, list[int]], value: dict[int, float]) -> Curves:
    ideal = sorted(sequences[ACTUAL], key=lambda id_: -value.get(id_, 0))
    return {
        name: list(accumulate(value.get(id_, 0) for id_ in ids))
        for name, ids in (sequences | {IDEAL: ideal}).items()
    }


def _link_graph(store: Store) -> LinkGraph:
    nodes = list(store.urls.fetched())
    pages = {node.id: (node.url, node.host) for node in nodes}
    ends, links, roles = store.links.redirects(), {}, {}
    for row in store.links.all():
        if row.followed and row.page in pages:
            kept = _links_among(row, pages, ends)
            links[row.page], roles[row.page] = list(kept), bytes(kept.values())
    starts = [node.id for node in nodes if node.parent not in pages]
    seeds = {node.id for node in nodes if node.via == Via.SEED}
    return LinkGraph(pages, links, roles, starts, seeds)


def _links_among(row: OutLinks, pages: Container[int], ends: dict[int, int]) -> dict[int, int]:
    pairs = zip((ends.get(id_, id_) for id_ in row.targets), row.roles, strict=True)
    return {id_: role for id_, role in pairs if id_ in pages and id_ != row.page}
