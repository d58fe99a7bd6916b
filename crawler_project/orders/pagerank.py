from collections.abc import Sequence

from crawler_project.model import Edge, Node
from crawler_project.orders.base import Graph, Order
from crawler_project.orders.ranking import DAMPING, pagerank

MIN_INTERVAL = 5  # pages between two computations
GROWTH = 0.15  # at least this share of the pages so far, so the total cost stays linear
NODES_PER_PAGE = 200  # and long enough to spread the cost of a large queue


class PageRank(Order):
    """PageRank over fetched and queued pages, scaled so that the mean is 1."""

    name = "pagerank"

    def start(self, node: Node) -> None:
        node.weight += 1.0

    def visit(self, page: Node, edges: Sequence[Edge], out_degree: int) -> None:
        self.state["pages"] = self.state.get("pages", 0) + 1
        self.catch_up(page, edges, out_degree)

    def catch_up(self, page: Node, edges: Sequence[Edge], out_degree: int) -> None:
        for _, target in edges:
            target.weight += DAMPING * page.weight / out_degree

    def revise(self, graph: Graph) -> None:
        pages = self.state.get("pages", 0)
        if pages < self.state.get("due", MIN_INTERVAL):
            return
        waiting = graph.waiting()
        ranks = pagerank(graph.out_links(), waiting)
        interval = max(MIN_INTERVAL, pages * GROWTH, len(ranks) / NODES_PER_PAGE)
        self.state["due"] = pages + interval
        graph.reweigh((id_, ranks[id_] * len(ranks), None) for id_ in waiting)

    def explain(self, node: Node) -> dict[str, float]:
        return {"PageRank (mean 1)": node.weight}
