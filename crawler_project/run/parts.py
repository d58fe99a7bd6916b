"""Hands each Scrapy component the parts that its constructor names, and no others."""

from inspect import signature
from typing import Self, TypeVar

from scrapy.crawler import Crawler

_T = TypeVar("_T")


def provide(crawler: Crawler, *parts: object) -> None:
    vars(crawler).setdefault("dowser_parts", []).extend(parts)


def part(crawler: Crawler, kind: type[_T]) -> _T:
    parts = (crawler, crawler.settings, crawler.spider, *vars(crawler)["dowser_parts"])
    return next(found for found in parts if isinstance(found, kind))


class Component:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        wanted = signature(cls).parameters.values()
        return cls(*(part(crawler, parameter.annotation) for parameter in wanted))
