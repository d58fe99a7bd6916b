"""The ways in which a URL's turn ends. Each keeps its queue, versions and page in step."""

from dataclasses import dataclass, replace

from crawler_project.model import (
    Fetch,
    Node,
    Previous,
    PriorityClass,
    Result,
    State,
    StoredPage,
    StoredRequest,
    timestamp,
)
from crawler_project.reasons import Reason
from crawler_project.store.changes import ELSEWHERE
from crawler_project.store.store import Store


@dataclass(frozen=True)
class Likeness:
    """This tells how a page compares with its previous version."""

    is_same_version: bool = False  # its whole text, its links and its metadata are the same
    reads_the_same: bool = False  # its title and main text are


UNLIKE = Likeness()


def record_page(
    store: Store,
    node: Node,
    page: StoredPage,
    body: bytes,
    previous: Previous | None = None,
    likeness: Likeness = UNLIKE,
) -> None:
    store.fetches.add(node, page.fetch)
    if previous and likeness.is_same_version:
        store.versions.replace(node.id, previous.page.fetch.number, page.fetch, page.reading)
    else:
        store.versions.add(node.id, page.fetch, page.reading)
        _keep_previous_body(store, previous)
    if not _has_a_file(store, page):
        store.versions.keep_body(page.id, page.fetch.sha256, body)
    store.pages.put(page)
    if previous:
        trim_versions(store, page)
    _note_listing(store, previous.page if previous else None, page, likeness)
    _end(store, node, Result.PAGE, counted=True)


def record_dropped_page(store: Store, node: Node, fetch: Fetch) -> None:
    """A pipeline does not want it saved, so its body is not kept."""
    store.fetches.add(node, replace(fetch, headers=[]))
    _end(store, node, Result.UNKEPT, counted=True)
    node.reason = Reason.DROPPED.value


def record_no_page(
    store: Store,
    node: Node,
    result: Result,
    fetch: Fetch,
    previous: Previous | None,
    *,
    counted: bool,
) -> None:
    """If it had a page, that has gone, and keeps its history."""
    store.fetches.add(node, fetch)
    if node.has_links:
        store.links.remove(node.id)
    if previous and previous.page.is_listed:
        _keep_previous_body(store, previous)
        _unlist(store, previous.page)
    _end(store, node, result, counted=counted)


def record_resource(store: Store, node: Node, fetch: Fetch, body: bytes | None) -> None:
    """An asset's body takes the place of the one that it had."""
    store.fetches.add(node, fetch)
    if body is not None:
        store.versions.drop_unused_bodies(node.id)
        store.versions.keep_body(node.id, fetch.sha256, body)
    _end(store, node, Result.READ, counted=False)


def record_page_stays(
    store: Store, node: Node, fetch: Fetch, previous: Previous | None, *, counted: bool
) -> None:
    """A revisit found the page unchanged, or brought nothing."""
    store.fetches.add(node, fetch)
    if previous and previous.page.is_listed:
        store.tally("failed" if fetch.reason else "unchanged")
    dropped = node.reason if node.result == Result.UNKEPT else None
    _end(store, node, node.result, counted=counted)
    node.reason = dropped


def refuse(store: Store, node: Node, reason: str, detail: str | None, *, counted: bool) -> None:
    """The budget counts it if it was asked for."""
    fetch = Fetch(reason=reason, detail=detail)
    if node.has_links or (node.is_resource and node.result == Result.READ):
        record_page_stays(store, node, fetch, store.previous(node), counted=counted)
        return
    if counted:
        store.fetches.add(node, fetch)
    _end(store, node, Result.NONE, counted=counted)
    store.urls.move(node, State.REFUSED, reason, detail)


def fetch_again(store: Store, node: Node) -> None:
    """It is queued as if it had never had its turn, since its body is lost or will not do."""
    page = store.pages.get(node.id)
    if page:
        _unlist(store, page)
    store.links.remove(node.id)
    _end(store, node, Result.NONE, counted=False)
    revisit_for_free(store, node)


def revisit_for_free(store: Store, node: Node) -> None:
    """It gets its place in the budget back, and its page stays until another replaces it."""
    store.urls.move(node, State.QUEUED)
    if node.turn is not None:
        store.count("fetched", -1)
    node.turn, node.priority_class = None, PriorityClass.INTERRUPTED


def list_page(store: Store, page: StoredPage) -> None:
    """A rejected page has proved relevant after all, and its file is in place."""
    store.versions.replace(page.id, page.fetch.number, page.fetch, page.reading)
    store.pages.put(page)
    trim_versions(store, page)
    _note_listing(store, None, page, UNLIKE)
    store.count("revision")


def withdraw_page(store: Store, page: StoredPage, body: bytes) -> None:
    """A saved page is no longer relevant enough. Its file may then be removed."""
    store.versions.keep_body(page.id, page.fetch.sha256, body)
    _unlist(store, page)
    store.count("revision")


def drop_rejected_page(store: Store, node: Node) -> None:
    """A pipeline does not want it saved."""
    store.pages.remove(node.id)
    store.versions.keep_newest(node.id, 0)
    store.versions.drop_unused_bodies(node.id)
    _end(store, node, Result.UNKEPT, counted=False)
    node.reason = Reason.DROPPED.value


def trim_versions(store: Store, page: StoredPage) -> None:
    if store.notes.keep_versions:
        store.versions.keep_newest(page.id, store.notes.keep_versions)
    in_a_file = page.fetch.number if _has_a_file(store, page) else 0
    store.versions.drop_unused_bodies(page.id, in_a_file=in_a_file)


def _has_a_file(store: Store, page: StoredPage) -> bool:
    return page.is_listed and not store.shared  # workers have no folder that all can reach


def _keep_previous_body(store: Store, previous: Previous | None) -> None:
    if previous and previous.body is not None and _has_a_file(store, previous.page):
        store.versions.keep_body(previous.page.id, previous.page.fetch.sha256, previous.body)


def _unlist(store: Store, page: StoredPage) -> None:
    unlisted = replace(page, is_listed=False)
    store.pages.put(unlisted)
    _note_listing(store, page, unlisted, UNLIKE)


def _note_listing(
    store: Store, before: StoredPage | None, now: StoredPage, likeness: Likeness
) -> None:
    """This notes what has happened to a page's line in pages.jsonl."""
    was_listed = before is not None and before.is_listed
    if was_listed:
        store.note(listing=None)
    if not store.notes.round:
        return
    if was_listed and now.is_listed:
        store.tally("unchanged" if likeness.reads_the_same else "changed")
        if not likeness.is_same_version:
            change = ELSEWHERE if likeness.reads_the_same else "changed"
            store.changes.put(now.id, change, now.reading.title, now.fetch.fetched_at)
    elif was_listed:
        store.tally("gone")
        # A new version that is not relevant has put it out, at that version's own time.
        has_new_version = before is not None and before.fetch.number != now.fetch.number
        moment = now.fetch.fetched_at if has_new_version else timestamp()
        store.changes.put(now.id, "gone", now.reading.title, moment)
    elif now.is_listed and _has_appeared(store, now):
        store.tally("new")
        store.changes.put(now.id, "new", now.reading.title, now.fetch.fetched_at)


def _has_appeared(store: Store, page: StoredPage) -> bool:
    """A page that only waited in the queue was there all along."""
    (node,) = store.urls.by_ids([page.id])
    return bool(node.is_new) or node.fetches > 1


def _end(store: Store, node: Node, result: int, *, counted: bool) -> None:
    revision = store.count("revision")
    if counted and not node.is_resource:
        if node.priority_class == PriorityClass.NEW:
            store.count("new_links")
        else:
            store.tally("fetched")
        if node.turn is None:
            node.turn = revision
            store.count("fetched")
    if node.request == StoredRequest.SECRET:
        store.urls.erase_request(node)
    store.urls.move(node, State.DONE)
    store.urls.changed(node)
    node.result, node.target = int(result), None
    node.priority_class, node.priority = PriorityClass.NORMAL.value, 0.0
