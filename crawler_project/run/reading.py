"""Turns an answer into an outcome. It writes nothing, and needs no Scrapy."""

import logging
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime

from crawler_project.config.logins import Logins
from crawler_project.frontier.leases import Lease
from crawler_project.guards.walls import is_login_address, is_login_redirect, is_login_wall
from crawler_project.model import FETCHED, Headers, Node, Record, StoredPage, Via, header
from crawler_project.orders.judges import Judge
from crawler_project.page.document import Document
from crawler_project.page.patterns import SlowPatternError
from crawler_project.page.robots import Robots, robots_tags
from crawler_project.page.sitemaps import Sitemap, read_sitemap
from crawler_project.reasons import Reason, http_reason
from crawler_project.run import outcomes
from crawler_project.run.outcomes import Failed, Fetched, Listed, Outcome, Redirected
from crawler_project.urls.address import normalise
from crawler_project.urls.filenames import page_file

logger = logging.getLogger(__name__)

REDIRECTS = (301, 302, 303, 307, 308)


@dataclass
class Reader:
    judge: Judge = field(default_factory=Judge)
    logins: Logins = field(default_factory=Logins)
    sitemaps: bool = False  # a sitemap that a page merely links to is followed too
    obeys_nofollow: bool = True


def read_page(lease: Lease, answer: Document, reader: Reader) -> Outcome:
    node, status = lease.node, answer.status
    saved, is_whole = lease.turn.saved.record, lease.turn.saved.body is not None
    target = redirect_target(answer.url, status, answer.headers)
    is_wall = False
    if node.is_page and (saved or node.via == Via.SEED or reader.logins.cover(node.url)):
        is_wall = asks_for_a_login(answer)
        is_news = is_wall and not (is_login_address(node.url) or _was_a_wall(lease))
        if is_news and (saved or reader.logins.cover(node.url)):
            return outcomes.Refused(Reason.LOGIN)
    if target:
        return Redirected(target, status, header(answer.headers, "set-cookie") is not None)
    if node.is_robots:
        named = Robots(answer.body).sitemaps if 200 <= status < 300 else []
        urls = [normalise(url, node.address) for url in named]
        urls = urls or [normalise("/sitemap.xml", lease.turn.parent or node.address)]
        return Listed(Sitemap(sitemaps=[url for url in urls if url]))
    if status == 304 and is_whole:
        return outcomes.Unchanged()
    if not 200 <= status < 300:
        if is_wall and not saved and node.via == Via.SEED and status != 401:
            return outcomes.Refused(Reason.LOGIN)
        return Failed(Reason.BAD_REDIRECT if status in REDIRECTS else http_reason(status))
    if node.was in FETCHED and status not in (200, 203, saved and saved.status):
        return Failed(http_reason(status))  # an answer about the page, and not the page
    if _is_a_part(answer) or (saved and saved.bytes and not answer.body):
        return Failed(Reason.CUT_SHORT)
    may_list = node.is_sitemap or not (answer.is_html or node.was in FETCHED)
    if may_list and (listed := _as_sitemap(node, answer, reader.sitemaps)):
        return listed
    if not node.is_page:
        return outcomes.Answered()
    if is_whole and saved and _is_as_saved(answer, saved):
        return outcomes.Unchanged()
    try:
        return _judged(lease, answer, reader, is_wall)
    except SlowPatternError as error:
        logger.warning("%s", error)
        return outcomes.Refused(Reason.SLOW_PATTERN, asked=True)


def asks_for_a_login(answer: Document) -> bool:
    if target := redirect_target(answer.url, answer.status, answer.headers):
        return is_login_redirect(answer.status, target)
    return is_login_wall(answer)


def redirect_target(url: str, status: int, headers: Headers) -> str | None:
    location = header(headers, "location")
    if status not in REDIRECTS or location is None:
        return None
    try:
        return normalise(location.encode("latin-1").decode(), url)
    except UnicodeError:  # browsers send such bytes back as they came
        return normalise(re.sub("[\x80-\xff]", lambda byte: f"%{ord(byte[0]):02X}", location), url)


def _is_as_saved(answer: Document, saved: Record) -> bool:
    if (answer.sha256, answer.media_type) != (saved.sha256, saved.content_type):
        return False
    return robots_tags(answer.headers) == robots_tags(saved.headers)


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


def _judged(lease: Lease, document: Document, reader: Reader, is_wall: bool) -> Fetched:
    node, saved, before = lease.node, lease.turn.saved.record, _before(lease)
    if before and saved and saved.relevance is not None:
        verdict = reader.judge.judge_again(node, document, before, saved.relevance)
    else:
        verdict = reader.judge.judge(node, document)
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
    via = Via.NOFOLLOW if reader.obeys_nofollow and "nofollow" in document.directives else via
    page, links = StoredPage(node.id, node.url, *lease.turn[:2], record), document.links
    outcome = Fetched(verdict.state, page, document.body, links, via, document.limit, document)
    outcome.replaces, outcome.is_wall = saved, is_wall
    if outcome.replaces:
        from crawler_project.page.article import wording  # a first crawl needs none of it

        is_copy = outcome.replaces.sha256 == record.sha256
        outcome.reads_the_same = is_copy or bool(
            before and wording(before) == wording(document) is not None
        )
    return outcome


def _before(lease: Lease) -> Document | None:
    saved = lease.turn.saved
    if saved.record is None or saved.body is None:
        return None
    return Document(lease.node.url, saved.record.headers, saved.body)


def _was_a_wall(lease: Lease) -> bool:
    return (before := _before(lease)) is not None and is_login_wall(before)
