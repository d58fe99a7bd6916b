"""Marks where sections begin: at headings, and at definitions that have an id."""

import re
import secrets
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from crawler_project.page.flatten import line_of, text_of

MARK = (
    f"\ufdd0{secrets.token_hex(4)}\ufdd1"  # no page has it. A section's number stands between two.
)
MAX_HEADING, MAX_SECTIONS = 200, 5000
_STARTS = "h1,h2,h3,h4,h5,h6,dt[id],dt:has(>a[id],>a[name],>span[id])"
_MARKED = re.compile(rf"{MARK}(\d+){MARK}")
_SHARP = re.compile(r"\b[A-GJQ]#(?: ?#)?$")  # C#, where any other # is a link to the heading
_DEFINITION = 7  # the level of one that is inside no other


@dataclass
class Section:
    headings: list[str] = field(default_factory=list)  # outermost first, and its own last
    anchor: str = ""  # the fragment that leads to it, or to the nearest place before it
    text: str = ""  # with its own heading
    markdown: str = field(default="", repr=False)
    is_definition: bool = field(default=False, repr=False)

    @property
    def heading(self) -> str:
        return self.headings[-1] if self.headings else ""

    @property
    def is_bare(self) -> bool:
        """It has nothing but its heading."""
        return bool(self.headings) and self.text.strip("¶§# ") == self.heading


def mark_sections(root: LexborNode) -> list[Section]:
    """The first is what comes before any heading."""
    found = [Section()]
    above = [(0, found[0])]
    resumed: set[int] = set()
    for node in root.css(_STARTS)[:MAX_SECTIONS]:
        heading = heading_text(node)
        if not heading or node.mem_id == root.mem_id:
            continue
        level = _level(node)
        while above[-1][0] >= level:
            above.pop()
        outer = above[-1][1]
        section = Section([*outer.headings, heading], _anchor(node, root) or outer.anchor)
        section.is_definition = node.tag == "dt"
        node.insert_before(f"{MARK}{len(found)}{MARK}")
        found.append(section)
        above.append((level, section))
        if (
            level == _DEFINITION
            and (listing := _closed_list(node))
            and listing.mem_id not in resumed
        ):
            resumed.add(listing.mem_id)  # what follows the list belongs to the heading again
            listing.insert_after(f"{MARK}{len(found)}{MARK}")
            found.append(Section(outer.headings, outer.anchor))
    return found


def _closed_list(term: LexborNode) -> LexborNode | None:
    """If its list ends in a term with no explanation, that follows the list."""
    last = term.parent.last_child if term.parent else None
    if last and last.is_text_node:
        last = last.prev
    return term.parent if last and last.tag != "dt" and last.text().strip() else None


def anchor_for(root: LexborNode, name: str) -> str | None:
    """The anchor of the section in which the element of that name begins. Changes the tree."""
    named = (node for node in root.css("[id],a[name]") if _name(node) == name)
    place = next(named, None)
    if place is None:
        return None
    marked = mark_sections(root)
    here = MARK[::-1]
    place.insert_before(here)
    before, _, after = root.text().partition(here)
    opens_one = _MARKED.match(after.lstrip())
    return marked[int(opens_one[1]) if opens_one else split_marked(before)[-1][0]].anchor


def heading_text(node: LexborNode) -> str:
    line = line_of(text_of(node) if node.css_first("br") else node.text())
    bare = line.strip("¶§#🔗 ")
    if _SHARP.search(line.rstrip("¶§🔗 ")):
        bare += "#"
    return bare[:MAX_HEADING]


def split_marked(text: str) -> list[tuple[int, str]]:
    first, *rest = _MARKED.split(text)
    return [(0, first), *zip(map(int, rest[::2]), rest[1::2], strict=True)]


def _level(node: LexborNode) -> int:
    if node.tag != "dt":
        return int((node.tag or "h1")[1])
    level, above = _DEFINITION, node.parent
    while above:
        level, above = level + (above.tag == "dd"), above.parent
    return level


def _name(node: LexborNode) -> str | None:
    return node.attrs.get("id") or (node.attrs.get("name") if node.tag == "a" else None)


def _anchor(heading: LexborNode, root: LexborNode) -> str | None:
    """Its own, one inside it, one just before it, or that of what it is the start of."""
    inside = heading.css_first("[id],a[name]")
    return _name(heading) or (_name(inside) if inside else None) or _anchor_before(heading, root)


def _anchor_before(heading: LexborNode, root: LexborNode) -> str | None:
    node, before = heading, None
    while node.mem_id != root.mem_id:
        earlier = node.prev
        while earlier and not (earlier.text() or "").strip():
            before = before or (_name(earlier) if earlier.is_element_node else None)
            earlier = earlier.prev
        if earlier or node.parent is None:
            break
        node = node.parent
        if name := _name(node):
            return name
    return before
