"""Tells one host's junk URLs from its content, by what its pages have brought so far."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from crawler_project.guards.novelty import PROSE, Novelty, Stamps, measure
from crawler_project.guards.patterns import (
    changed_parameters,
    path_pattern_of,
    pattern_of,
    repeats_a_folder,
    repeats_name_of,
)
from crawler_project.guards.seen import Seen
from crawler_project.guards.stops import Evidence, IdleParts, Rule, Stop, Trails, Views
from crawler_project.guards.yields import Average, Yields, yield_of
from crawler_project.model import Node, Via
from crawler_project.page.content import Content

FEW_WORDS = PROSE // 4  # bytes; a view has its labels, and little else
MAX_GROUPS = 2000  # in each table of a host


class Visit(NamedTuple):
    node: Node
    parent: str | None
    content: Content | None  # None if the site answered with an error
    noindex: bool = False
    nofollow: bool = False
    has_new_links: bool = False


class Finding(NamedTuple):
    is_novel: bool
    is_view: bool = False  # of the page that links to it, with nothing of its own
    lifted: Sequence[Stop] = ()


class JunkFilter:
    def __init__(self, host: str, patience: int, seen: Seen, state: dict[str, Any]) -> None:
        def groups(name: str) -> dict[str, Evidence]:
            return {group: Evidence(*row) for group, row in state.get(name, {}).items()}

        self.seen = seen
        self._trails = Trails(host, patience, groups("trails"))
        self._views = Views(host, patience, groups("views"))
        self._idle = IdleParts(host, patience, groups("idle"))
        averages = {pattern: Average(*row) for pattern, row in state.get("yields", {}).items()}
        self._yields = Yields(averages, state.get("parameters", 0))
        self._stamps = Stamps(**state.get("stamps", {}))
        self._has_indexable_content: bool = state.get("indexable", False)

    def state(self) -> dict[str, Any]:
        tables: dict[str, dict[str, Any]] = {
            "trails": self._trails.groups,
            "views": self._views.groups,
            "idle": self._idle.groups,
            "yields": self._yields.patterns,
        }
        state: dict[str, Any] = {name: _trimmed(table) for name, table in tables.items()}
        state["parameters"], state["stamps"] = self._yields.parameters, asdict(self._stamps)
        return state | {"indexable": self._has_indexable_content}

    def expected_yield(self, node: Node) -> float:
        return self._yields.expected(node.url, is_trusted=node.via != Via.STALE)

    def reason_to_skip(
        self, node: Node, parent_of: Callable[[Node], str | None]
    ) -> tuple[Stop, Evidence] | None:
        def by(rule: Rule, group: str) -> tuple[Stop, Evidence]:
            return rule.stop(group), rule.evidence(group)

        part = self._idle.idle_part_of(node.url, self.seen)
        if part:
            return by(self._idle, part)
        if node.via == Via.STALE and self._trails.holds_for(_trail_of(node)):
            return by(self._trails, _trail_of(node))
        if self._views.groups and self._views.holds_for(pattern_of(node.url)):
            parent = parent_of(node)
            if parent and repeats_name_of(node.url, parent):
                return by(self._views, pattern_of(node.url))
        return None

    def measure(self, url: str, content: Content | None) -> Novelty:
        return measure(url, content, self.seen, self._stamps) if content else Novelty()

    def observe(self, visit: Visit) -> Finding:
        node, parent, content = visit.node, visit.parent, visit.content
        novelty = self.measure(node.url, content)
        is_unwanted = visit.noindex and self._has_indexable_content
        repeats_its_parent = parent is not None and repeats_name_of(node.url, parent)
        self._yields.learn(node.url, 0.0 if is_unwanted else yield_of(novelty))
        lifted = self._weigh_trail(visit, novelty)
        if content:
            lifted += self._idle.observe(node.url, novelty.fingerprint, self.seen)
            self._learn_the_template(node, content, novelty)
        self._has_indexable_content |= novelty.is_novel and not visit.noindex
        if repeats_its_parent:
            lifted += self._weigh_view(visit, novelty, is_unwanted=is_unwanted)
        return Finding(novelty.is_novel, repeats_its_parent and not novelty.is_novel, lifted)

    def _learn_the_template(self, node: Node, content: Content, novelty: Novelty) -> None:
        if novelty.words >= PROSE and content.lines:
            is_home = node.url.count("/") == 3 and node.url.endswith("/")
            self._stamps.learn("/" if is_home else pattern_of(node.url), content.lines)

    def _weigh_trail(self, visit: Visit, novelty: Novelty) -> list[Stop]:
        node = visit.node
        if novelty.is_novel:
            return self.excuse_trails([node])
        # A mirror of stored files ends by itself, unless a folder leads back into itself.
        is_finite = visit.content and visit.content.is_stored and not repeats_a_folder(node.url)
        if node.via == Via.STALE and not (is_finite or novelty.has_a_hint):
            self._trails.count(_trail_of(node), node.parent or 0, leads_on=visit.has_new_links)
        return []

    def excuse_trails(self, nodes: Iterable[Node]) -> list[Stop]:
        trails = (_trail_of(node) for node in nodes if node.via == Via.STALE)
        return [stop for trail in trails for stop in self._trails.excuse(trail)]

    def _weigh_view(self, visit: Visit, novelty: Novelty, *, is_unwanted: bool) -> list[Stop]:
        pattern = pattern_of(visit.node.url)
        # A history has dates and sizes of its own, but so has a page of opening hours.
        is_empty = novelty.words < FEW_WORDS if visit.nofollow else not novelty.is_novel
        if is_unwanted and is_empty and not visit.has_new_links:
            self._views.count(pattern, visit.node.parent or 0)
            return []
        return self._views.excuse(pattern) if novelty.is_novel or visit.has_new_links else []


def trails_from(page: Node, links: Iterable[str]) -> Iterable[str]:
    """A trail is named for the trusted page where it began, and for what its links change."""
    start = _trail_of(page).partition("?")[0]
    for link in links:
        names = changed_parameters(page.url, link)
        yield f"{start}?{'&'.join(f'{name}=*' for name in names)}" if names else start


def _trail_of(node: Node) -> str:
    if node.via == Via.STALE and node.trail:
        return node.trail
    return path_pattern_of(node.url)


def _trimmed(table: dict[str, Any]) -> dict[str, tuple[Any, ...]]:
    """This gives its rows, after dropping those with the fewest pages if there are too many."""
    rows = {group: tuple(vars(row).values()) for group, row in table.items()}
    if len(rows) > MAX_GROUPS:
        for group in sorted(rows, key=lambda group: rows[group][0])[: -MAX_GROUPS // 2]:
            del rows[group], table[group]
    return rows
