"""Takes in what other workers have found for this one's hosts."""

from collections import defaultdict
from dataclasses import dataclass

from crawler_project.frontier.linker import Linker
from crawler_project.frontier.rules import Rules
from crawler_project.guards.guard import Guard
from crawler_project.model import Edge, Link, Node, State, Via
from crawler_project.reasons import Reason
from crawler_project.store.inbox import Amendment, Credit, InboxMessage
from crawler_project.store.store import Store


@dataclass
class Delivery:
    _store: Store
    _linker: Linker
    _rules: Rules
    _guard: Guard

    def deliver(self, messages: dict[int, InboxMessage]) -> None:
        if not messages:
            return
        amendments = [each for message in messages.values() for each in message.amendments]
        credits = [each for message in messages.values() for each in message.credits]
        with self._store.edit():
            self._take_amendments(amendments)
            self._take_credits(credits)
            self._store.inbox.remove(messages)

    def _nodes(self, ids: set[int]) -> dict[int, Node]:
        return {node.id: node for node in self._store.urls.by_ids(ids)}

    def _take_amendments(self, amendments: list[Amendment]) -> None:
        nodes = self._nodes({amendment.id for amendment in amendments})
        for amendment in amendments:
            if amendment.id in nodes:
                self._amend(nodes[amendment.id], amendment)
        self._guard.sort_in(nodes.values())

    def _take_credits(self, credits: list[Credit]) -> None:
        nodes = self._nodes({id_ for credit in credits for id_ in (credit.page, credit.target)})
        edges = defaultdict[tuple[int, int], list[Edge]](list)
        for page, out_degree, id_, anchor, role in credits:
            target = nodes.get(id_)
            if target and (target.state < State.REFUSED or target.reason == Reason.DEPTH):
                edges[page, out_degree].append(Edge(Link(target.url, anchor, role), target))
        for (page, out_degree), due in edges.items():
            self._linker.scorer.catch_up(nodes[page], due, out_degree)

    def _amend(self, node: Node, amendment: Amendment) -> None:
        """Where the URL has moved on meanwhile, only a better way to it still counts."""
        urls, changes = self._store.urls, dict(amendment.changes)
        is_as_seen = (node.state, node.reason) == (amendment.state, amendment.reason)
        route = changes.pop("depth"), changes.pop("parent"), changes.pop("via")
        standing = [
            changes.pop(name, getattr(node, name)) for name in ("state", "reason", "detail")
        ]
        if route[2] == Via.SEED and node.via != Via.SEED:
            self._rules.are_due = True
        if node.reason == Reason.PENDING:
            node.depth, node.parent, node.via = route
            node.role = changes.get("role", node.role)
        if is_as_seen:
            urls.move(node, *standing)
        self._linker.reach(node, *route)
        if is_as_seen or node.state == State.QUEUED:
            for name, value in changes.items():
                setattr(node, name, value)
            node.weight += amendment.gain
            urls.changed(node)
            self._linker.scorer.rescore(node)
        elif changes.get("request"):
            urls.erase_request(node)
