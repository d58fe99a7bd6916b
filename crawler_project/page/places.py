"""How much text an element has, and what it stands in."""

import re

from selectolax.lexbor import LexborNode

LONG = 80  # characters, from which a paragraph is prose
INLINE = ("a", "span", "button", "code", "em", "strong", "b", "i", "sup", "small", "time", "label")

_has_a_word = re.compile(r"\w").search
_SENTENCE_END = re.compile(r"\w\w\W{0,3}[.!?](?:\s|$)|[。！？]")


def size_of(node: LexborNode) -> int:
    return len(node.text(strip=True))


def unlinked(node: LexborNode) -> int:
    return size_of(node) - sum([size_of(link) for link in node.css("a[href]")])


def is_prose(node: LexborNode) -> bool:
    return 2 * unlinked(node) > size_of(node)


def fills(node: LexborNode, *tags: str) -> bool:
    """Whether it is all that such an element says, as a tick is in a table's cell."""
    around = (node.parent, node.parent and node.parent.parent)
    return any(outer and outer.tag in tags and size_of(outer) == size_of(node) for outer in around)


def is_in_a_sentence(node: LexborNode) -> bool:
    """It is inline, and words that belong to no other element run up to it or on from it."""
    inner: LexborNode | None = node
    while inner and inner.tag in INLINE:
        sides = (side for side in (inner.prev, inner.next) if side and side.is_text_node)
        if any(_has_a_word(side.text()) for side in sides):
            return True
        inner = inner.parent
    return False


def has_a_sentence(node: LexborNode) -> bool:
    return bool(_SENTENCE_END.search(node.text(separator=" ")))


def is_in_code_or_data(node: LexborNode) -> bool:
    """There, a class such as "comment" or "date" names a token or a column."""
    above = node.parent
    while above and above.tag not in ("pre", "code", "table"):
        above = above.parent
    if above is None or above.tag != "table":
        return above is not None
    return above.css_first("th") is not None and len(above.css("table")) == 1


def stands_in_the_text(node: LexborNode) -> bool:
    """As a boxed tip does, among the paragraphs or headings of a chapter."""
    siblings = node.parent.iter() if node.parent else ()
    return any(
        s.tag in ("p", "pre", "h2", "h3") or "para" in (s.attrs.get("class") or "")
        for s in siblings
    )


def element_beside(node: LexborNode, side: str) -> LexborNode | None:
    """`side` is "prev" or "next"."""
    other: LexborNode | None = getattr(node, side)
    return getattr(other, side) if other and other.is_text_node else other
