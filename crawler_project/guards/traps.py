"""Stops a crawl from going round in an endless URL space.

Two guards judge by what pages bring. Neither touches a page that has been fetched.

- A family of URLs is closed when many of its members, each found only on pages that brought
  nothing, brought nothing themselves. That ends calendars, growing paths and facets, while
  anything that a page with new content links to is still fetched.
- A parameter is idle when changing it has brought nothing, many times and on several pages.
  That ends session ids, which even pages with new content hand out.
"""

import re
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field
from typing import Any

from crawler_project.details import Detail
from crawler_project.guards.novelty import MONTHS, Novelty, NoveltyMeter, Recent
from crawler_project.guards.shapes import without_tokens
from crawler_project.model import Node, Via
from crawler_project.page.document import Document
from crawler_project.page.quick_text import text_nodes
from crawler_project.reasons import Reason
from crawler_project.urls.address import host_of, path_of

SECTION_FACTOR = 2.5  # a whole section gets this much more patience than one shape of URL
LITTLE_FACTOR = 16  # and this much more while its pages bring a little, such as new numbers
CHAIN_LINKS = 1  # a page with at most this many new links only lengthens a chain
IDLE_ON_PAGES = 3
MAX_TRACKED = 5000

_VARIABLE = re.compile(rf"[^/]*\d[^/]*|(?<=/)(?:{MONTHS})(?=/|$)", re.IGNORECASE)
_PARAMETER = re.compile(r"[?&;]([^?&;=/]*)(?:=([^&;]*))?")


@dataclass(slots=True)
class _Evidence:
    """What changing one parameter has brought."""

    nothing: int = 0
    something: int = 0
    pages: list[int] = field(default_factory=list)


@dataclass(slots=True)
class _Streak:
    """A family's pages since one brought anything, and since one brought something new."""

    nothing: int = 0
    little: int = 0


class TrapGuard:
    """One host's. The meter and the recent URLs are shared with the others."""

    def __init__(
        self, state: dict[str, Any], patience: int, meter: NoveltyMeter, fetched: Recent
    ) -> None:
        self._patience, self._meter = patience, meter
        self._streaks = {name: _Streak(*row) for name, row in state.get("streaks", {}).items()}
        self._evidence = {name: _Evidence(*row) for name, row in state.get("idle", {}).items()}
        self._fetched = fetched  # URLs, each with one parameter left out
        self._families_by_id: dict[int, list[str]] = {}

    def state(self) -> dict[str, Any]:
        return {
            "streaks": {
                name: astuple(row)
                for name, row in self._streaks.items()
                if row.nothing + row.little > 1
            },
            "idle": {name: astuple(row) for name, row in self._evidence.items()},
        }

    @property
    def has_idle_parameter(self) -> bool:
        return any(map(self._is_idle, self._evidence))

    def remember(self, url: str) -> None:
        self._fetched.add([_key(url), *(rest for _, rest in _variations(url))])

    def refusal(self, node: Node) -> tuple[Reason, str] | None:
        for name, rest in _variations(node.url):
            if rest in self._fetched and self._is_idle(name):
                return Reason.DUPLICATE, Detail.TEXT.of(text=f"{name} changes nothing")
        if node.via == Via.STALE:
            for family, factor in _families(node.url):
                streak, patience = self._streaks.get(family), self._patience * factor
                if streak and max(streak.nothing, streak.little / LITTLE_FACTOR) >= patience:
                    return Reason.TRAP, Detail.ADDRESS.of(address=family)
        return None

    def _is_idle(self, name: str) -> bool:
        seen = self._evidence.get(name)
        return (
            seen is not None
            and len(seen.pages) >= IDLE_ON_PAGES
            and seen.nothing >= self._patience + 10 * seen.something
        )

    def observe(self, node: Node, page: Document, new_links: int) -> Novelty:
        """Learns from a fetched page, and says how much of it is new."""
        if len(self._streaks) + len(self._evidence) + len(self._families_by_id) > MAX_TRACKED:
            for table in self._streaks, self._evidence, self._families_by_id:
                table.clear()
        variations = list(_variations(node.url))
        # A page that may have variants is read in full, so that they can be compared with it.
        is_plain = node.via != Via.STALE and not variations
        novelty = self._meter.glance(page.sha256, page.paragraphs() if is_plain else ())
        if novelty is None:
            novelty = self._meter.measure(node.url, page.title, text_nodes(page))
        self._weigh_parameters(node.url, variations, novelty)
        # Numbers that lead on to several new pages are a catalogue, not a counter.
        is_new = novelty is Novelty.NEW or (novelty is Novelty.LITTLE and new_links > CHAIN_LINKS)
        if node.via == Via.STALE:
            families = [family for family, _ in _families(node.url)]
            if is_new:
                # A bare listing is vouched for by the pages that it leads to.
                for family in families + self._families_by_id.get(node.parent or 0, []):
                    self._streaks.pop(family, None)
            else:
                self._families_by_id[node.id] = families
                for streak in (self._streaks.setdefault(name, _Streak()) for name in families):
                    streak.nothing = streak.nothing + 1 if novelty is Novelty.NOTHING else 0
                    streak.little += new_links > 0
        return Novelty.NEW if is_new else novelty

    def _weigh_parameters(
        self, url: str, variations: list[tuple[str, int]], novelty: Novelty
    ) -> None:
        for name, rest in variations:
            if rest in self._fetched:
                seen = self._evidence.setdefault(name, _Evidence())
                if novelty is not Novelty.NOTHING:
                    seen.something += 1
                else:
                    seen.nothing += 1
                    if len(seen.pages) < IDLE_ON_PAGES and rest not in seen.pages:
                        seen.pages.append(rest)
        self._fetched.add([_key(url), *(rest for _, rest in variations)])


def _families(url: str) -> Iterator[tuple[str, float]]:
    """The URL's shape and its section, each with its share of patience."""
    host, shape = host_of(url), _VARIABLE.sub("*", path_of(url))
    segments = shape.strip("/").split("/")
    names = [segment for segment in segments if segment != "*"]
    if len(set(names)) < len(names):
        yield f"{host}, paths that repeat a segment", 1.0
    yield host + shape, 1.0
    # A copy of a manual under another language's folder brings nothing either, but it ends.
    is_fixed = len(segments) <= (6 if "." in segments[-1] else 3) and "*" not in segments
    if "?" in url or ";" in url or not is_fixed:
        yield f"{host}/{segments[0]}/…", SECTION_FACTOR


def _variations(url: str) -> Iterator[tuple[str, int]]:
    """Each part of a URL that might be idle, with a key for the URL without it."""
    start = url.index("/", 8)
    for match in list(_PARAMETER.finditer(url, start))[:20]:
        name = match[1] if match[2] is not None else "without a name"
        yield f"the parameter {name}", _key(url[: match.start()] + url[match.end() :])
    if (rest := without_tokens(url)) != url:
        yield "the id in the URL", _key(rest)


def _key(url: str) -> int:
    path, *parameters = re.split(r"[?&;]", url)
    return hash((path, frozenset(parameters)))
