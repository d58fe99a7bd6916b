from collections.abc import Mapping
from typing import Any

from crawler_project.config.arguments import Arguments
from crawler_project.config.config import Strategy
from crawler_project.config.parameters import arguments_of
from crawler_project.orders import RANKED, load_order
from crawler_project.spiders.base import DowserSpider


class RankedSpider(DowserSpider):
    """The most important URL first, by the order that `by` names."""

    name = "ranked"
    strategy_arguments = arguments_of(name)

    def strategy(self, given: Arguments, settings: Mapping[str, Any]) -> Strategy:
        names = {name.lower(): name for name in [*RANKED, *settings["ORDERS"]]}
        by = names[given.choice("by", names, None) or "importance"]
        return Strategy(load_order(by, settings), identity={"by": by})
