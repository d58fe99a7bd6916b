"""Tells a site's furniture, such as a menu or a banner, from content with a like name."""

import re

from selectolax.lexbor import LexborNode

from crawler_project.page import names
from crawler_project.page.places import (
    LONG,
    element_beside,
    fills,
    has_a_sentence,
    is_in_a_sentence,
    is_in_code_or_data,
    is_prose,
    size_of,
    unlinked,
)

TAGS = ("nav", "footer", "dialog", "select", "textarea", "button")
_ROLES = "navigation banner contentinfo search dialog alertdialog menu toolbar".split()
BY_MARKUP = ",".join([*TAGS, "noscript", *(f"[role={role}]" for role in _ROLES)])

MANY_LINKS = 3
LIST_OF_LINKS = 1500  # characters; a longer one is what its page is for
_ASKS_THE_READER = "input:is([type=password], [type=email], [type=search]), textarea"
_CONTROLS = "button, input, iframe, ins, [role=button], a[href='#'], a[href^=javascript]"
_STOCK_PHRASE = re.compile(
    r"\buses? cookies|使用.{0,6}cookie|©|^\W*(?:advert\w*|sponsored|[广廣]告)\W*$", re.IGNORECASE
)
_PRICE = re.compile(r"[$€£¥￥₹]\s?\d|\d[.,]\d\d\b|\d\s?(?:[€元円]|[A-Z]{3}\b)")


def is_named_furniture(node: LexborNode, label: str) -> bool:
    if names.SPOKEN[label]:
        return not fills(node, "td", "th")
    is_certain = names.LAYOUT[label]
    if not (is_certain or names.MAY_BE_FURNITURE[label]) or _is_plainly_content(node):
        return False
    if is_in_a_sentence(node):
        return is_certain and node.tag == "a" and not any(map(str.isalnum, node.text()))
    if is_certain or not is_prose(node):
        return True
    return _wants_something(node) and not _PRICE.search(node.text())


def _is_plainly_content(node: LexborNode) -> bool:
    has_data = node.tag == "table" and node.css_first("th") is not None
    is_a_tab_list = node.attrs.get("role") == "tablist"
    return has_data or is_a_tab_list or is_in_code_or_data(node) or is_a_title(node)


def _wants_something(node: LexborNode) -> bool:
    """It has a control or leads elsewhere, as content seldom does."""
    links = len(node.css("a[href]"))
    if links >= MANY_LINKS or node.css_first(_CONTROLS) or _STOCK_PHRASE.search(node.text()):
        return True
    return links > 0 and not has_a_sentence(node)


def is_a_title(header: LexborNode) -> bool:
    return header.css_first("h1") is not None and not header.css_first("a[href]")


def is_only_a_form(form: LexborNode) -> bool:
    """A form may also hold what it acts on, such as a product with its price."""
    if _PRICE.search(form.text()):
        return False
    labels = sum(size_of(label) for label in form.css("label, button, select, legend"))
    return form.css_first(_ASKS_THE_READER) is not None or labels >= size_of(form) / 2


def is_a_list_of_links(node: LexborNode) -> bool:
    size = size_of(node)
    if size >= LIST_OF_LINKS or unlinked(node) >= size / 4:
        return False
    return not (_heads_a_section(node) or _holds_a_sentence(node))


def _holds_a_sentence(node: LexborNode) -> bool:
    return any(p.text(deep=False).strip().endswith((".", "。")) for p in node.css("p"))


def _heads_a_section(node: LexborNode) -> bool:
    following = element_beside(node, "next")
    has_text = following and following.tag == "p" and unlinked(following) > LONG
    return str(node.tag)[0] == "h" and bool(has_text or node.css_first("a[href^='#']"))
