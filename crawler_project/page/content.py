"""What a page shows, at its cheapest, so that the guards can compare it with other pages."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.model import header
from crawler_project.page import media
from crawler_project.page.document import Document
from crawler_project.page.pruning import remove_all

MAX_LINES = 20_000
EXCERPTS = 2  # headings that link to other pages make a page a list of excerpts

_NOT_CONTENT = "script, style, template, svg, nav, footer, select, textarea"
_EMBEDS = "[src], [data-src], [srcset], [poster], object[data], [style*='url(']"
_SOURCES = ("src", "data-src", "srcset", "poster", "data", "style")
_LINKED_HEADINGS = ":is(h1, h2, h3, h4) a[href]:not([href^='#']), a[href] :is(h2, h3, h4)"
_TABLES = ":is(table, ul, ol, p):not(:has(a, table))"
_NUMBER_ON_ITS_OWN = re.compile(r"^[^\w\n]*?(\d[\d.,:/-]*|[^\s\x00-/:-@])[^\w\n]*$", re.MULTILINE)


@dataclass(slots=True)
class Content:
    sha256: str
    is_stored: bool = False  # on the server's disk, as against made for this request
    is_read: bool = False  # or else its hash says enough
    quotes_others: bool = False  # it is a list of excerpts, or a text with no markup
    lines: list[bytes] = field(default_factory=list)
    embeds: list[bytes] = field(default_factory=list)  # addresses, drawings and fields' values
    tables: list[list[str]] = field(default_factory=list)  # the numbers and signs of each


def content_of(document: Document, *, is_rendered: bool) -> Content:
    """This uses up the document's tree, so it is best called last."""
    content = Content(document.sha256, is_stored=not is_rendered and _is_from_a_disk(document))
    content.is_read = media.is_text(document.media_type) and not content.is_stored
    if not content.is_read:
        return content
    if document.is_html:
        _read_page(document.take_tree(), content)
    else:
        content.lines, content.quotes_others = _lines(document.source()), True
    return content


def _is_from_a_disk(document: Document) -> bool:
    """A server gives these headers for a stored file, and there are only so many of those."""
    modified, now = (header(document.headers, name) for name in ("last-modified", "date"))
    if modified is None or now is None or header(document.headers, "etag") is None:
        return False
    is_of_this_minute = modified.rpartition(":")[0] == now.rpartition(":")[0]
    return "?" not in document.url and not is_of_this_minute


def _read_page(tree: LexborHTMLParser, content: Content) -> None:
    embeds = [_source_of(node) for node in tree.css(_EMBEDS)]
    embeds += [node.inner_html or "" for node in tree.css("svg, textarea")]
    embeds += [node.attrs.get("value") or "" for node in tree.css("input[readonly]")]
    content.embeds = [embed.encode() for embed in embeds if embed]
    remove_all(tree, _NOT_CONTENT)
    content.quotes_others = len(tree.css(_LINKED_HEADINGS)) >= EXCERPTS
    content.lines = _lines(tree.text(separator="\n"))
    texts = (node.text(separator="\n") for node in tree.css(_TABLES))
    content.tables = [numbers for numbers in map(_NUMBER_ON_ITS_OWN.findall, texts) if numbers]


def _source_of(node: LexborNode) -> str:
    """A counting pixel, and a script's query, are new on every visit and show nothing."""
    attributes = node.attributes
    if attributes.get("width") in ("0", "1"):
        return ""
    source = " ".join(filter(None, map(attributes.get, _SOURCES)))
    return source.partition("?")[0] if node.tag == "script" else source


def _lines(text: str) -> list[bytes]:
    lines = text.encode().split(b"\n", MAX_LINES)
    return list(filter(None, map(bytes.strip, lines)))
