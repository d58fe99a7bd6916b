"""Every address that a page or an asset refers to, and the anchors that a page offers."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from crawler_project.model import Anchors
from crawler_project.page import media, shells
from crawler_project.page.charsets import decode
from crawler_project.page.css import rewrite_css
from crawler_project.page.document import Document
from crawler_project.page.links import anchor_of
from crawler_project.page.slots import Slot, Use, rewrite_imports, slots_in
from crawler_project.urls.address import is_a_masked_email, without_route

MAX_REFERENCES = 100_000  # of one body
MAX_ADDRESS = 5000  # characters that are kept of one

# These lead to no server, so there is nothing to fetch or to check.
_NOT_FETCHED = re.compile(
    r"\s*(?:data|blob|about|javascript|mailto|tel|sms|callto|fax|geo):", re.IGNORECASE
).match


class Reference(NamedTuple):
    url: str | None  # None if it is no http or https URL
    address: str  # as the page has it: resolved, and with its fragment
    anchor: str
    use: Use


class Referrals(NamedTuple):
    """This is what one body refers to, and what others can refer to in it."""

    references: list[Reference]
    anchors: Anchors | None = None


def read_referrals(document: Document, *, links_too: bool, is_rendered: bool = False) -> Referrals:
    """Without `links_too`, it has only what is needed to show the page."""
    found: dict[Reference, None] = {}
    for reference in _references_in(document, links_too=links_too):
        if len(found) < MAX_REFERENCES and not is_a_masked_email(reference.url):
            found[reference] = None
    return Referrals([*found], anchors_of(document, is_rendered=is_rendered) if links_too else None)


def _references_in(document: Document, *, links_too: bool) -> Iterator[Reference]:
    found = list(_in_markup(document, links_too) if document.is_html else _in_code(document))
    yield from found
    if links_too:  # such as the options of a menu, and the links of a Markdown page
        known = {without_route(reference.url or "") for reference in found}
        others = (link for link in document.links if without_route(link.url) not in known)
        yield from (Reference(link.url, link.url, link.anchor, Use.LINK) for link in others)


def _in_markup(document: Document, links_too: bool) -> Iterator[Reference]:
    for slot in slots_in(document.tree):
        if slot.use == Use.ASSET or (links_too and slot.use != Use.FORM):
            written: list[str] = []
            slot.rewritten(partial(_noted, written))
            for href in written:
                yield from _reference(document, href, slot)


def _in_code(document: Document) -> Iterator[Reference]:
    written: list[str] = []
    if document.media_type == media.CSS:
        rewrite_css(text_of(document), partial(_noted, written))
    elif media.is_script(document.media_type):
        rewrite_imports(text_of(document), partial(_noted, written))
    for href in written:
        yield from _reference(document, href, None)


def text_of(document: Document) -> str:
    return decode(document.body, document.charset or "utf-8")


def _noted(written: list[str], href: str) -> str:
    written.append(href)
    return href


def _reference(document: Document, href: str, slot: Slot | None) -> Iterator[Reference]:
    use = slot.use if slot else Use.ASSET
    if is_its_own(href, use):
        return
    url = document.resolve(href)
    fragment = "".join(href.partition("#")[1:])
    address = without_route(url) + fragment if url else href
    is_named = slot and slot.attribute not in (None, "style")
    anchor = anchor_of(slot.node) if slot and is_named else ""
    yield Reference(url, address[:MAX_ADDRESS], anchor, use)


def is_its_own(href: str, use: Use) -> bool:
    """The address needs no server, or names a part of the page such as a gradient."""
    return not href or bool(_NOT_FETCHED(href)) or (use == Use.ASSET and href.startswith("#"))


def anchors_of(document: Document, *, is_rendered: bool = False) -> Anchors | None:
    if not document.is_html:
        return None
    names = {node.attrs.get("id") for node in document.tree.css("[id]")}
    names |= {node.attrs.get("name") for node in document.tree.css("a[name]")}
    is_partial = is_rendered or bool(document.limit) or shells.may_make_anchors(document)
    return Anchors(sorted(filter(None, names)), are_all=not is_partial)
