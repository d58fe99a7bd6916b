"""Watches for the user's example pages, through any redirects, to show them to the order."""

import logging
from collections.abc import Iterable

from crawler_project.errors import DowserError
from crawler_project.model import KEPT, BodyReader, Node, State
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
            if (node := self._end_of(url)) is None or node.standing <= State.ACTIVE:
                continue
            self._awaited.remove(url)
            if document := self._document(node):
                arrived[node.id] = document
                if node.standing == State.HELD:  # it was rated before it was an example
                    self._store.note(rated=0)
            else:
                cause = node.reason or node.detail or "it is no longer held; refresh the crawl"
                logger.warning("The example %s cannot be used: %s.", url, cause)
            self._found += bool(document)
            if not (self._awaited or self._found or self._store.notes.identity["topic"]):
                raise DowserError("No example can be used, and there is no topic to go by.")
        return arrived

    def _end_of(self, url: str) -> Node | None:
        node, seen = self._store.urls.find(url), set[int]()
        while node and node.target and node.id not in seen:
            seen.add(node.id)
            (node,) = self._store.urls.by_ids([node.target])
        return node

    def _document(self, node: Node) -> Document | None:
        pages, is_held = self._store.pages, node.standing == State.HELD
        if node.standing not in KEPT or not (page := pages.get(node.id, held=is_held)):
            return None
        body = pages.body(node.id) if is_held else self._body_of(node.id, page.record)
        return None if body is None else Document(node.url, page.record.headers, body)
