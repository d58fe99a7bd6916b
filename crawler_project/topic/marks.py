"""The user's marks during a run. An example is a mark that is given before its page has come."""

import logging
from collections.abc import Iterable

from crawler_project.errors import DowserError
from crawler_project.model import BodyReader, Node, Result, State
from crawler_project.page.document import Document
from crawler_project.store.store import Store

logger = logging.getLogger(__name__)


class Marks:
    def __init__(self, store: Store, examples: Iterable[str], body_of: BodyReader) -> None:
        self._store, self._body_of = store, body_of
        self._awaited, self._found = set(examples), 0
        self.reload()

    def reload(self) -> None:
        self._marks = self._store.ratings.marks()

    def current(self) -> dict[int, bool]:
        for url in sorted(self._awaited):
            node = self._store.urls.find(url)
            node = node and self._store.urls.end_of(node)
            if node and (node.state > State.ACTIVE or node.is_revisit):
                self._awaited.remove(url)
                self._take_example(url, node)
        return self._marks

    def _take_example(self, url: str, node: Node) -> None:
        store = self._store
        if node.result != Result.PAGE or self.document(node.id) is None:
            cause = store.queries.standing(node)[1] or "it is not kept; refresh the crawl"
            logger.warning("The example %s cannot be used: %s.", url, cause)
        else:
            self._found += 1
            if url not in store.notes.examples:  # or else the user may have changed its mark since
                self._marks[node.id] = True
                with store.edit():
                    store.ratings.mark({node.id: True})
                    store.note(rated=0, examples=store.notes.examples | {url: node.id})
        if not (self._awaited or self._found or store.notes.identity["topic"]):
            raise DowserError("No example can be used, and there is no topic to go by.")

    def document(self, id_: int) -> Document | None:
        return kept_document(self._store, self._body_of, id_)


def kept_document(store: Store, body_of: BodyReader, id_: int) -> Document | None:
    page = store.pages.latest(id_)
    body = body_of(page) if page else None
    return Document.of(page, body) if page and body is not None else None
