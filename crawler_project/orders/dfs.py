from collections.abc import Sequence

from crawler_project.model import Edge, Node
from crawler_project.orders.base import Order


class DepthFirst(Order):
    """The first unvisited link of the page fetched last."""

    name = "dfs"
    seeds_first = False

    def visit(self, page: Node, edges: Sequence[Edge], out_degree: int) -> None:
        turn = self.state["pages"] = self.state.get("pages", 0) + 1
        for position, (_, target) in enumerate(edges):
            target.weight = turn - position / len(edges)

    def catch_up(self, page: Node, edges: Sequence[Edge], out_degree: int) -> None:
        turn = min(page.turn or 0, self.state.get("pages", 0))
        for position, (_, target) in enumerate(edges):
            target.weight = max(target.weight, turn - position / len(edges))

    def forward(self, source: Node, target: Node) -> None:
        target.weight = max(target.weight, source.weight)

    def explain(self, node: Node) -> dict[str, float]:
        return {"how recently it was linked": node.weight}
