"""Records how each fetch ended. A page, its links and its state commit together."""

from collections.abc import Callable

from crawler_project.frontier import boosts
from crawler_project.frontier.linker import Linker
from crawler_project.frontier.scoring import Scorer
from crawler_project.model import Node, Record, State, Via, Visit
from crawler_project.reasons import GONE, Reason
from crawler_project.store.refresh import tally
from crawler_project.store.store import Store

MAX_BOUNCES = 2
HELD_PAGES, HELD_BYTES = 1000, 100 << 20
_SET_A_COOKIE = "set a cookie"


class Ledger:
    """Call each method inside the store's transaction, with the node as it is stored now."""

    def __init__(self, store: Store, linker: Linker, scorer: Scorer, max_hops: int = 20) -> None:
        self._store, self._nodes, self._pages = store, store.nodes, store.pages
        self._linker, self._scorer, self._max_hops = linker, scorer, max_hops

    def visited(self, node: Node, visit: Visit, grade: Callable[[int], Via] | None = None) -> None:
        """`grade` is told how many of the links are new, and may lower what they count as."""
        links = self._linker.tidy(node, visit.links)
        via = visit.via
        if grade:
            known = self._nodes.load([link.url for link in links])
            via = max(via, grade(sum([link.url not in known for link in links])))
        self._keep(node, visit)
        self._linker.follow(node, links, int(via), private=visit.private)
        self._close(node, visit.state, visit.limit, counted=True)

    def _keep(self, node: Node, visit: Visit) -> None:
        was_saved = node.was == State.SAVED
        if visit.state == State.SAVED:
            self._save(node.id, visit.record, visit.body)
            tally(self._store, "changed" if was_saved else "new")
            if was_saved:
                self._store.note("listing", None)
            return
        self._forget_page(node)
        if visit.state == State.HELD:
            self._pages.put(node.id, visit.record, held=True)
            self._store.db.put("bodies", id=node.id, body=visit.body)
            self._nodes.move(node, State.HELD)
            visit.state = State.HELD if self._make_room(node) else State.PASSED

    def _save(self, id_: int, record: Record, body: bytes) -> None:
        self._pages.put(id_, record)
        if self._store.db.shared:  # there is no folder that all workers can reach
            self._store.db.put("bodies", id=id_, body=body)

    def _make_room(self, newcomer: Node) -> bool:
        """Lets the least relevant held pages go. Says whether the newcomer stays."""
        room, dropped = HELD_BYTES, []
        for position, (id_, size, _) in enumerate(self._pages.held()):
            if position >= HELD_PAGES or size > room:
                dropped.append(id_)
            else:
                room -= size
        for node in self._nodes.by_ids(dropped) if dropped else ():
            self._pages.remove(node.id)
            if node.state == State.HELD:
                self._nodes.move(node, State.PASSED)
        return newcomer.id not in dropped

    def judged_again(self, node: Node, visit: Visit) -> None:
        """A held page has had its second judgement."""
        self._pages.remove(node.id)
        self._nodes.move(node, visit.state, visit.limit)
        self._store.count("revision")
        if visit.state == State.SAVED:
            self._save(node.id, visit.record, visit.body)
            tally(self._store, "new")

    def unchanged(self, node: Node) -> None:
        tally(self._store, "unchanged")
        self._close(node, State.SAVED, None, counted=True)

    def read(self, node: Node, *, counted: bool) -> None:
        self._close(node, State.READ, None, counted=counted)

    def failed(self, node: Node, reason: str, detail: str | None = None) -> None:
        if reason in GONE:
            self._forget_page(node)
            node.was = None
        self._give_up(node, State.FAILED, reason, detail, counted=True)

    def refused(
        self, node: Node, reason: str, detail: str | None = None, *, counted: bool = False
    ) -> None:
        self._give_up(node, State.REFUSED, reason, detail, counted=counted)

    def _give_up(
        self, node: Node, state: State, reason: str, detail: str | None, *, counted: bool
    ) -> None:
        """A revisit that brings nothing leaves the page as it was."""
        counted = counted and not node.is_sitemap
        if node.was in (State.SAVED, State.HELD):
            tally(self._store, "failed")
            self._close(node, node.was, None, counted=counted)
            node.detail = f"the last revisit failed: {reason}"
        else:
            self._close(node, state, reason, counted=counted)
            node.detail = detail and detail[:300].replace("\0", "")

    def postponed(self, node: Node) -> None:
        self._nodes.move(node, State.QUEUED)

    def redirected(
        self, node: Node, url: str, *, set_cookie: bool = False, private: bool = False
    ) -> Node | None:
        """The target joins its own host's queue, ahead of the rest. Returns it if it does."""
        if node.hops >= self._max_hops:
            self.failed(node, Reason.TOO_MANY_REDIRECTS)
            return None
        clean = self._linker.untrack(url)
        url = url if clean == node.address and url != node.address else clean
        mark = node.url[len(node.address) :]
        target, _ = self._linker.arrive(url + mark, node.depth, node.parent, node.via)
        in_loop = self._leads_to(target, node)
        if in_loop and target.bounces >= MAX_BOUNCES:
            self.failed(node, Reason.REDIRECT_LOOP)
            return None
        if target is not node:
            self._forget_page(node)
            self._close(node, State.REDIRECTED, None, counted=False)
            node.target, node.detail = target.id, _SET_A_COOKIE if set_cookie else None
        # Many sites send a visitor round once, to give it a cookie.
        if (in_loop or target.detail == _SET_A_COOKIE) and target.bounces < MAX_BOUNCES:
            target.bounces, target.target = target.bounces + 1, None
            self._nodes.move(target, State.QUEUED)
        if target.state != State.QUEUED:
            return None
        if target is not node:
            self._scorer.forward(node, target)
        target.hops, target.boost = node.hops + 1, boosts.REDIRECT
        self._nodes.changed(target)
        if private:
            self._linker.trust({target.host})
        return target

    def _leads_to(self, start: Node, goal: Node) -> bool:
        for _ in range(self._max_hops + 1):
            if start is goal or start.target is None or start.state != State.REDIRECTED:
                break
            (start,) = self._nodes.by_ids([start.target])
        return start is goal

    def _forget_page(self, node: Node) -> None:
        if node.was in (State.SAVED, State.HELD):
            self._pages.remove(node.id)
            self._store.db.run("DELETE FROM links WHERE id = ?", (node.id,))
        if node.was == State.SAVED:
            self._store.note("listing", None)
            tally(self._store, "gone")

    def _close(self, node: Node, state: int, reason: str | None, *, counted: bool) -> None:
        revision = self._store.count("revision")
        if counted:
            tally(self._store, "fetched")
            if node.turn is None:
                node.turn = revision
                self._store.count("fetched")
        self._nodes.move(node, state, reason)
        self._nodes.changed(node)
        node.was, node.target, node.boost = None, None, 0.0
