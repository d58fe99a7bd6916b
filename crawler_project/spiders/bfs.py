from collections.abc import Mapping
from typing import Any

from scrapy.settings import BaseSettings

from crawler_project.config.arguments import Arguments
from crawler_project.config.config import Strategy
from crawler_project.orders.bfs import BreadthFirst
from crawler_project.spiders.base import DowserSpider


class BfsSpider(DowserSpider):
    """Least depth first, and first in, first out among equals."""

    name = "bfs"

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        settings.set("DEPTH_PRIORITY", 1, "spider")  # a subclass would replace custom_settings
        super().update_settings(settings)

    def strategy(self, given: Arguments, settings: Mapping[str, Any]) -> Strategy:
        return Strategy(BreadthFirst(settings))
