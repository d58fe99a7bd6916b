"""The three reasons to leave a URL unfetched. Each keeps its evidence for one host."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from crawler_project.details import Detail
from crawler_project.guards.patterns import has_a_digit
from crawler_project.guards.seen import Seen
from crawler_project.reasons import Reason

# These are shares of TRAP_PATIENCE.
VIEWS_SHARE, IDLE_SHARE = 1 / 10, 1 / 2
DEAD_ENDS_SHARE = 1 / 3
FEWEST_PAGES = 3
VARIETY = 3  # different pages, from which the evidence must come
MAX_PARTS = 20  # of a URL, that are tried as idle
ID_LENGTH = 10

_PART = re.compile(r"(?:[?&;](?P<name>[^=&;?]*)=|[/?&;])(?P<value>(?(name)[^&;?]*|[^/&;?]*))")


class Stop(NamedTuple):
    reason: Reason
    detail: str


@dataclass
class Evidence:
    """This is what a group of URLs has done since it last brought something."""

    against: int = 0  # pages
    excuses: int = 0  # times that the group has proved to be of use
    skipped: int = 0
    marks: list[int] = field(default_factory=list)  # what tells those pages apart

    def count(self, mark: int) -> None:
        self.against += 1
        self.marks = list({*self.marks, mark})[:VARIETY]

    def is_sample(self) -> bool:
        """The 1st, 2nd, 4th, 8th and so on of those to be skipped are fetched all the same."""
        self.skipped += 1
        return self.skipped.bit_count() == 1

    def clear(self) -> bool:
        """This says whether URLs have been skipped, which are then to be queued again."""
        had_skipped = self.skipped > 0
        self.against, self.skipped, self.marks = 0, 0, []
        self.excuses += 1
        return had_skipped


class Rule:
    reason: Reason
    detail: Detail

    def __init__(self, host: str, patience: int, groups: dict[str, Evidence]) -> None:
        self._host, self._patience, self.groups = host, patience, groups

    def stop(self, group: str) -> Stop:
        return Stop(self.reason, self.detail.of(pattern=self._host + group))

    def evidence(self, group: str) -> Evidence:
        return self.groups.setdefault(group, Evidence())

    def excuse(self, group: str) -> list[Stop]:
        """This gives the stop that no longer holds, if there was one."""
        return [self.stop(group)] if self.evidence(group).clear() else []


class Trails(Rule):
    """A long run of pages brought nothing new, and no novel page links to the URL."""

    reason, detail = Reason.TRAP, Detail.LONG_RUN

    def holds_for(self, trail: str) -> bool:
        return trail in self.groups and self.groups[trail].against >= self._patience

    def count(self, trail: str, parent: int, *, leads_on: bool) -> None:
        """One page's list of dead ends is finite, so only its first entries count."""
        evidence = self.evidence(trail)
        if not leads_on:
            if evidence.marks.count(parent) >= self._patience * DEAD_ENDS_SHARE:
                return
            evidence.marks = [*evidence.marks[-self._patience :], parent]
        evidence.against += 1


class Views(Rule):
    """The URL is a view of the page that links to it, and the site says that such are no use."""

    reason, detail = Reason.KIND, Detail.EMPTY_VIEWS

    def holds_for(self, pattern: str) -> bool:
        evidence = self.groups.get(pattern)
        if evidence is None or len(evidence.marks) < VARIETY:
            return False
        needed = max(FEWEST_PAGES, self._patience * VIEWS_SHARE)
        return evidence.against >= needed * (1 + evidence.excuses)

    def count(self, pattern: str, parent: int) -> None:
        """Its parents are told apart, since the entries of one list are no views of it."""
        self.evidence(pattern).count(parent)


class IdleParts(Rule):
    """The URL differs from a fetched one only in a part that has never changed a page."""

    reason, detail = Reason.DUPLICATE, Detail.IDLE_PART

    def idle_part_of(self, url: str, seen: Seen) -> str | None:
        if not any(map(self._is_idle, self.groups.values())):
            return None
        for name, _, rest in _variations(url):
            if name in self.groups and self._is_idle(self.groups[name]) and rest in seen:
                return name
        return None

    def _is_idle(self, evidence: Evidence) -> bool:
        needed = max(FEWEST_PAGES, self._patience * IDLE_SHARE)
        return evidence.against >= needed and len(evidence.marks) >= VARIETY

    def observe(self, url: str, fingerprint: int, seen: Seen) -> list[Stop]:
        lifted = []
        for name, value, rest in _variations(url):
            is_a_new_text = seen.add(b"%d %s" % (fingerprint, rest))
            if seen.add(rest):  # there is nothing yet to compare it with
                continue
            if is_a_new_text:
                lifted += self.excuse(name) if name in self.groups else []
            elif _is_an_id(value) or seen.add(f"{name} {value}".encode()):  # not `lang=de` again
                self.evidence(name).count(fingerprint)
        return lifted


def _variations(url: str) -> Iterator[tuple[str, str, bytes]]:
    """This gives each part that might be idle: its name, its value and the URL without that."""
    start, ids = url.index("/", 8), []
    for place, part in enumerate(islice(_PART.finditer(url, start), MAX_PARTS)):
        is_a_segment = part["name"] is None
        if is_a_segment and not has_a_digit(part["value"]):
            continue
        name = "/…" * place + "/*" if is_a_segment else f"/…?{part['name'][:40]}=*"
        yield name, part["value"], _without(url, [part])
        if _is_an_id(part["value"]):
            ids.append((name, part))
    if len(ids) > 1:  # as a session's id and the time, which change together
        yield " and ".join(name for name, _ in ids), url, _without(url, [part for _, part in ids])


def _is_an_id(value: str) -> bool:
    return len(value) >= ID_LENGTH and value.isalnum() and has_a_digit(value) is not None


def _without(url: str, parts: list[re.Match[str]]) -> bytes:
    for part in reversed(parts):
        url = url[: part.start("value")] + url[part.end("value") :]
    return url.encode()
