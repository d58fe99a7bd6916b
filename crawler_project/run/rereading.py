"""Reads saved pages again when a limit that cut them, or one of their links, has been raised."""

from dataclasses import astuple

from crawler_project.frontier.linker import Linker
from crawler_project.model import BodyReader, Node, State, Via
from crawler_project.page.document import Document
from crawler_project.page.markup_limits import PageLimits
from crawler_project.reasons import READ_IN_PART, Reason
from crawler_project.store.store import Store


def reread(store: Store, linker: Linker, limits: PageLimits, body_of: BodyReader) -> None:
    notes, length = store.notes, linker.admission.max_length
    old_length = notes.rules["admission"][4] if notes.rules else length
    with store.edit():
        due, ids = set[int](), set[int]()
        if notes.page_limits != list(astuple(limits)):
            due |= {node.id for node in store.urls.with_reasons(READ_IN_PART)}
        if old_length and not 0 < length <= old_length:
            # Only the start of these was stored, so they must be found again.
            cut = [
                n
                for n in store.urls.with_reasons([Reason.URL_TOO_LONG])
                if len(n.url) == old_length + 1
            ]
            ids = {node.id for node in cut}
            due |= {*store.links.pages_linking_to(ids), *(node.parent or 0 for node in cut)}
            due |= {start for start, end in store.links.redirects().items() if end in ids}
            store.urls.remove(ids)
        for node in store.urls.by_ids(due) if due else ():
            page = store.pages.get(node.id)
            if page and (body := body_of(page.id, page.record)) is not None:
                _link_again(
                    store, linker, node, Document(node.url, page.record.headers, body, limits), ids
                )
            elif node.state > State.REFUSED:
                store.fetch_again(node)
        store.note(page_limits=list(astuple(limits)))


def _link_again(
    store: Store, linker: Linker, node: Node, document: Document, cut: set[int]
) -> None:
    (before,) = store.links.of([node.id])
    counted = set(before.targets) - cut
    via = Via.LINK if before.followed else Via.NOFOLLOW
    private = store.hosts.by_ids([node.host])[0].trusted
    edges, out_degree = linker.connect(
        node, linker.tidy(node, document.links), via, private=private
    )
    linker.scorer.catch_up(node, [e for e in edges if e.target.id not in counted], out_degree)
    store.urls.move(node, node.state, document.limit)
