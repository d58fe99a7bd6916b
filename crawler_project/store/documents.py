"""Questions that are answered by reading the saved pages again."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from crawler_project.model import BodyReader, StoredPage
from crawler_project.page import media
from crawler_project.page.document import Document
from crawler_project.page.selectors import Selectors
from crawler_project.store.store import Store


def html_documents(store: Store, body_of: BodyReader) -> Iterator[Document]:
    """These are the saved pages, and the rejected ones too if `body_of` can read them."""
    for page in filter(None, map(store.pages.latest, store.pages.ids())):
        body = body_of(page) if page.reading.content_type in media.HTML else None
        if body is not None:
            yield Document.of(page, body)


def find_copies(store: Store, body_of: BodyReader, selectors: Selectors) -> dict[int, str]:
    """For each page that says the same as another, this gives the URL that stands for both."""
    copies: dict[int, str] = {}
    for ids in store.pages.sharing_a_title():
        alike = defaultdict(list)
        for page in filter(None, map(store.pages.get, ids)):
            alike[_digest(page, body_of(page), selectors)].append(page)
        for pages in alike.values():
            named = {page.reading.canonical for page in pages}
            first = min(pages, key=lambda p: claim_to_be_first(p.url, named, is_a_view=p.is_view))
            copies |= {page.id: first.url for page in pages if page is not first}
    return copies


def claim_to_be_first(
    url: str, canonical: Collection[str | None], *, is_a_view: bool
) -> tuple[bool, bool, int]:
    """Among copies, the least stands for all: one that they call canonical, or the shortest."""
    return url not in canonical, is_a_view, len(url)


def _digest(page: StoredPage, body: bytes | None, selectors: Selectors) -> str:
    from crawler_project.page.article import readable

    article = readable(Document.of(page, body), selectors) if body else None
    return (article and article.digest) or page.fetch.sha256
