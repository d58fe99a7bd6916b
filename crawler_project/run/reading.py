"""Turns an answer into an outcome. It writes nothing, and needs no Scrapy."""

import logging
import re
from datetime import UTC, datetime

from crawler_project.content.document import Document
from crawler_project.content.patterns import SlowPatternError
from crawler_project.content.robots import Robots
from crawler_project.content.sitemaps import Sitemap, read_sitemap
from crawler_project.frontier.leases import Lease
from crawler_project.model import FETCHED, Headers, Node, Record, State, StoredPage, Via, header
from crawler_project.orders.judges import Judge
from crawler_project.reasons import Reason, http_reason
from crawler_project.run import outcomes
from crawler_project.run.outcomes import Failed, Fetched, Listed, Outcome, Redirected
from crawler_project.urls.address import normalise
from crawler_project.urls.filenames import page_file

logger = logging.getLogger(__name__)

REDIRECTS = (301, 302, 303, 307, 308)


def read_page(lease: Lease, answer: Document, judge: Judge, *, sitemaps: bool = False) -> Outcome:
    """With `sitemaps`, a sitemap that a page merely links to is followed too."""
    node, saved, status = lease.node, lease.turn.saved, answer.status
    if status in REDIRECTS and (target := redirect_target(answer.url, status, answer.headers)):
        return Redirected(target, status, header(answer.headers, "set-cookie") is not None)
    if node.is_robots:
        named = Robots(answer.body).sitemaps if 200 <= status < 300 else []
        urls = [normalise(url, node.address) for url in named]
        urls = urls or [normalise("/sitemap.xml", lease.turn.parent or node.address)]
        return Listed(Sitemap(sitemaps=[url for url in urls if url]))
    if status == 304 and saved:
        return outcomes.Unchanged()
    if not 200 <= status < 300:
        return Failed(Reason.BAD_REDIRECT if status in REDIRECTS else http_reason(status))
    if node.was in FETCHED and status not in (200, 203, saved and saved.status):
        return Failed(http_reason(status))  # an answer about the page, and not the page
    if _is_a_part(answer) or (saved and saved.bytes and not answer.body):
        return Failed(Reason.CUT_SHORT)
    may_list = node.is_sitemap or not (answer.is_html or node.was in FETCHED)
    if may_list and (listed := _as_sitemap(node, answer, sitemaps)):
        return listed
    if not node.is_page:
        return outcomes.Answered()
    if saved and saved.sha256 == answer.sha256:
        return outcomes.Unchanged()
    try:
        return _judged(lease, answer, judge)
    except SlowPatternError as error:
        logger.warning("%s", error)
        return outcomes.Refused(Reason.SLOW_PATTERN, asked=True)


def redirect_target(url: str, status: int, headers: Headers) -> str | None:
    location = header(headers, "location")
    if status not in REDIRECTS or location is None:
        return None
    try:
        return normalise(location.encode("latin-1").decode(), url)
    except UnicodeError:  # browsers send such bytes back as they came
        return normalise(re.sub("[\x80-\xff]", lambda byte: f"%{ord(byte[0]):02X}", location), url)


def _is_a_part(answer: Document) -> bool:
    span = header(answer.headers, "content-range") if answer.status == 206 else None
    return span is not None and not span.endswith((f"/{len(answer.body)}", "/*"))


def _as_sitemap(node: Node, answer: Document, wanted: bool) -> Listed | Failed | None:
    expected = node.is_sitemap or node.via == Via.SEED
    if not (expected or (node.is_page and b"sitemaps.org/schemas" in answer.body[:2048])):
        return None
    if (sitemap := read_sitemap(node.address, answer.body)) is None:
        return Failed(Reason.BAD_SITEMAP) if node.is_sitemap else None
    return Listed(sitemap if expected or wanted else Sitemap())


def _judged(lease: Lease, document: Document, judge: Judge) -> Fetched:
    node, verdict = lease.node, judge.judge(lease.node, document)
    record = Record(
        status=document.status,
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
    page, links = StoredPage(node.id, node.url, *lease.turn[:2], record), document.links
    again = node.was == State.SAVED
    return Fetched(verdict.state, page, document.body, links, via, document.limit, document, again)
