"""Reads pages again when a limit that cut them, or one of their links, has been raised."""

from dataclasses import astuple

from crawler_project.frontier.linker import Linker
from crawler_project.model import BodyReader, Node, Result, State, StoredPage, Via
from crawler_project.page.document import Document
from crawler_project.page.markup_limits import PageLimits
from crawler_project.reasons import OVER_A_PAGE_LIMIT, Reason
from crawler_project.store import turns
from crawler_project.store.store import Store

URL_LENGTH = 4  # its place among the stored rules of admission


def reread(store: Store, linker: Linker, limits: PageLimits, body_of: BodyReader) -> None:
    with store.edit():
        cut = _cut_urls(store, linker.admission.max_length)
        cut_ids = {node.id for node in cut}
        due = _sources_of(store, cut)
        if store.notes.page_limits != list(astuple(limits)):
            due.update(store.pages.cut_by(OVER_A_PAGE_LIMIT))
        if cut:
            store.urls.remove(cut_ids)
        for node in store.urls.by_ids(due):
            page = store.pages.latest(node.id) if node.result == Result.PAGE else None
            body = body_of(page) if page else None
            if page and body is not None:
                document = Document(node.url, page.fetch.headers, body, limits)
                _link_again(store, linker, node, document, cut_ids)
                _note_limit(store, page, document)
            elif node.state == State.DONE:
                turns.fetch_again(store, node)
        store.note(page_limits=list(astuple(limits)))


def _cut_urls(store: Store, length: int) -> list[Node]:
    """Only the start of these was stored, so they must be found again."""
    old_length = store.notes.rules["admission"][URL_LENGTH] if store.notes.rules else length
    if not old_length or 0 < length <= old_length:
        return []
    too_long = store.urls.with_reasons([Reason.URL_TOO_LONG])
    return [node for node in too_long if len(node.url) == old_length + 1]


def _sources_of(store: Store, nodes: list[Node]) -> set[int]:
    if not nodes:
        return set()
    ids = {node.id for node in nodes}
    redirects = {start for start, end in store.links.redirects().items() if end in ids}
    return {*store.links.pages_linking_to(ids), *(node.parent or 0 for node in nodes), *redirects}


def _link_again(
    store: Store, linker: Linker, node: Node, document: Document, cut: set[int]
) -> None:
    (before,) = store.links.of([node.id])
    counted = set(before.targets) - cut
    via = Via.LINK if before.followed else Via.NOFOLLOW
    private = store.hosts.by_ids([node.host])[0].trusted
    links = linker.tidy(node, document.links)
    edges, out_degree = linker.connect(node, links, via, private=private)
    linker.scorer.catch_up(node, [e for e in edges if e.target.id not in counted], out_degree)


def _note_limit(store: Store, page: StoredPage, document: Document) -> None:
    if page.reading.cut_by in OVER_A_PAGE_LIMIT:
        page.reading.cut_by = document.limit
    store.versions.replace(page.id, page.fetch.number, page.fetch, page.reading)
