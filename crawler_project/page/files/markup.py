"""The HTML that every file's reader writes."""

from collections.abc import Iterable
from html import escape
from typing import Any

from lxml import etree

Contents = tuple[str, Iterable[str]]  # a title, and the HTML of each block

_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True)


def parse_xml(xml: bytes) -> Any:
    return etree.fromstring(xml, _PARSER)


def name_of(element: Any) -> str:
    """This is its tag without the namespace, or nothing for a comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def attribute(element: Any, name: str) -> str | None:
    """This finds it in any namespace. The element may be None."""
    attributes = element.attrib.items() if element is not None else ()
    return next((value for key, value in attributes if key.rpartition("}")[2] == name), None)


def tag(name: str, text: str, anchor: str = "") -> str:
    named = f' id="{escape(anchor)}"' if anchor else ""
    return f"<{name}{named}>{'<br>'.join(escape(text).splitlines())}</{name}>"


def table(rows: Iterable[Iterable[str]]) -> str:
    cells = ("".join(tag("td", text) for text in row) for row in rows)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def raised(text: str) -> str:
    """Without the sign, a million written as a power would read as 106."""
    is_an_ordinal = text.strip() in ("st", "nd", "rd", "th", "", "®", "™")
    return text if is_an_ordinal else f"^{text}"
