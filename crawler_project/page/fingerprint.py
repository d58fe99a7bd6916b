"""Tells a new version of a page from the same one in other bytes."""

import hashlib
import json
import re

from selectolax.lexbor import LexborHTMLParser

from crawler_project.model import header
from crawler_project.page.document import Document
from crawler_project.page.flatten import text_of
from crawler_project.page.robots import robots_tags

# These leave no trace in a page's text, and yet say something. A hidden field does not.
_SAYS = {
    "a, area": ("href", "rel", "title"),
    "img, source, video, audio, track, embed, iframe, frame": ("src", "srcset", "data-src", "alt"),
    "object": ("data",),
    "base, link[rel~=canonical i], link[rel~=alternate i], link[rel~=next i]": ("href",),
    "input:not([type=hidden i])": ("value", "checked"),
    "html": ("lang",),
    "time, data, meter, progress": ("datetime", "value"),
}
_META_NAMES = ("name", "property", "itemprop", "http-equiv")
_OF_ONE_REQUEST = re.compile(
    r"[cx]srf|nonce|token|request.?id|trace|baggage|content-security", re.I
)


def fingerprint(document: Document) -> str:
    """It covers the whole page's text, links and metadata. Any other file goes by its bytes."""
    said: list[object] = [document.media_type, robots_tags(document.headers)]
    tree = document.parse()
    if document.is_html and not document.limit:
        said += [header(document.headers, "refresh"), document.canonical]
        said += [_attributes(tree), _metadata(tree), _text(tree)]
    else:
        said += [document.sha256, document.charset]
    return hashlib.sha256(json.dumps(said).encode()).hexdigest()


def _attributes(tree: LexborHTMLParser) -> list[object]:
    return [
        [node.attributes.get(name, False) for name in names]
        for selector, names in _SAYS.items()
        for node in tree.css(selector)
    ]


def _metadata(tree: LexborHTMLParser) -> list[object]:
    found: list[object] = [node.text() for node in tree.css("script[type*='ld+json' i]")]
    for node in tree.css("meta[content]"):
        name = " ".join(filter(None, map(node.attributes.get, _META_NAMES)))
        if not _OF_ONE_REQUEST.search(name):
            found.append([name, node.attributes["content"]])
    return found


def _text(tree: LexborHTMLParser) -> list[str]:
    """This changes the tree. In code, the spaces count too."""
    tree.strip_tags(["script", "style"])
    code = [node.text() for node in tree.css("pre")]
    return [text_of(tree.root) if tree.root else "", *code]
