"""Questions that are answered by reading the saved pages again."""

from collections.abc import Iterator

from crawler_project.model import BodyReader, StoredPage
from crawler_project.page import media
from crawler_project.page.document import Document
from crawler_project.page.selectors import Selectors
from crawler_project.store.store import Store


def html_documents(store: Store, body_of: BodyReader) -> Iterator[Document]:
    for page in store.pages.saved():
        body = body_of(page) if page.reading.content_type in media.HTML else None
        if body is not None:
            yield Document.of(page, body)


def find_copies(store: Store, body_of: BodyReader, selectors: Selectors) -> dict[int, str]:
    """For each page that says the same as another, this gives the URL that stands for both."""
    copies: dict[int, str] = {}
    for ids in store.pages.sharing_a_title():
        originals: dict[str, str] = {}
        for page in sorted(filter(None, map(store.pages.get, ids)), key=_claim_to_be_first):
            original = originals.setdefault(_digest(page, body_of(page), selectors), page.url)
            if original != page.url:
                copies[page.id] = original
    return copies


def _claim_to_be_first(page: StoredPage) -> tuple[bool, bool, int]:
    return page.reading.canonical != page.url, page.is_view, len(page.url)


def _digest(page: StoredPage, body: bytes | None, selectors: Selectors) -> str:
    from crawler_project.page.article import readable

    article = readable(Document.of(page, body), selectors) if body else None
    return (article and article.digest) or page.fetch.sha256
