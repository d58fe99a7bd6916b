"""Queues the target of a redirect, and tells a loop from a visit to fetch a cookie."""

from crawler_project.details import Detail
from crawler_project.frontier.linker import Linker
from crawler_project.model import Node, PriorityClass, Result, Role, State, StoredRequest
from crawler_project.reasons import Reason
from crawler_project.store.store import Store
from crawler_project.urls.address import without_route

MAX_BOUNCES = 2


class Redirects:
    """It is called inside the store's transaction."""

    def __init__(self, store: Store, linker: Linker, max_hops: int = 20) -> None:
        self._store, self._urls = store, store.urls
        self._linker, self._max_hops = linker, max_hops

    def target_of(self, node: Node, url: str) -> Node | Reason:
        """This adds the target to the known URLs, or says why the redirect cannot be followed."""
        if node.hops >= self._max_hops:
            return Reason.TOO_MANY_REDIRECTS
        clean = self._linker.untrack(url)
        if clean != node.url or url == node.url:  # or else the site insists on those parameters
            url = clean
        url, parent = without_route(url) if node.is_resource else url, node.parent
        if node.role == Role.ROBOTS and url != node.url:
            parent = parent or node.id  # by which the site that it speaks for is known
        target, _ = self._linker.arrive(url, node.depth, parent, node.via, node.role, node.tag)
        if target.bounces >= MAX_BOUNCES and self._leads_to(target, node):
            return Reason.REDIRECT_LOOP
        return target

    def follow(self, node: Node, target: Node, *, is_own_request: bool) -> None:
        """The target goes ahead of the rest of its host's queue, if it is still to be had."""
        in_a_loop = self._leads_to(target, node)
        if target is not node:
            node.target = target.id
        if is_own_request and not target.is_page and target.state == State.DONE and not in_a_loop:
            target.request = StoredRequest.NONE
            self._linker.admit(target)
        if target.bounces < MAX_BOUNCES and (in_a_loop or self._hands_out_a_cookie(target)):
            self._bounce(target)
        if target.state == State.QUEUED:
            self._put_first(node, target)

    def _put_first(self, node: Node, target: Node) -> None:
        if target is not node:
            self._linker.scorer.forward(node, target)
        target.embedded |= node.embedded
        target.trail = target.trail or node.trail
        target.hops, target.priority_class = (
            node.hops + 1,
            max(target.priority_class, PriorityClass.REDIRECT),
        )
        self._urls.changed(target)

    def _hands_out_a_cookie(self, node: Node) -> bool:
        """Many sites send a visitor round once, to give it a cookie."""
        fetch = self._store.fetches.latest(node) if node.result == Result.REDIRECTED else None
        return fetch is not None and Detail.REDIRECT_WITH_COOKIE.is_in(fetch.detail)

    def _bounce(self, node: Node) -> None:
        node.bounces, node.target = node.bounces + 1, None
        if not node.has_links:
            node.result = Result.NONE
        self._urls.move(node, State.QUEUED)

    def detour(self, node: Node, url: str) -> bool:
        """A revisit was sent to a known redirect, as for a cookie. It waits behind that."""
        door = self._urls.find(url)
        if not door or door.result != Result.REDIRECTED or node.bounces >= MAX_BOUNCES:
            return False
        node.bounces, door.priority_class = node.bounces + 1, PriorityClass.REDIRECT
        for waiting in node, door:
            self._urls.move(waiting, State.QUEUED, waiting.reason)
        return True

    def _leads_to(self, start: Node, goal: Node) -> bool:
        for _ in range(self._max_hops + 1):
            if start is goal or start.target is None or start.state != State.DONE:
                break
            (start,) = self._urls.by_ids([start.target])
        return start is goal
