from collections.abc import Sequence

from crawler_project.model import Edge, Link, Node
from crawler_project.orders.base import Order


class Opic(Order):
    """Most cash first, after Abiteboul, Preda and Cobena (2003).

    No page is fetched twice, so cash for a fetched page, or with nowhere to go, lies in `spent`.
    """

    name = "opic"
    priority_scale = 1_000_000_000

    def start(self, node: Node) -> None:
        node.weight += 1.0

    def visit(self, page: Node, edges: Sequence[Edge], out_degree: int) -> None:
        share = page.weight / max(out_degree, 1)
        for _, target in edges:
            target.weight += share
        self.state["spent"] = self.state.get("spent", 0.0) + page.weight - share * len(edges)
        page.memo, page.weight = repr(page.weight), 0.0

    def catch_up(self, page: Node, edges: Sequence[Edge], out_degree: int) -> None:
        for _, target in edges:
            share = float(page.memo or 0) / out_degree
            target.weight += share
            self.state["spent"] = self.state.get("spent", 0.0) - share

    def forward(self, source: Node, target: Node) -> None:
        self.visit(source, [Edge(Link(target.url), target)], 1)

    def explain(self, node: Node) -> dict[str, float]:
        return {"cash": node.weight or float(node.memo or 0)}
