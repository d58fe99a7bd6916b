"""Crawl orders. Each is imported only when it is used."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from crawler_project.errors import UsageError, UserCode
from crawler_project.orders.base import Order

__all__ = ["RANKED", "Order", "load_order", "order_paths", "order_settings"]

RANKED = {
    "importance": f"{__name__}.importance.Importance",
    "backlinks": f"{__name__}.backlinks.Backlinks",
    "pagerank": f"{__name__}.pagerank.PageRank",
    "opic": f"{__name__}.opic.Opic",
    "big-sites": f"{__name__}.big_sites.BigSites",
}
_PLAIN = {"bfs": f"{__name__}.bfs.BreadthFirst", "dfs": f"{__name__}.dfs.DepthFirst"}


def order_paths(settings: Mapping[str, Any]) -> dict[str, str]:
    return {**_PLAIN, **RANKED, **settings["ORDERS"]}


def order_settings(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Those that the built-in orders read."""
    return {k: v for k, v in settings.items() if k.startswith(("IMPORTANCE_", "BACKLINKS_"))}


def load_order(name: str, settings: Mapping[str, Any]) -> Order:
    paths = order_paths(settings)
    try:
        found = resolve_name(paths[name]) if isinstance(paths[name], str) else paths[name]
    except (ImportError, AttributeError, ValueError) as error:
        raise UsageError(f"ORDERS: cannot load {paths[name]!r}: {error}") from None
    if not (isinstance(found, type) and issubclass(found, Order)):
        raise UsageError(f"ORDERS: {paths[name]!r} is not a subclass of crawler_project.Order")
    with UserCode(f"The order {found.__name__}"):
        return found(settings)
