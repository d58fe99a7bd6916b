"""Says of one link whether it is fine, broken or unverified."""

import re
from enum import StrEnum
from functools import lru_cache
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote, unquote, unquote_to_bytes

from crawler_project.details import Detail, root_of, value_in
from crawler_project.model import Fetch, Mention, Node, Result, Role, State, key_of
from crawler_project.reasons import GONE, Reason, http_reason
from crawler_project.store.store import Store
from crawler_project.urls.address import is_a_route, without_route

PAGES_REMEMBERED = 2000  # whose anchors are kept in memory

_BROKEN_ANYWHERE = {*GONE, Reason.DNS, Reason.TLS, Reason.BAD_REDIRECT, Reason.REDIRECT_LOOP}
_BROKEN_ANYWHERE |= {Reason.TOO_MANY_REDIRECTS}
_BROKEN_AT_HOME = {Reason.CONNECTION, Reason.TIMEOUT, Reason.CUT_SHORT, Reason.BAD_ENCODING}
# A person with a browser, or with an account, may well be let in.
_REFUSALS = {http_reason(status) for status in (401, 402, 403, 406, 407, 408, 418, 429, 451, 999)}
_ANSWERED_WELL = {Reason.TOO_LARGE}
_PREFIX_OF_USERS_IDS = "user-content-"  # code hosts add it, and their scripts take it off
_SCHEME = re.compile(r"([a-zA-Z][a-zA-Z0-9+.-]*):")
# Beside its misspellings, these are a path on the author's own disk.
_MEANT_AS_HTTP = re.compile(r"h*t+p+s*|file|[a-z]", re.IGNORECASE)


class Verdict(StrEnum):
    FINE = "fine"
    BROKEN = "broken"
    UNVERIFIED = "unverified"


class Ruling(NamedTuple):
    verdict: Verdict
    reason: str | None = None
    detail: str | None = None
    end: Node | None = None  # where its redirects lead


class Verdicts:
    def __init__(self, store: Store) -> None:
        self._store = store
        # An answer from before this check began again says nothing of today.
        self.began = max((each.started_at for each in store.changes.refreshes()), default="")
        self._accepted = {http_reason(status) for status in store.notes.accepted or ()}
        self._problems = {host.id: host.problem for host in store.hosts.all()}
        self._own_hosts = store.queries.crawled_hosts()
        self._rulings: dict[int, Ruling] = {}
        self._anchors = lru_cache(PAGES_REMEMBERED)(self._read_anchors)

    def on(self, mention: Mention) -> Ruling:
        if not mention.target:
            return _on_a_non_url(mention.address)
        if mention.target not in self._rulings:
            self._rulings[mention.target] = self._on_url(mention.target)
        ruling, fragment = self._rulings[mention.target], mention.address.partition("#")[2]
        if ruling.verdict == Verdict.FINE and fragment and not mention.is_asset:
            return self._on_fragment(ruling, fragment)
        return ruling

    def _on_url(self, id_: int) -> Ruling:
        urls, seen = self._store.urls, set[int]()
        for node in urls.by_ids([id_]):
            node = self._or_its_stand_in(node)
            while node.target and node.id not in seen:
                seen.add(node.id)
                node = self._or_its_stand_in(urls.by_ids([node.target])[0])
            reason, detail = (Reason.REDIRECT_LOOP, None) if node.target else self._trouble(node)
            return Ruling(self._verdict(node, reason, detail), reason, detail, node)
        return Ruling(Verdict.UNVERIFIED, Reason.NOT_REACHED)

    def _or_its_stand_in(self, node: Node) -> Node:
        """A URL that is not to be crawled is checked by a probe, or saved as an asset."""
        if node.is_page and (node.state == State.REFUSED or not self._todays_answer(node)):
            for role in Role.PROBE, Role.ASSET:
                stand_in = self._store.urls.find(key_of(without_route(node.url), role))
                if stand_in:
                    return stand_in
        return node

    def _trouble(self, node: Node) -> tuple[str | None, str | None]:
        """This gives why it has no good answer, with the detail."""
        if node.state == State.REFUSED and not node.is_dormant:
            return node.reason, node.detail
        problem = self._problems.get(node.host)
        if node.state < State.REFUSED and problem:
            return value_in(problem, "reason"), value_in(problem, "cause")
        fetch = self._todays_answer(node)
        return (fetch.reason, fetch.detail) if fetch else (Reason.NOT_REACHED, None)

    def _todays_answer(self, node: Node) -> Fetch | None:
        fetch = self._store.fetches.latest(node) if node.result != Result.NONE else None
        return fetch if fetch and fetch.fetched_at >= self.began else None

    def _verdict(self, node: Node, reason: str | None, detail: str | None) -> Verdict:
        if reason is None or reason in _ANSWERED_WELL or reason in self._accepted:
            return Verdict.FINE
        if reason in _BROKEN_ANYWHERE or (detail and Detail.PORT_CLOSED.is_in(root_of(detail))):
            return Verdict.BROKEN
        is_an_error = reason.startswith(("http-4", "http-5")) and reason not in _REFUSALS
        if node.host in self._own_hosts and (is_an_error or reason in _BROKEN_AT_HOME):
            return Verdict.BROKEN
        return Verdict.UNVERIFIED

    def _on_fragment(self, ruling: Ruling, fragment: str) -> Ruling:
        name, page = fragment.partition(":~:")[0], ruling.end
        is_always_there = name.lower() == "top" or not name.strip("!/")
        if is_always_there or ruling.reason or page is None or "#" in page.url:
            return ruling
        names, are_all = self._anchors(page.id)
        if names is None or not names.isdisjoint(_spellings_of(name)):
            return ruling
        if are_all and not is_a_route(name):
            return ruling._replace(verdict=Verdict.BROKEN, reason=Reason.NO_ANCHOR)
        return ruling._replace(verdict=Verdict.UNVERIFIED, reason=Reason.UNKNOWN_ANCHOR)

    def _read_anchors(self, id_: int) -> tuple[set[str] | None, bool]:
        anchors = self._store.referrals.anchors(id_)
        return (set(anchors.names), anchors.are_all) if anchors else (None, False)


def _spellings_of(name: str) -> list[str]:
    decoded, escaped = unquote(name), quote(unquote_to_bytes(name), safe=punctuation)
    return [name, decoded, escaped, _PREFIX_OF_USERS_IDS + decoded]


def _on_a_non_url(address: str) -> Ruling:
    scheme = _SCHEME.match(address)
    if scheme and not _MEANT_AS_HTTP.fullmatch(scheme[1]):
        return Ruling(Verdict.UNVERIFIED, Reason.NOT_HTTP)
    return Ruling(Verdict.BROKEN, Reason.BAD_ADDRESS)
