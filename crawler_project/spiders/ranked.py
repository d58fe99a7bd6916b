from collections.abc import Mapping
from typing import Any

from crawler_project.config.arguments import Arguments, arguments_of
from crawler_project.config.config import Strategy
from crawler_project.config.values import one_of
from crawler_project.orders import RANKED, load_order
from crawler_project.spiders.base import DowserSpider


class RankedSpider(DowserSpider):
    """The most important URL first, by the order that `by` names."""

    name = "ranked"
    strategy_arguments = arguments_of(name)

    def strategy(self, given: Arguments, settings: Mapping[str, Any]) -> Strategy:
        names = {name.lower(): name for name in [*RANKED, *settings["ORDERS"]]}
        by = names[one_of(names)("by", given.by or "importance")]
        return Strategy(load_order(by, settings), identity={"by": by})
