"""The places in a page's markup that hold addresses. Finding and rewriting both go through here."""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.page.css import rewrite_css

REFRESH = re.compile(
    r"""\s*[\d.]+(?=[\s;,])\s*[;,]?\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.+))""", re.I | re.S
)


class Use(Enum):
    """This says what a browser does with an address."""

    LINK = auto()  # it goes there if the reader asks
    FORM = auto()  # so too, with the form's values
    REDIRECT = auto()  # it goes there unasked
    FRAME = auto()  # it shows that page inside this one
    ASSET = auto()  # it needs the file to show this page
    HINT = auto()  # it may fetch the file, and shows the page without it


# Where a lazy loader keeps a picture's address, with the attribute that its script moves it to
LAZY = {"data-src": "src", "data-lazy-src": "src", "data-original": "src", "data-srcset": "srcset"}
_SOURCES = ("src", "srcset", *LAZY)
_ATTRIBUTES = {
    **dict.fromkeys(["a", "area"], (Use.LINK, ("href", "xlink:href"))),
    "form": (Use.FORM, ("action",)),
    **dict.fromkeys(["frame", "iframe"], (Use.FRAME, ("src",))),
    **dict.fromkeys(["img", "source"], (Use.ASSET, _SOURCES)),
    **dict.fromkeys(["audio", "embed", "input", "script", "track"], (Use.ASSET, ("src",))),
    **dict.fromkeys(["image", "use"], (Use.ASSET, ("href", "xlink:href"))),
    **dict.fromkeys(["body", "table", "td", "th", "tr"], (Use.ASSET, ("background",))),
    "video": (Use.ASSET, ("src", "poster")),
    "object": (Use.ASSET, ("data",)),
}
_ELEMENTS = """[href], [src], [srcset], [poster], [data], [action], [background], [style], style,
    img, source, image, use, svg a, meta[content], script[type=module i]"""
_SHOWN = {"stylesheet", "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon"}
_HINTED = {"preload", "modulepreload", "prefetch", "manifest"}
# Any other relation names an endpoint, a host or a vocabulary, which need not answer a GET.
_RELATED = {"alternate", "canonical", "next", "prev", "previous", "up", "top", "home", "start"}
_RELATED |= {"index", "contents", "help", "search", "author", "license", "copyright"}
_PREVIEWS = ("og:image", "twitter:image")

# A URL may have commas inside it. Only those at its end, or after its descriptors, part two.
_CANDIDATE = re.compile(r"([^\s,]\S*(?<!,))(?:,+(?=\s|$)|\s*([^,]*))", re.ASCII)
_IMPORT = re.compile(
    r"""(?:^|(?<=[\s;]))(?://[^\n]*|/\*(?s:.*?)(?:\*/|\Z))|"""  # a comment
    r"""((?:^|(?<=[;}/]))[ \t]*"""
    r"""(?:import\s*|(?:import|export)\b[\w$*\s{},]{0,2000}?\bfrom\s*)["'])"""
    r"""((?:\.{0,2}/|https?://)[^"'\s]+)""",
    re.MULTILINE,
)

Replace = Callable[[str], str]  # from an address to another, or to nothing


class Slot(NamedTuple):
    node: LexborNode
    attribute: str | None  # None stands for the element's text
    use: Use
    syntax: Callable[[str, Replace], str]

    @property
    def value(self) -> str:
        return (self.node.attributes[self.attribute] or "") if self.attribute else self.node.text()

    def rewritten(self, replace: Replace) -> str:
        return self.syntax(self.value, replace)


def slots_in(tree: LexborHTMLParser) -> Iterator[Slot]:
    # An element is listed once for each selector that it matches.
    for node in {node.mem_id: node for node in tree.css(_ELEMENTS)}.values():
        attributes = node.attributes
        use, names = _ATTRIBUTES.get(node.tag or "", (Use.LINK, ()))
        for name in filter(attributes.__contains__, names):
            yield Slot(node, name, use, rewrite_srcset if name.endswith("srcset") else _whole)
        if attributes.get("style"):
            yield Slot(node, "style", Use.ASSET, rewrite_css)
        if not names or node.tag == "script":
            yield from _special_slots(node, attributes)


def _special_slots(node: LexborNode, attributes: dict[str, str | None]) -> Iterator[Slot]:
    def said(name: str) -> str:
        return (attributes.get(name) or "").strip().lower()

    if node.tag == "style":
        yield Slot(node, None, Use.ASSET, rewrite_css)
    elif node.tag == "script" and said("type") == "module":
        yield Slot(node, None, Use.ASSET, rewrite_imports)
    elif node.tag == "meta" and said("content"):
        yield from _meta_slots(node, said("http-equiv"), said("property") or said("name"))
    elif node.tag == "link" and "href" in attributes:
        use = use_of_link(node)
        if use:
            yield Slot(node, "href", use, _whole)


def _meta_slots(node: LexborNode, header: str, name: str) -> Iterator[Slot]:
    if header == "refresh":
        yield Slot(node, "content", Use.REDIRECT, _rewrite_refresh)
    elif name in _PREVIEWS:
        yield Slot(node, "content", Use.HINT, _whole)


def use_of_link(link: LexborNode) -> Use | None:
    relations = set((link.attrs.get("rel") or "").lower().split())
    # A page may preload a style sheet, and apply it once it has come.
    if relations & _SHOWN or ("preload" in relations and link.attrs.get("as") == "style"):
        return Use.ASSET
    if relations & _HINTED:
        return Use.HINT
    return Use.LINK if relations & _RELATED else None


def _whole(value: str, replace: Replace) -> str:
    return replace(value.strip())


def rewrite_srcset(value: str, replace: Replace) -> str:
    candidates = ((replace(url), size) for url, size in _CANDIDATE.findall(value))
    return ", ".join(f"{url} {size}".strip() for url, size in candidates if url)


def addresses_in_srcset(value: str) -> list[str]:
    return [url for url, _ in _CANDIDATE.findall(value)]


def rewrite_imports(script: str, replace: Replace) -> str:
    """These are a module's static imports. What it computes cannot be known without running it."""
    return _IMPORT.sub(lambda each: each[1] + replace(each[2]) if each[2] else each[0], script)


def refresh_target(value: str) -> str | None:
    found = REFRESH.match(value)
    return (found[1] or found[2] or found[3] or "").strip() if found else None


def _rewrite_refresh(value: str, replace: Replace) -> str:
    href = refresh_target(value)
    target = "" if href is None else replace(href)
    return f"{re.split('[;, ]', value.strip())[0]}; url={target}" if target else ""
