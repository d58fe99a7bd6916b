"""Watches for the user's example pages, through any redirects, to show them to the order."""

import logging
from collections.abc import Iterable

from crawler_project.errors import DowserError
from crawler_project.model import BodyReader, Node, Result, State
from crawler_project.page.document import Document
from crawler_project.store.store import Store

logger = logging.getLogger(__name__)


class Examples:
    def __init__(self, store: Store, urls: Iterable[str], body_of: BodyReader) -> None:
        self._store, self._body_of = store, body_of
        self._awaited, self._found = set(urls), 0

    def new(self) -> dict[int, Document]:
        arrived = {}
        for url in sorted(self._awaited):
            node = self._store.urls.find(url)
            node = node and self._store.urls.end_of(node)
            if node is None or (node.state <= State.ACTIVE and not node.is_revisit):
                continue
            self._awaited.remove(url)
            document = self._document(url, node)
            if document:
                arrived[node.id] = document
                self._found += 1
            self._check_that_one_is_left()
        return arrived

    def _check_that_one_is_left(self) -> None:
        if not (self._awaited or self._found or self._store.notes.identity["topic"]):
            raise DowserError("No example can be used, and there is no topic to go by.")

    def _document(self, url: str, node: Node) -> Document | None:
        page = self._store.pages.latest(node.id) if node.result == Result.PAGE else None
        body = self._body_of(page) if page else None
        if page is None or body is None:
            cause = self._store.queries.standing(node)[1] or "it is not kept; refresh the crawl"
            logger.warning("The example %s cannot be used: %s.", url, cause)
            return None
        if not page.is_listed:  # it was rated before it was an example
            self._store.note(rated=0)
        return Document(node.url, page.fetch.headers, body)
