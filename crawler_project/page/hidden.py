"""What a reader never sees or reads. A panel that a control opens is content."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from crawler_project.page import names
from crawler_project.page.places import element_beside, fills, is_in_a_sentence

_HIDDEN = "[hidden],[aria-hidden=true],[style*=none],[style*=hidden],.hidden,.hide,.d-none"
_FOR_SOME_WIDTHS = re.compile(r":|d-\w\w-")  # as in md:block or d-md-block
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "popovertarget", "href")
_GUTTER = (
    "[class*=line-number],[class*=lineno],[class*=linenum]:not(pre,ol,code),"
    "[class*=gutter],.ln,.lnt"
)


def hidden_in(body: LexborNode) -> Iterator[LexborNode]:
    nodes = body.css(_HIDDEN)
    if not nodes:
        return
    controls = body.css(
        "[aria-controls],[data-target],[data-bs-target],[popovertarget],[href^='#']"
    )
    pointers = " ".join(node.attrs.get(name) or "" for node in controls for name in _POINTERS)
    opened, size = set(pointers.replace("#", " ").split()), len(body.text())
    for node in reversed(nodes):
        if not _is_hidden(node) or node.mem_id == body.mem_id:
            continue
        if not (_is_a_panel(node, opened) or _is_the_whole_page(node, size)):
            yield node


def _is_a_panel(node: LexborNode, opened: set[str]) -> bool:
    given, before = node.attributes, element_beside(node, "prev")
    if given.get("id") in opened or given.get("role") == "tabpanel":
        return True
    if names.PANEL[names.label_of(node)]:
        return True
    if before is None or before.tag != "button":
        return before is not None and "onclick" in before.attributes
    return opens_a_panel(before)


def _is_the_whole_page(node: LexborNode, size: int) -> bool:
    """A script shows it once the page has loaded."""
    has_its_room = "visibility" in (node.attributes.get("style") or "") or node.css_first("h1")
    return bool(has_its_room) and len(node.text()) > size / 2


def _is_hidden(node: LexborNode) -> bool:
    given = node.attributes
    classes = set((given.get("class") or "").split())
    is_ornament = given.get("aria-hidden") == "true" and node.tag in ("span", "i", "a")
    is_responsive = any(map(_FOR_SOME_WIDTHS.search, classes))
    return bool(
        ("hidden" in given and given["hidden"] != "until-found")
        or _HIDING.search(given.get("style") or "")
        or (classes & {"hidden", "hide", "d-none"} and not is_responsive)
        or (is_ornament and not fills(node, "td", "th") and not _is_a_word(node))
    )


def _is_a_word(node: LexborNode) -> bool:
    """Screen readers skip it, but it is no icon, and the eye reads it in its sentence."""
    is_plain = node.tag == "span" and "class" not in node.attributes and len(node.css("*")) == 1
    return is_plain and any(map(str.isalnum, node.text())) and is_in_a_sentence(node)


def opens_a_panel(button: LexborNode) -> bool:
    return bool(
        {"aria-controls", "aria-expanded"} & button.attributes.keys()
        or names.PANEL[names.label_of(button)]
        or button.text().strip().endswith(("?", "？"))
        or fills(button, "h2", "h3", "h4", "h5", "h6", "dt")
    )


def drop_line_numbers(root: LexborNode) -> None:
    for pre in root.css("pre"):
        beside = element_beside(pre, "next")
        parts = pre.css(_GUTTER) + ([beside] if beside and beside.css_matches(_GUTTER) else [])
        for node in parts:
            if "".join(node.text().split()).isdigit():
                node.remove(recursive=False)
        if parts and not pre.text().strip():
            pre.remove(recursive=False)
