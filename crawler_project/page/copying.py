"""Rewrites a page and its style sheets so that they use saved files, and load nothing else."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.page.css import rewrite_css
from crawler_project.page.document import Document
from crawler_project.page.pruning import remove_all
from crawler_project.page.references import is_its_own, text_of
from crawler_project.page.slots import (
    LAZY,
    Slot,
    Use,
    refresh_target,
    rewrite_imports,
    slots_in,
    use_of_link,
)
from crawler_project.urls.address import without_route

NOTHING = "data:,"  # in a style sheet, in place of a file that was not saved

# They speak of the live site, or of the bytes as they came.
_REMOVED = """base, meta[charset], meta[http-equiv=content-type i], script[type=speculationrules i],
    meta[http-equiv^=content-security-policy i], meta[name=referrer i]"""
_REMOVED_ATTRIBUTES = ("integrity", "crossorigin", "ping")
_DOCTYPE = re.compile(r"\s*(?:(?:<\?[^>]*>|<!--.*?-->)\s*)*+(<!doctype[^>]*>)", re.I | re.S)
_CHARSET_RULE = re.compile(r"""^@charset\s*["'][^"']*["']\s*;""")
_MAY_REACH_OUT = re.compile(
    rb"""script|\son\w+\s*=|(?:href|src)\s*=\s*["'](?!#|data:)|@import|url\((?!#)|foreignObject"""
).search

Locate = Callable[[str, Use], str | None]  # from a URL to the address of its copy, if it has one


@dataclass
class Copy:
    """A page that is being copied. Its tree may be changed further before `html` is called."""

    document: Document
    tree: LexborHTMLParser

    def add_to_head(self, markup: str) -> None:
        head, added = self.tree.head, LexborHTMLParser(markup).head
        assert head and added  # the parser always makes one
        first = head.first_child
        for node in list(added.iter()):
            if first:
                first.insert_before(node)
            else:
                head.insert_child(node)

    def add_to_body(self, markup: str) -> None:
        added = LexborHTMLParser(markup).css_first("body > *")
        if self.tree.body and added:
            self.tree.body.insert_child(added)

    def html(self) -> str:
        # The parser would shorten the doctype, on which a browser's layout depends.
        doctype = _DOCTYPE.match(self.document.source())
        root = self.tree.css_first("html")
        return f"{doctype[1] if doctype else ''}{root.html if root else ''}"


def copy_page(
    document: Document, tree: LexborHTMLParser, locate: Locate, *, runs_scripts: bool
) -> Copy:
    """This changes the tree, which is one from `document.parse`."""
    remove_all(tree, _REMOVED)
    for link in tree.css("link"):
        if use_of_link(link) in (None, Use.HINT):
            link.remove(recursive=False)
    if not runs_scripts:
        _do_without_scripts(tree)
    copy = Copy(document, tree)
    _offer_live_redirects(copy, locate)
    for slot in list(slots_in(tree)):
        if slot.syntax is not rewrite_imports and slot.use != Use.HINT:
            _put(slot, slot.rewritten(partial(_address, document, locate, slot)))
    for name in _REMOVED_ATTRIBUTES:
        for node in tree.css(f"[{name}]"):
            del node.attrs[name]
    return copy


def _offer_live_redirects(copy: Copy, locate: Locate) -> None:
    """A page that sends its reader on to the live site gets a link instead."""
    for slot in [slot for slot in slots_in(copy.tree) if slot.use == Use.REDIRECT]:
        href = refresh_target(slot.value)
        url = None if href is None else copy.document.resolve(href)
        if url and not locate(url, Use.REDIRECT):
            copy.add_to_body(f'<p><a href="{escape(url)}">{escape(url)}</a>')


def _do_without_scripts(tree: LexborHTMLParser) -> None:
    remove_all(tree, "script")
    for lazy, eager in reversed(LAZY.items()):
        for node in tree.css(f":is(img, source)[{lazy}]"):
            node.attrs[eager] = node.attrs.get(lazy) or node.attrs.get(eager) or ""
    for node in tree.css("link[rel=preload i][as=style]"):
        node.attrs["rel"] = "stylesheet"


def _address(document: Document, locate: Locate, slot: Slot | None, href: str) -> str:
    use = slot.use if slot else Use.ASSET
    if is_its_own(href, use):
        return href
    url, fragment = document.resolve(href), "".join(href.partition("#")[1:])
    if url == document.url and fragment and use == Use.LINK and "#" not in url:
        return fragment
    copy = locate(url, use) if url else None
    if url and copy:
        return copy if "#" in url else copy + fragment
    return _without_a_copy(slot, without_route(url) + fragment if url else href)


def _without_a_copy(slot: Slot | None, live: str) -> str:
    """A link may lead to the live site, but nothing is loaded from there."""
    if slot and slot.use in (Use.LINK, Use.FORM):
        return live
    return NOTHING if slot is None or slot.syntax is rewrite_css else ""


def _put(slot: Slot, value: str) -> None:
    if value == slot.value:
        return
    if slot.attribute is None:
        set_text(slot.node, value)
    elif value:
        slot.node.attrs[slot.attribute] = value
    else:
        del slot.node.attrs[slot.attribute]


def set_text(node: LexborNode, text: str) -> None:
    """The text of a <style> or a <script> is written unescaped, so it must not end its element."""
    for child in list(node.iter(include_text=True)):
        child.remove(recursive=False)
    node.insert_child(re.sub(r"(?i)</(style|script)", r"<\\/\1", text))


def copy_style_sheet(sheet: Document, locate: Locate) -> bytes:
    text = rewrite_css(text_of(sheet), partial(_address, sheet, locate, None))
    return _CHARSET_RULE.sub("", text).encode("utf-8-sig", "replace")


def copy_drawing(svg: bytes) -> bytes:
    """Opened by itself, an SVG file may load and run things, and no policy can be put into it."""
    from lxml import etree

    parser = etree.XMLParser(recover=True, resolve_entities="internal")
    root = etree.fromstring(svg, parser) if svg.strip() and _MAY_REACH_OUT(svg) else None
    if root is None:
        return svg
    etree.strip_elements(root, "{*}script", "{*}iframe", "{*}meta", "{*}object", with_tail=False)
    for element in root.iter(etree.Element):
        tag = etree.QName(element).localname if element.tag.startswith("{") else element.tag
        if tag == "style":
            element.text = rewrite_css(element.text or "", _unless_elsewhere)
        for name, value in element.items():
            if name.startswith("on"):
                del element.attrib[name]
            elif name.endswith(("href", "src", "srcset", "poster")) and tag != "a":
                element.set(name, _unless_elsewhere(value))
            else:
                element.set(name, rewrite_css(value, _unless_elsewhere))
    return bytes(etree.tostring(root, encoding="utf-8"))


def _unless_elsewhere(href: str) -> str:
    return href if is_its_own(href, Use.ASSET) else NOTHING
