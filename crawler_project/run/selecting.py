"""Applies a run's selectors to the pages that earlier runs have kept, with no fetch."""

import logging
from dataclasses import asdict

from crawler_project.model import BodyReader
from crawler_project.page.document import Document
from crawler_project.page.selectors import Selectors
from crawler_project.store.documents import html_documents
from crawler_project.store.store import Store

logger = logging.getLogger(__name__)


def apply_selectors(store: Store, selectors: Selectors, body_of: BodyReader) -> None:
    before = store.selectors
    if selectors == before:
        return
    with store.edit():
        for id_ in store.pages.ids() if selectors.fields != before.fields else ():
            page = store.pages.latest(id_)
            assert page is not None
            document = Document.of(page, body_of(page) or b"")
            own = {k: v for k, v in page.reading.fields.items() if k not in before.fields}
            page.reading.fields = own | selectors.values_in(document)
            store.versions.replace(id_, page.fetch.number, page.fetch, page.reading)
        store.note(selectors=asdict(selectors), listing=None)
        store.count("revision")


def warn_of_idle_selectors(store: Store, body_of: BodyReader) -> None:
    for remark in store.selectors.unmatched(html_documents(store, body_of)):
        logger.warning("%s", remark)
