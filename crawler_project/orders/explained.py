import json

from crawler_project.model import Node
from crawler_project.orders.base import Order


class ExplainedScores(Order):
    """An order that keeps a score's main parts in the node's memo."""

    def explain(self, node: Node) -> dict[str, float]:
        parts: dict[str, float] = json.loads(node.memo or "{}")
        return parts | {"all else" if parts else "predicted": node.weight - sum(parts.values())}
