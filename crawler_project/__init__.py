"""Dowser: a crawler that fetches what matters first, and a search engine for what it finds.

The names in `__all__` are the public Python interface. Each is imported on first use, so that
a crawl loads nothing of search.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from crawler_project.version import __version__ as __version__

if TYPE_CHECKING:
    from crawler_project.api import Crawl, Page, crawl, open_crawl
    from crawler_project.errors import DowserError
    from crawler_project.orders import Order
    from crawler_project.spiders.bfs import BfsSpider
    from crawler_project.spiders.dfs import DfsSpider
    from crawler_project.spiders.focused import FocusedSpider
    from crawler_project.spiders.ranked import RankedSpider

__all__ = ["Crawl", "DowserError", "Order", "Page", "crawl", "open_crawl"]
__all__ += ["BfsSpider", "DfsSpider", "FocusedSpider", "RankedSpider"]

_HOMES = {
    "Order": "orders",
    "BfsSpider": "spiders.bfs",
    "DfsSpider": "spiders.dfs",
    "FocusedSpider": "spiders.focused",
    "RankedSpider": "spiders.ranked",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
