"""Reads each successful response: judges it, and sees it into the store."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from crawler_project.content.document import Document
from crawler_project.content.patterns import SlowPatternError
from crawler_project.content.robots import Robots
from crawler_project.content.sitemaps import Sitemap, read_sitemap
from crawler_project.content.text import is_script_shell
from crawler_project.frontier.leases import Lease
from crawler_project.items import PageItem
from crawler_project.model import Node, Record, State, Via, Visit
from crawler_project.reasons import Reason
from crawler_project.run.endings import Failed, NotModified, OverLimit
from crawler_project.store.pages import METADATA, StoredPage
from crawler_project.urls.address import hostname_of, normalise
from crawler_project.urls.filenames import page_file

if TYPE_CHECKING:
    from crawler_project.run.session import Session

logger = logging.getLogger(__name__)

PROMOTED_AT_ONCE = 50


@dataclass(eq=False)
class Reading:
    """A page on its way through the pipelines. One that was held has no lease."""

    page: StoredPage
    visit: Visit
    lease: Lease | None = None
    document: Document | None = None
    is_revisit: bool = False

    def item(self) -> PageItem:
        return PageItem(self.page.metadata())


class Reader:
    def __init__(self, session: "Session") -> None:
        self._session = session
        self._pending: dict[str, Reading] = {}  # by file
        self.pages = self.bytes = 0  # saved in this run

    def read(self, lease: Lease, document: Document, status: int) -> Reading | None:
        """None if it is not a page to judge, in which case its lease has been ended."""
        node, outcomes = lease.node, self._session.outcomes
        if (node.is_sitemap or not document.is_html) and self._read_as_sitemap(lease, document):
            return None
        if not node.is_page:
            outcomes.record(lease, lambda n: self._session.ledger.read(n, counted=True))
            return None
        if node.was == State.SAVED and self._is_unchanged(node, document.sha256):
            outcomes.settle(lease, NotModified())
            return None
        try:
            verdict = self._session.job.strategy.judge.judge(node, document)
        except SlowPatternError as error:
            logger.warning("%s", error)
            outcomes.settle(lease, OverLimit(Reason.SLOW_PATTERN))
            return None
        record = Record(
            status=status,
            title=document.title,
            content_type=document.media_type,
            charset=document.charset,
            bytes=len(document.body),
            sha256=document.sha256,
            file=page_file(node.url, document.media_type),
            fetched_at=datetime.now(UTC).isoformat(timespec="milliseconds"),
            score=node.score,
            relevance=verdict.relevance,
            canonical=document.canonical,
            noindex="noindex" in document.directives,
            headers=document.headers,
        )
        via = Via.LINK if verdict.follow else Via.OFF_TOPIC
        via = Via.NOFOLLOW if "nofollow" in document.directives else via
        private = self._session.addresses.is_private(hostname_of(node.url))
        links = document.links
        visit = Visit(verdict.state, record, document.body, links, via, document.limit, private)
        page = StoredPage(node.id, node.url, node.depth, self._parent_of(node), record)
        return Reading(page, visit, lease, document, is_revisit=node.was == State.SAVED)

    def _parent_of(self, node: Node) -> str | None:
        sql = "SELECT url FROM urls WHERE id = ?"
        return (node.parent and self._session.store.db.one(sql, (node.parent,))) or None

    def _is_unchanged(self, node: Node, sha256: str) -> bool:
        page = self._session.store.pages.get(node.id)
        return bool(page and page.record.sha256 == sha256 and self._session.has_body(page.record))

    def _read_as_sitemap(self, lease: Lease, document: Document) -> bool:
        node, session = lease.node, self._session
        if node.is_sitemap and node.address.endswith("/robots.txt"):
            named = (normalise(url, node.address) for url in Robots(document.body).sitemaps)
            urls = [url for url in named if url]
            session.outcomes.record(lease, lambda n: session.outcomes.sitemaps_named(n, urls))
            return True
        expected = node.is_sitemap or node.via == Via.SEED
        if not (expected or (node.is_page and b"sitemaps.org/schemas" in document.body[:2048])):
            return False
        sitemap = read_sitemap(node.address, document.body)
        if sitemap is None:
            if node.is_sitemap:
                session.outcomes.settle(lease, Failed(Reason.BAD_SITEMAP))
            return node.is_sitemap
        listed = sitemap if expected or session.job.sitemaps else Sitemap()

        def change(node: Node) -> None:
            session.intake.add_listed(node, listed)
            session.ledger.read(node, counted=False)

        session.outcomes.record(lease, change)
        return True

    def offer(self, reading: Reading) -> None:
        """The reading's item is about to enter the pipelines."""
        self._pending[reading.visit.record.file] = reading

    def pending_for(self, item: Mapping[str, Any]) -> Reading | None:
        file = item.get("file")
        return self._pending.get(file) if isinstance(file, str) else None

    def has_pending(self) -> bool:
        return bool(self._pending)

    def save(self, reading: Reading, item: Mapping[str, Any]) -> StoredPage | None:
        record = reading.visit.record
        del self._pending[record.file]
        keep_fields(record, item)
        if not self.commit(reading):
            return None
        self.pages, self.bytes = self.pages + 1, self.bytes + record.bytes
        return reading.page

    def discard(self, reading: Reading) -> None:
        """Its item was dropped on the way. The page's links still count."""
        self._pending.pop(reading.visit.record.file, None)
        reading.visit.state, reading.visit.limit = State.PASSED, Reason.DROPPED
        self.commit(reading)

    def discard_all(self) -> None:
        for reading in list(self._pending.values()):
            self.discard(reading)

    def commit(self, reading: Reading) -> bool:
        session, lease, document = self._session, reading.lease, reading.document
        if lease is None or document is None:
            return self._commit_held(reading)

        def change(node: Node) -> None:
            if node.depth != reading.page.depth:
                session.store.note("listing", None)  # a shorter path turned up meanwhile
            if not session.job.render and is_script_shell(document):
                session.store.count("shells")
            is_graded = document.is_html and node.was is None
            grade = partial(session.traps.observe, node, document) if is_graded else None
            session.ledger.visited(node, reading.visit, grade)

        stored = session.outcomes.record(lease, change)
        if stored:
            with session.guarded():
                session.scorer.revise()
        return stored

    def _commit_held(self, reading: Reading) -> bool:
        session = self._session
        if session.is_usable:
            with session.guarded(), session.store.edit():
                node = session.store.nodes.find(reading.page.url)
                if node is None or node.state != State.HELD:
                    return False  # another worker was first
                session.ledger.judged_again(node, reading.visit)
        return session.is_usable

    def second_thoughts(self, *, final: bool) -> list[PageItem]:
        """Items for held pages that the judge now finds relevant. A few at a time, for memory."""
        pages, items = self._session.store.pages, list[PageItem]()
        held = {id_: relevance for id_, _, relevance in pages.held()}
        verdicts = self._session.job.strategy.judge.reconsider(held, final) if held else {}
        for id_, verdict in verdicts.items():
            page = pages.get(id_, held=True)
            if page is None or page.record.file in self._pending or len(items) >= PROMOTED_AT_ONCE:
                continue
            page.record.relevance = verdict.relevance
            reading = Reading(page, Visit(verdict.state, page.record, pages.body(id_), []))
            if verdict.state == State.SAVED:
                self.offer(reading)
                items.append(reading.item())
            else:
                self._commit_held(reading)
        return items


def keep_fields(record: Record, item: Mapping[str, Any]) -> None:
    record.fields = {name: item[name] for name in item if name not in METADATA}
    if isinstance(title := item.get("title"), str):
        record.title = title
