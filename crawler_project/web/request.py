"""What a request asks for: which crawl, and which page of a list."""

import math
import re
from dataclasses import dataclass
from urllib.parse import urlencode

from flask import abort, current_app, redirect, request, url_for

from crawler_project.messages import _
from crawler_project.search.crawl_index import CrawlIndex
from crawler_project.search.engine import Engine, check_paging

_CRAWL_IN_A_QUERY = re.compile(r'(?i)(?<!\S)-?crawl:\s*(?:"[^"]+"|\S+)')


def engine() -> Engine:
    found: Engine = current_app.config["ENGINE"]
    return found


def chosen_crawl() -> CrawlIndex:
    crawls = engine().crawls
    name = request.args.get("crawl") or next(iter(crawls))
    if name not in crawls:
        abort(404, _("There is no such crawl."))
    return crawls[name]


def crawl_name() -> str | None:
    """In a folder of crawls, this is the one that the page is about. A search may be of all."""
    crawls = engine().crawls
    name = request.args.get("crawl") or None
    if request.endpoint != "dowser.search":
        name = name or next(iter(crawls))
    return name if len(crawls) > 1 and name in crawls else None


def switched_to(name: str | None) -> str:
    """This is the address of the same view of another crawl, or else of its overview."""
    if request.endpoint == "dowser.search":
        query = _CRAWL_IN_A_QUERY.sub("", request.args.get("q", "")).strip()
        return url_for("dowser.search", q=query or None, crawl=name)
    is_general = request.endpoint in ("reports.hosts", "reports.changes", "reports.unindexed")
    return url_for(
        request.endpoint if is_general and request.endpoint else "reports.overview", crawl=name
    )


def whole_number(name: str, default: int) -> int:
    text = request.args.get(name, str(default))
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else 0  # which is refused by name


@dataclass
class Paging:
    size: int
    last: int = 1

    def __post_init__(self) -> None:
        self.page = whole_number("page", 1)
        check_paging(self.size, self.page)
        self.start = (self.page - 1) * self.size
        self.part = slice(self.start, self.start + self.size)

    def over(self, total: int) -> "Paging":
        """A page past the end leads to the last."""
        self.last = max(1, math.ceil(total / self.size))
        if self.page > self.last:
            abort(redirect(self.link(self.last)))
        return self

    def link(self, page: int) -> str:
        return f"{request.path}?{urlencode(request.args.to_dict() | {'page': page})}"
