import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from crawler_project.model import Edge, Node
from crawler_project.orders.base import Order

TYPICAL_LINKS = 20


class Importance(Order):
    """I = X·IB + Y·IL, after Cho, Garcia-Molina and Page (1998).

    IB counts backlinks, each weighted by the linking page's own importance. IL rates the address.
    """

    name = "importance"
    puts_off_below = 1.0

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self._x = float(settings["IMPORTANCE_BACKLINK_WEIGHT"])
        self._y = float(settings["IMPORTANCE_LOCATION_WEIGHT"])
        self._per_slash = float(settings["IMPORTANCE_SLASH_PENALTY"])
        rules = settings["IMPORTANCE_LOCATION_RULES"].items()
        self._rules = [(re.compile(rule, re.IGNORECASE), float(points)) for rule, points in rules]

    def start(self, node: Node) -> None:
        node.weight += 1.0

    def visit(self, page: Node, edges: Sequence[Edge], out_degree: int) -> None:
        # The logarithm keeps importance from compounding along a chain of pages.
        importance = 1.0 + math.log1p(max(0.0, self.score(page)))
        # One link among hundreds says less than one among a few.
        vote = importance * TYPICAL_LINKS / (out_degree + TYPICAL_LINKS / 4)
        for _, target in edges:
            target.weight += vote

    catch_up = visit

    def score(self, node: Node) -> float:
        return self._x * node.weight + self._y * self._location(node)

    def explain(self, node: Node) -> dict[str, float]:
        return {
            "backlinks (X·IB)": self._x * node.weight,
            "address (Y·IL)": self._y * self._location(node),
        }

    def _location(self, node: Node) -> float:
        url = node.url
        points = sum(points for rule, points in self._rules if rule.search(url))
        return points - self._per_slash * (url.count("/") - 3)
