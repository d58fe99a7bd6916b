"""Every version that a page has had."""

from collections.abc import Iterator
from dataclasses import dataclass

from crawler_project.errors import DowserError
from crawler_project.messages import _
from crawler_project.model import Node, Version
from crawler_project.page.article import Article, readable
from crawler_project.page.document import Document
from crawler_project.page.selectors import Selectors
from crawler_project.reports.differences import (
    a_version_is_missing,
    difference,
    nothing_to_compare,
)
from crawler_project.reports.explain import find_url
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store
from crawler_project.urls.passwords import hide_passwords


@dataclass(frozen=True)
class PageVersion:
    fetched_at: str | None  # when it was first seen
    sha256: str
    title: str
    text: str | None  # None if its body is lost
    diff: str | None = None  # against the version before


def page_with_history(store: Store, text: str) -> Node:
    """A URL that has only ever redirected stands for its target."""
    node = find_url(store, text)
    if node and not store.versions.count(node.id):
        node = store.urls.end_of(node)
    if node is None or not store.versions.count(node.id):
        raise DowserError(_("This crawl has never had a page at {url}", url=hide_passwords(text)))
    return node


def read_history(
    folder: Folder, store: Store, url: str, *, diff: bool, part: slice = slice(None)
) -> Iterator[PageVersion]:
    """The oldest comes first."""
    node = page_with_history(store, url)
    versions, selectors = store.versions.of(node.id), store.selectors
    for place in range(len(versions))[part]:
        version = versions[place]
        document = document_of(folder, store, node.id, node.url, version)
        article = (readable(document, selectors) or Article(node.url)) if document else None
        shown = None
        if diff and place:
            before = document_of(folder, store, node.id, node.url, versions[place - 1])
            shown = _difference(before, document, selectors)
        elif diff:
            shown = ""
        title = version.reading.title or (article.title if article else "")
        text = article.text if article else None
        yield PageVersion(version.since or None, version.fetch.sha256, title, text, shown)


def document_of(
    folder: Folder, store: Store, url_id: int, url: str, version: Version
) -> Document | None:
    body = folder.body_of_version(store, url_id, version.fetch.sha256)
    return None if body is None else Document(url, version.fetch.headers, body)


def _difference(before: Document | None, now: Document | None, selectors: Selectors) -> str:
    if before is None or now is None:
        return a_version_is_missing()
    same = _("Its text and links are the same, and something else has changed.") + "\n"
    return difference(before, now, selectors) or (same if now.is_html else nothing_to_compare())
