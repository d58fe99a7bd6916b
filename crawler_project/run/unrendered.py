"""Has pages fetched again once they can be rendered, or rendered further."""

from collections.abc import Collection

from crawler_project.model import BodyReader, State, StoredPage
from crawler_project.page.document import Document
from crawler_project.page.shells import is_a_shell
from crawler_project.reasons import NoBrowser, Reason
from crawler_project.store import turns
from crawler_project.store.store import Store


def catch_up_on_rendering(
    store: Store, obstacle: NoBrowser | None, steps: int, body_of: BodyReader
) -> None:
    with store.edit():
        if store.notes.render_steps is None:  # no run has looked for shells yet
            _mark_shells(store, body_of)
        if obstacle is None:
            reasons = [Reason.NEEDS_BROWSER, Reason.BROKE_OFF]
            if steps > (store.notes.render_steps or 0):
                reasons.append(Reason.MORE_TO_LOAD)
            render_again(store, store.pages.cut_by(reasons))
            store.urls.reopen(None, Reason.NEEDS_BROWSER, None)
        store.note(no_browser=obstacle and obstacle.value, render_steps=steps)


def render_again(store: Store, ids: Collection[int]) -> None:
    with store.edit():
        for node in store.urls.by_ids(ids):
            page = store.pages.latest(node.id)
            if page and node.state == State.DONE and node.has_links:
                _mark(store, page)
                turns.revisit_for_free(store, node)


def _mark_shells(store: Store, body_of: BodyReader) -> None:
    for page in filter(None, map(store.pages.latest, store.pages.ids())):
        document = Document.of(page, body_of(page) or b"")
        if document.is_html and is_a_shell(document):
            _mark(store, page)


def _mark(store: Store, page: StoredPage) -> None:
    if not page.fetch.rendered:
        page.reading.cut_by = Reason.NEEDS_BROWSER
        store.versions.replace(page.id, page.fetch.number, page.fetch, page.reading)
