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
NOTICE = 300  # characters
LIST_OF_LINKS = 1500  # characters; a longer one is what its page is for
_ASKS_THE_READER = "input:is([type=password], [type=email], [type=search]), textarea"
_CONTROLS = "button, input, iframe, ins, [role=button], a[href='#'], a[href^=javascript]"
_STOCK_PHRASE = re.compile(
    r"\buses? cookies|使用.{0,6}cookie|©|^\W*(?:advert\w*|sponsored|[广廣]告)\W*$", re.IGNORECASE
)
_IN_A_FOOTER = re.compile(
    r"^(?:©|copyright ?©|版[权權]所有)|all rights reserved\W*$|ICP[备備]\d", re.I
)
_ASKS_FOR_A_CLICK = re.compile(
    r"^.{0,40}(?:(?:we|site) uses? cookies|使用.{0,6}cookie)|^(?:分享到|[当當]前位置|you are here)",
    re.I,
)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|csv|zip|rar|wps)(?:$|[?#])|^附件", re.I)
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
    if form.css_first("input:is([type=password], [type=email])") and size_of(form) < NOTICE:
        return True
    if _PRICE.search(form.text()):
        return False
    labels = sum(size_of(label) for label in form.css("label, button, select, legend"))
    return form.css_first(_ASKS_THE_READER) is not None or labels >= size_of(form) / 2


def is_a_stock_notice(box: LexborNode) -> bool:
    """Whatever it is called, its few words are those of a banner, a footer or a trail of crumbs."""
    text = box.text(strip=True)
    if len(text) >= NOTICE or len(box.css("div, h1, pre, table")) > 1 or _PRICE.search(text):
        return False
    if box.css_first("input[type=email]") or _IN_A_FOOTER.search(text):
        return True
    return bool(_ASKS_FOR_A_CLICK.search(text) and box.css_first(f"a[href], {_CONTROLS}"))


def is_a_list_of_links(node: LexborNode) -> bool:
    size = size_of(node)
    if size >= LIST_OF_LINKS or unlinked(node) >= size / 4:
        return False
    return not (_heads_a_section(node) or _holds_a_sentence(node) or _offers_documents(node))


def _offers_documents(node: LexborNode) -> bool:
    names = ((link.attrs.get("href") or "", link.text().strip()) for link in node.css("a"))
    return any(_DOCUMENT.search(href) or _DOCUMENT.search(text) for href, text in names)


def _holds_a_sentence(node: LexborNode) -> bool:
    return any(p.text(deep=False).strip().endswith((".", "。")) for p in node.css("p"))


def _heads_a_section(node: LexborNode) -> bool:
    following = element_beside(node, "next")
    has_text = following and following.tag == "p" and unlinked(following) > LONG
    return str(node.tag)[0] == "h" and bool(has_text or node.css_first("a[href^='#']"))
