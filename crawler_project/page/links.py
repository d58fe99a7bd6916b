"""Reads one link: its anchor text and its role."""

import re

from selectolax.lexbor import LexborAttributes, LexborHTMLParser, LexborNode

from crawler_project.model import Link, LinkRole

MAX_ANCHOR = 200  # characters
ATTRIBUTES = {"a": "href", "area": "href", "frame": "src", "iframe": "src", "img": "src"}
ATTRIBUTES["link"] = "href"  # if it is rel=next

_PLAIN = LinkRole.PLAIN.value
_ROLES = {
    "img": LinkRole.IMAGE.value,
    "frame": LinkRole.FRAME.value,
    "iframe": LinkRole.FRAME.value,
}
_UNENDORSED = frozenset({"nofollow", "sponsored", "ugc"})
_BUTTONS = """a[href]:is([data-confirm], [data-turbo-confirm], [onclick*='confirm('],
    [data-method]:not([data-method=get i]), [data-turbo-method]:not([data-turbo-method=get i]))"""
_PICTURED = "(?:trash|del|delete|remove|power-off|(?:sign|log)-?out)"
_ACTING_ICON = re.compile(
    rf"""class="[^"]*(?<![a-z]){_PICTURED}(?![a-z])|#(?:icon-)?{_PICTURED}"|"""
    rf"""src="(?:[^"]*/)?(?:\w{{1,4}}[-_])?{_PICTURED}(?:[-_]icon|[-_]?\d+)?\.(?:gif|png|svg)"""
)


def read_link(url: str, tag: str, node: LexborNode, attributes: LexborAttributes) -> Link:
    anchor = _text(node) if tag == "a" else ""
    role, relations = _ROLES.get(tag, _PLAIN), attributes.get("rel")
    if relations and role == _PLAIN and not _UNENDORSED.isdisjoint(relations.lower().split()):
        role = LinkRole.UNENDORSED.value
    if not anchor:
        anchor = _label(node)
        if tag == "a" and _ACTING_ICON.search((node.inner_html or "")[: 4 * MAX_ANCHOR]):
            role = LinkRole.BUTTON.value
    return Link(url, anchor[:MAX_ANCHOR], role)


def anchor_of(node: LexborNode) -> str:
    """These are the words by which a person finds a link or an image on its page."""
    return ((_text(node) if node.tag == "a" else "") or _label(node))[:MAX_ANCHOR]


def _text(node: LexborNode) -> str:
    return " ".join(node.text()[: 4 * MAX_ANCHOR].split())


def _label(node: LexborNode) -> str:
    """A link with no text is named by its picture, or by what a screen reader would say."""
    for named in node.css_first("img[alt]"), node, node.css_first("* [title], * [aria-label]"):
        for attribute in "alt", "title", "aria-label":
            label = named.attrs.get(attribute) if named else None
            if label:
                return " ".join(label.split())
    return ""


def merged(earlier: Link, later: Link) -> Link:
    """Two links to one target count as one, with the first text and the plainest role."""
    return Link(earlier.url, earlier.anchor or later.anchor, min(earlier.role, later.role))


def button_hrefs(body: bytes, tree: LexborHTMLParser) -> list[str]:
    """These are the links that a page asks about before following, or sends as forms."""
    buttons = tree.css(_BUTTONS) if b"confirm" in body or b"-method" in body else []
    return [node.attrs.get("href") or "" for node in buttons]
