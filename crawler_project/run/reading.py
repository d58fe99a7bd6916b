"""Turns an answer into an outcome. It writes nothing, and needs no Scrapy."""

import logging
import re
from dataclasses import dataclass, field

from crawler_project.config.logins import Logins
from crawler_project.frontier.leases import Lease
from crawler_project.guards.walls import is_login_address, is_login_redirect, is_login_wall
from crawler_project.model import (
    Fetch,
    Headers,
    Node,
    Previous,
    Result,
    Role,
    StoredPage,
    Via,
    header,
)
from crawler_project.orders.judges import Judge, Verdict
from crawler_project.page.content import content_of
from crawler_project.page.document import Document
from crawler_project.page.patterns import SlowPatternError
from crawler_project.page.references import read_referrals
from crawler_project.page.robots import Robots, robots_tags
from crawler_project.page.selectors import NO_SELECTORS, Selectors
from crawler_project.page.sitemaps import Sitemap, read_sitemap
from crawler_project.reasons import OVER_A_PAGE_LIMIT, Reason, http_reason
from crawler_project.run import outcomes
from crawler_project.run.outcomes import Failed, Fetched, Listed, Outcome, Redirected
from crawler_project.run.resources import read_resource
from crawler_project.store.turns import Likeness
from crawler_project.urls.address import normalise
from crawler_project.urls.filenames import page_file

logger = logging.getLogger(__name__)

REDIRECTS = (301, 302, 303, 307, 308)
WHOLE_PAGES = (200, 203)


@dataclass
class Reader:
    judge: Judge = field(default_factory=Judge)
    logins: Logins = field(default_factory=Logins)
    sitemaps: bool = False  # a sitemap that a page merely links to is followed too
    obeys_nofollow: bool = True
    selectors: Selectors = NO_SELECTORS
    saves_assets: bool = False
    checks: bool = False


def read_page(lease: Lease, answer: Document, reader: Reader) -> Outcome:
    node = lease.node
    is_login_page = _may_meet_a_wall(lease, reader) and asks_for_a_login(answer)
    if is_login_page and _is_turned_away(lease, answer, reader):
        return outcomes.Refused(Reason.LOGIN)
    if target := redirect_target(answer.url, answer.status, answer.headers):
        return Redirected(target, answer.status, header(answer.headers, "set-cookie") is not None)
    if node.role == Role.ROBOTS:
        return _sitemaps_named_in(lease, answer)
    if _is_unchanged(lease, answer):
        return outcomes.Unchanged()
    if other := _failure(lease, answer) or _no_page(lease, answer, reader):
        return other
    if _is_a_stand_in(lease, answer):
        return Failed(Reason.INTERSTITIAL)
    try:
        return _judged(lease, answer, reader, is_login_page=is_login_page)
    except SlowPatternError as error:
        logger.warning("%s", error)
        return outcomes.Refused(Reason.SLOW_PATTERN, asked=True)


def current_page(lease: Lease) -> Previous | None:
    """This is the page that the URL has now, as against one that has gone."""
    return lease.turn.previous if lease.node.result == Result.PAGE else None


def needs_scripts(lease: Lease) -> bool:
    """The page that it has now was rendered, or should have been."""
    current = current_page(lease)
    if current is None:
        return False
    return current.page.fetch.rendered or current.page.reading.cut_by == Reason.NEEDS_BROWSER


def _may_meet_a_wall(lease: Lease, reader: Reader) -> bool:
    node = lease.node
    has_a_stake = current_page(lease) or node.via == Via.SEED or reader.logins.cover(node.url)
    return node.is_page and bool(has_a_stake)


def _is_turned_away(lease: Lease, answer: Document, reader: Reader) -> bool:
    """The answer asks for a login. That is a refusal, unless it is just what this URL is for."""
    node, current = lease.node, current_page(lease)
    if not current and node.via == Via.SEED and answer.status > 401:
        return True
    before = document_before(lease) if current else None
    if is_login_address(node.url) or (before and is_login_wall(before)):
        return False
    return bool(current) or reader.logins.cover(node.url)


def _sitemaps_named_in(lease: Lease, robots: Document) -> Listed:
    named = Robots(robots.body).sitemaps if 200 <= robots.status < 300 else []
    urls = [normalise(url, robots.url) for url in named]
    urls = urls or [normalise("/sitemap.xml", lease.turn.parent or robots.url)]
    return Listed(Sitemap(sitemaps=[url for url in urls if url]))


def _is_unchanged(lease: Lease, answer: Document) -> bool:
    current = current_page(lease)
    if current is None or current.body is None:
        return lease.turn.kept is not None and answer.status == 304
    if answer.status == 304:
        return True
    fetch = current.page.fetch
    return (
        answer.status in (*WHOLE_PAGES, fetch.status)
        and answer.sha256 == fetch.sha256
        and current.page.reading.cut_by in (lease.cut_by, *OVER_A_PAGE_LIMIT)
        and answer.media_type == current.page.reading.content_type
        and robots_tags(answer.headers) == robots_tags(fetch.headers)
    )


def _failure(lease: Lease, answer: Document) -> Failed | None:
    status, current = answer.status, current_page(lease)
    if not 200 <= status < 300:
        reason = Reason.BAD_REDIRECT if status in REDIRECTS else http_reason(status)
        return Failed(reason, noindex="noindex" in answer.directives)
    usual = current.page.fetch.status if current else None
    if lease.node.has_links and status not in (*WHOLE_PAGES, usual):
        return Failed(http_reason(status))  # an answer about the page, and not the page
    has_lost_its_body = current and current.page.fetch.bytes and not answer.body
    if lease.is_skimmed:
        return None
    return Failed(Reason.CUT_SHORT) if has_lost_its_body or _is_a_part(answer) else None


def _no_page(lease: Lease, answer: Document, reader: Reader) -> Outcome | None:
    node = lease.node
    if node.is_resource:
        return read_resource(lease, answer)
    if lease.is_skimmed:
        return outcomes.Answered()
    may_list = node.is_sitemap or not (answer.is_html or node.has_links)
    listed = _as_sitemap(node, answer, reader.sitemaps) if may_list else None
    if listed or node.is_page:
        return listed
    return outcomes.Answered()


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


def _is_a_part(answer: Document) -> bool:
    span = header(answer.headers, "content-range") if answer.status == 206 else None
    return span is not None and not span.endswith((f"/{len(answer.body)}", "/*"))


def _as_sitemap(node: Node, answer: Document, wanted: bool) -> Listed | Failed | None:
    expected = node.is_sitemap or node.via == Via.SEED
    if not (expected or (node.is_page and b"sitemaps.org/schemas" in answer.body[:2048])):
        return None
    sitemap = read_sitemap(node.url, answer.body)
    if sitemap is None:
        return Failed(Reason.BAD_SITEMAP) if node.is_sitemap else None
    return Listed(sitemap if expected or wanted else Sitemap())


def _judged(lease: Lease, document: Document, reader: Reader, *, is_login_page: bool) -> Fetched:
    node, turn, before = lease.node, lease.turn, document_before(lease)
    was = turn.previous.page.relevance if turn.previous and turn.previous.page.is_listed else None
    if was is None:
        verdict = reader.judge.judge(node, document)
    else:
        verdict = reader.judge.judge_again(node, document, before, was)
    links, reading = document.links, document.reading()
    reading.is_login_page, reading.fields = is_login_page, reader.selectors.values_in(document)
    reading.cut_by = lease.cut_by or reading.cut_by
    fetch = lease.answer or Fetch(status=document.status)
    fetch.headers, fetch.sha256, fetch.bytes = document.headers, document.sha256, len(document.body)
    file = page_file(node.url, document.media_type)
    page = StoredPage(node.id, node.url, turn.depth, turn.parent, fetch, reading, file, node.score)
    page.relevance, page.is_listed = verdict.relevance, verdict.is_relevant
    outcome = Fetched(page, document.body, links, _via(document, verdict, reader))
    outcome.profile = verdict.profile
    if reader.checks or (reader.saves_assets and page.is_listed):
        outcome.referrals = read_referrals(
            document, links_too=reader.checks, is_rendered=fetch.rendered
        )
    if turn.previous:
        outcome.previous = turn.previous
        outcome.likeness = _likeness(lease, before, document, reader.selectors)
    outcome.content = content_of(document, is_rendered=fetch.rendered)
    return outcome


def _via(document: Document, verdict: Verdict, reader: Reader) -> Via:
    if reader.obeys_nofollow and "nofollow" in document.directives:
        return Via.NOFOLLOW
    return Via.LINK if verdict.follow else Via.OFF_TOPIC


def _likeness(
    lease: Lease, before: Document | None, now: Document, selectors: Selectors
) -> Likeness:
    from crawler_project.page.comparing import reads_the_same  # a first crawl needs none of it
    from crawler_project.page.fingerprint import fingerprint

    if before is None:  # its file was lost
        previous = lease.turn.previous
        is_a_copy = previous is not None and previous.page.fetch.sha256 == now.sha256
        return Likeness(is_a_copy, is_a_copy)
    has_its_fields = selectors.values_in(before) == selectors.values_in(now)
    if has_its_fields and fingerprint(before) == fingerprint(now):
        return Likeness(is_same_version=True, reads_the_same=True)
    return Likeness(reads_the_same=lease.is_noise or reads_the_same(before, now, selectors))


def _is_a_stand_in(lease: Lease, answer: Document) -> bool:
    before = document_before(lease) if current_page(lease) else None
    if before is None:
        return False
    from crawler_project.guards.interstitials import stands_in_for

    return stands_in_for(answer, before)


def document_before(lease: Lease) -> Document | None:
    previous = lease.turn.previous
    if previous is None or previous.body is None:
        return None
    return Document.of(previous.page, previous.body)
