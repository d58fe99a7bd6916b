"""Links that are no plain <a> or <img>: a menu's options, a srcset, and those of Markdown."""

import re
from collections.abc import Iterator
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode

from crawler_project.model import Link, LinkRole
from crawler_project.page.flatten import line_of
from crawler_project.page.links import MAX_ANCHOR, anchor_of
from crawler_project.page.slots import addresses_in_srcset

MAX_OPTIONS = 2000

_IS_AN_ADDRESS = re.compile(
    r"https?://|\.{0,2}/[^/]|\?\w+=|#[/!]|[\w/-]+\.(?:s?html?|php|aspx?|jsp|pdf)\b"
).match
_TYPED = "textarea, input:not([type=hidden i], [type=submit i], [type=image i], [type=button i])"
_SUBMITS = "button:not([type=button i], [type=reset i]), input[type=submit i]"


def menu_links(menus: list[LexborNode], page: str, codec: str) -> Iterator[Link]:
    """Each has its address as the page would write it."""
    for menu in menus:
        options, form = _options_of(menu), _form_of(menu)
        if _jumps(menu, form, options):
            addresses = (option for option in options if _IS_AN_ADDRESS(_value_of(option)))
            yield from (Link(_value_of(option), _label_of(option)) for option in addresses)
        elif form and menu.attrs.get("name") and _is_only_a_menu(form):
            yield from _submissions(form, options, page, codec)


def _options_of(menu: LexborNode) -> list[LexborNode]:
    if menu.attributes.keys() & {"multiple", "disabled"}:
        return []
    return list(filter(_value_of, menu.css("option:not([disabled])")[:MAX_OPTIONS]))


def _jumps(menu: LexborNode, form: LexborNode | None, options: list[LexborNode]) -> bool:
    """Its values are addresses, but for a first "Choose…", and it sends no form."""
    has_addresses = all(_IS_AN_ADDRESS(_value_of(option)) for option in options[1:] or options)
    sends_a_form = form and form.attrs.get("action") and "onchange" not in menu.attributes
    return has_addresses and not sends_a_form


def _value_of(option: LexborNode) -> str:
    return (option.attrs.get("value") or "") if "value" in option.attributes else _label_of(option)


def _label_of(node: LexborNode) -> str:
    return line_of(node.text() or node.attrs.get("value") or "")[:MAX_ANCHOR]


def _form_of(menu: LexborNode) -> LexborNode | None:
    node = menu.parent
    while node and node.tag != "form":
        node = node.parent
    return node


def _is_only_a_menu(form: LexborNode) -> bool:
    is_a_get = (form.attrs.get("method") or "get").strip().lower() == "get"
    return is_a_get and len(form.css("select")) == 1 and form.css_first(_TYPED) is None


def _submissions(
    form: LexborNode, options: list[LexborNode], page: str, codec: str
) -> Iterator[Link]:
    action = re.split("[?#]", form.attrs.get("action") or page)[0]
    button = form.css_first(_SUBMITS)
    # The button says what choosing does, which the rule against links that act needs to know.
    verb = _label_of(button) if button else ""
    asks_first = "confirm" in (form.html or "").partition("<option")[0]
    role = LinkRole.BUTTON if asks_first else LinkRole.PLAIN
    fields = form.css("select, input[type=hidden i][name]")
    for option in options:
        pairs = [
            (
                f.attrs["name"] or "",
                _value_of(option) if f.tag == "select" else f.attrs.get("value") or "",
            )
            for f in fields
        ]
        query = urlencode(pairs, encoding=codec, errors="xmlcharrefreplace")
        yield Link(f"{action}?{query}", f"{verb} {_label_of(option)}".strip(), role.value)


def srcset_links(pictures: list[LexborNode]) -> Iterator[Link]:
    for node in pictures:
        srcset = node.attrs.get("srcset")
        for href in addresses_in_srcset(srcset) if srcset else ():
            yield Link(href, anchor_of(node), LinkRole.IMAGE.value)


def is_markdown(url: str, media_type: str) -> bool:
    name = url.partition("?")[0].rpartition("/")[2].lower()
    is_named_so = name.endswith((".md", ".markdown")) or name in ("llms.txt", "llms-full.txt")
    return media_type in ("text/markdown", "text/x-markdown") or (
        is_named_so and media_type == "text/plain"
    )


def markdown_as_html(text: str) -> str:
    from markdown_it import MarkdownIt

    return str(MarkdownIt().render(text))
