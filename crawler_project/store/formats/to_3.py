"""From format 2, in which one row held a URL's queue and its last answer, to format 3."""

import json
import re
import zlib
from collections.abc import Iterator
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

from crawler_project.details import Detail
from crawler_project.model import (
    Fetch,
    Headers,
    Node,
    PriorityClass,
    Reading,
    Result,
    Role,
    State,
    Via,
    header,
    key_of,
    timestamp,
)
from crawler_project.page.document import Document
from crawler_project.reasons import GUESSES
from crawler_project.store.changes import Changes
from crawler_project.store.database import Database
from crawler_project.store.fetches import Fetches
from crawler_project.store.formats.schema import create_tables
from crawler_project.store.urls import COLUMNS
from crawler_project.store.versions import Versions

BATCH = 1000  # rows
EARLIER, LATEST = 1, 2  # the numbers that a URL's fetches get

_TABLES = """meta urls pages links bodies requests lessons learning phrases changes inbox
hosts""".split()
_INDEXES = "queue active seeds held owned unclaimed".split()
_COPIES = (
    "meta SELECT replace(key, 'lessons', 'observations'), value FROM old_meta "
    "WHERE key NOT IN ('unsorted_requests', 'shells', 'listing')",
    "hosts (id, name, trusted, ready_at) SELECT id, name, trusted, ready_at FROM old_hosts",
    "requests SELECT id, request FROM old_requests",
    "links SELECT id, followed, targets, kinds, anchors, NULL FROM old_links",
    "observations SELECT id, lesson FROM old_lessons",
    "bodies SELECT id, sha256, 'identity', body FROM old_bodies JOIN old_pages USING (id)",
    f"pages SELECT id, {LATEST}, file, score, relevance, 1 - held, 0 FROM old_pages",
)

_SAVED, _FAILED, _REDIRECTED, _PASSED, _HELD, _READ = range(3, 9)
_RESULTS = {
    _SAVED: Result.PAGE,
    _HELD: Result.PAGE,
    _PASSED: Result.UNKEPT,
    _FAILED: Result.FAILED,
    _REDIRECTED: Result.REDIRECTED,
    _READ: Result.READ,
}
_HIGH_BOOSTS = {
    1e9 + 2: PriorityClass.SITEMAP,
    1e9 + 1: PriorityClass.REDIRECT,
    1e9: PriorityClass.INTERRUPTED,
    1e9 - 0.5: PriorityClass.EXAMPLE,
    1e9 - 1: PriorityClass.SEED,
}
_REVISIT_FAILED = re.compile("(?:the last revisit failed|not revisited): (.+)")


class _OldUrl(NamedTuple):
    id: int
    url: str
    host: int
    state: int
    depth: int
    parent: int | None
    via: int
    boost: float
    score: float
    weight: float
    memo: str | None
    reason: str | None
    detail: str | None
    target: int | None
    hops: int
    bounces: int
    turn: int | None
    was: int | None
    custom: int


def migrate(db: Database) -> None:
    for index in _INDEXES:
        db.run(f"DROP INDEX IF EXISTS {index}")
    for table in _TABLES:
        db.run(f"ALTER TABLE {table} RENAME TO old_{table}")
    if db.shared:
        db.run("DROP TABLE workers CASCADE")
    create_tables(db)
    for copy in _COPIES:
        db.run(f"INSERT INTO {copy}")
    _copy_urls(db)
    _copy_pages(db)
    _copy_changes(db)
    _mark_rendered(db)
    _copy_inbox(db)
    _have_junk_judged_again(db)
    for id_, problem in db.run("SELECT id, problem FROM old_hosts WHERE problem IS NOT NULL"):
        reason, _, cause = problem.partition(": ")
        stored = Detail.HOST_PROBLEM.of(reason=reason, cause=Detail.TEXT.of(text=cause))
        db.run("UPDATE hosts SET problem = ? WHERE id = ?", (stored, id_))
    for table in _TABLES:
        db.run(f"DROP TABLE old_{table}")
    for table in ("urls", "hosts", "observations") if db.shared else ():
        db.run(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")


def _mark_rendered(db: Database) -> None:
    """A crawl rendered all of its HTML, or none."""
    command = json.loads(db.one("SELECT value FROM meta WHERE key = 'command'") or "null")
    if command and command["arguments"].get("render"):
        html = "SELECT url_id FROM readings WHERE content_type = 'text/html'"
        db.run(f"UPDATE fetches SET rendered = 1 WHERE sha256 != '' AND url_id IN ({html})")


def _have_junk_judged_again(db: Database) -> None:
    """The next run finds that the guards have changed, and queues what they had refused."""
    for (stored,) in db.run("SELECT value FROM meta WHERE key = 'rules' AND value != 'null'"):
        db.put("meta", key="rules", value=json.dumps(json.loads(stored) | {"guards": []}))
    was_put_off = "priority_class = 0 AND priority < 0 AND request = 0"
    db.run(f"UPDATE urls SET priority = 0 WHERE {was_put_off}")


def _batches(db: Database, select: str, size: int = BATCH) -> Iterator[list[Any]]:
    """The first column is the id."""
    last = 0
    while rows := db.run(f"{select} WHERE id > ? ORDER BY id LIMIT {size}", (last,)):
        yield rows
        last = rows[-1][0]


def _copy_urls(db: Database) -> None:
    insert = f"INSERT INTO urls ({', '.join(COLUMNS)}) VALUES ({', '.join('?' * len(COLUMNS))})"
    for rows in _batches(db, f"SELECT {', '.join(_OldUrl._fields)} FROM old_urls"):
        nodes = []
        for old in map(_OldUrl._make, rows):
            node = _node(old)
            for fetch in _fetches_without_a_body(old, node):
                Fetches(db).insert(node.id, fetch)
                node.fetches = fetch.number
            nodes.append([getattr(node, name) for name in COLUMNS])
        db.run_many(insert, nodes)


def _node(old: _OldUrl) -> Node:
    role, key = _role_and_key(old.url)
    node = Node(old.id, key, old.host, min(old.state, State.DONE.value), role=role.value)
    for name in "depth parent via score weight memo target hops bounces turn".split():
        setattr(node, name, getattr(old, name))
    node.result = _RESULTS.get(old.state if old.was is None else old.was, Result.NONE).value
    node.priority_class, node.priority = _priority(old.boost, is_revisit=old.was is not None)
    node.request, node.embedded = old.custom, int(old.via == Via.IMAGE)
    if node.result == Result.PAGE:
        node.fetches = LATEST
    elif node.result in (Result.NONE, Result.UNKEPT):
        node.reason, node.detail = old.reason, _detail(old.reason, old.detail)
    return node


def _role_and_key(marked: str) -> tuple[Role, str]:
    url, _, mark = marked.partition("#")
    if not mark:
        return Role.PAGE, url
    if mark == "robots#sitemap":  # the address may be known as a robots.txt in its own right too
        return Role.ROBOTS, key_of(url, Role.ROBOTS, "moved")
    if mark != "sitemap":
        return Role.REQUEST, key_of(url, Role.REQUEST, mark)
    role = Role.ROBOTS if url.endswith("/robots.txt") else Role.SITEMAP
    return role, key_of(url, role)


def _priority(boost: float, *, is_revisit: bool) -> tuple[int, float]:
    if boost in _HIGH_BOOSTS:
        return _HIGH_BOOSTS[boost].value, 0.0
    if is_revisit:  # its whole part was -1, 1 or 2, and its fraction the PageRank
        return max(-1, min(int(boost // 1), 2)), boost % 1
    if boost == -1:
        return PriorityClass.LAST.value, 0.0
    return PriorityClass.NORMAL.value, boost


def _detail(reason: str | None, text: str | None) -> str | None:
    if reason in GUESSES:
        return Detail.TAKEN_FOR_JUNK.of(pattern=text or "…")
    if not text:
        return None
    if reason == "tracking":
        return Detail.ADDRESS.of(address=text)
    return Detail.TEXT.of(text=text)


def _fetches_without_a_body(old: _OldUrl, node: Node) -> list[Fetch]:
    """Their times were not kept."""
    if node.result == Result.FAILED:
        status = re.fullmatch(r"http-(\d+)", old.reason or "")
        code = int(status[1]) if status else 0
        return [Fetch(LATEST, "", code, old.reason, _detail(old.reason, old.detail))]
    if node.result == Result.REDIRECTED:
        status = re.match(r"HTTP (\d+)(, and set a cookie)?", old.detail or "")
        code = int(status[1]) if status else 302
        detail = Detail.REDIRECT_WITH_COOKIE if status and status[2] else Detail.REDIRECT
        return [Fetch(LATEST, "", code, None, detail.of(status=code))]
    failure = _REVISIT_FAILED.fullmatch(old.detail or "")
    return [Fetch(LATEST + 1, "", 0, failure[1])] if failure else []


def _copy_pages(db: Database) -> None:
    select = """SELECT id, fetched_at, status, sha256, bytes, headers, title, content_type, charset,
    canonical, noindex, detail, reason, fields FROM old_pages JOIN old_urls USING (id)"""
    for rows in _batches(db, select):
        for id_, fetched_at, status, sha256, size, headers, *about, detail, cut_by, fields in rows:
            fetch = Fetch(LATEST, fetched_at, status, sha256=sha256, bytes=size)
            fetch.headers = _headers(headers)
            reading = Reading(*about)
            reading.is_login_page = detail == "it asks for a login"
            reading.cut_by, reading.fields = cut_by, json.loads(fields)
            Fetches(db).insert(id_, fetch)
            Versions(db).add(id_, fetch, reading)


def _headers(stored: str) -> Headers:
    return [(name, value) for name, value in json.loads(stored)]


def _copy_changes(db: Database) -> None:
    """The page as it was before the latest refresh becomes its first version."""
    tally = json.loads(db.one("SELECT value FROM meta WHERE key = 'refresh'") or "null")
    if tally is None:
        return
    latest = db.one("SELECT max(fetched_at) FROM old_pages") or timestamp()
    report = None if tally["running"] else json.dumps(tally | {"oldest_copy": None})
    db.run("INSERT INTO refreshes VALUES (1, ?, '{}', ?)", (latest, report))
    select = """SELECT id, change, title, headers, body, url,
    (SELECT fetched_at FROM old_pages WHERE old_pages.id = old_changes.id)
    FROM old_changes JOIN old_urls USING (id)"""
    for rows in _batches(db, select, size=10):
        for id_, change, title, headers, body, url, fetched_at in rows:
            found_at = fetched_at or latest
            Changes(db).put(id_, change, title, found_at)
            if body is not None:
                page = Document(url, _headers(headers), zlib.decompress(body))
                _add_earlier_version(db, id_, page, found_at)


def _add_earlier_version(db: Database, id_: int, page: Document, before: str) -> None:
    try:
        sent = parsedate_to_datetime(header(page.headers, "date") or "")
        fetched_at = sent.isoformat(timespec="milliseconds")
    except ValueError:
        fetched_at = ""
    if fetched_at >= before:  # the server's clock was ahead
        fetched_at = ""
    sha256 = page.sha256
    fetch = Fetch(EARLIER, fetched_at, 200, sha256=sha256, bytes=len(page.body))
    fetch.headers = page.headers
    Fetches(db).insert(id_, fetch)
    Versions(db).add(id_, fetch, page.reading())
    Versions(db).keep_body(id_, sha256, page.body)
    db.run("UPDATE urls SET fetches = ? WHERE id = ? AND fetches = 0", (EARLIER, id_))


def _copy_inbox(db: Database) -> None:
    for id_, host, letter in db.run("SELECT id, host, letter FROM old_inbox ORDER BY id"):
        amendments, credits = json.loads(letter)
        message = json.dumps([[_amendment(*each) for each in amendments], credits])
        if db.shared:
            db.run("INSERT INTO inbox (host, message) VALUES (?, ?)", (host, message))
        else:
            db.run("INSERT INTO inbox VALUES (?, ?, ?)", (id_, host, message))


def _amendment(
    id_: int, state: int, reason: str | None, gain: float, changes: dict[str, Any]
) -> list[Any]:
    changes.pop("was", None)
    if "boost" in changes:
        priority = _priority(changes.pop("boost"), is_revisit=False)
        changes["priority_class"], changes["priority"] = priority
    if "custom" in changes:
        changes["request"] = changes.pop("custom")
    if "detail" in changes:
        changes["detail"] = _detail(changes.get("reason"), changes["detail"])
    if "state" in changes:
        changes["state"] = min(changes["state"], State.DONE.value)
    return [id_, min(state, State.DONE.value), reason, gain, changes]
