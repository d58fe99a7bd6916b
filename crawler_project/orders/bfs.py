from crawler_project.model import Node
from crawler_project.orders.base import Order


class BreadthFirst(Order):
    """Scores nothing itself, which leaves DEPTH_PRIORITY and first in, first out."""

    name = "bfs"
    rescores = False
    priority_scale = 1

    def explain(self, node: Node) -> dict[str, float]:
        return {}
