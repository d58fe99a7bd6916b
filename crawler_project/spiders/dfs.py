from collections.abc import Mapping
from typing import Any

from crawler_project.config.arguments import Arguments
from crawler_project.config.config import Strategy
from crawler_project.orders.dfs import DepthFirst
from crawler_project.spiders.base import DowserSpider


class DfsSpider(DowserSpider):
    """The first unvisited link of the page fetched last."""

    name = "dfs"

    def strategy(self, given: Arguments, settings: Mapping[str, Any]) -> Strategy:
        return Strategy(DepthFirst(settings))
