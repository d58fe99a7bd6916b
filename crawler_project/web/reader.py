"""Turns a saved page into plain markup, with nothing that runs or loads from outside."""

import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.page.document import Document
from crawler_project.page.files.readers import UnreadableError, read_file
from crawler_project.page.main_text import label_blocks
from crawler_project.page.markdown import image_address
from crawler_project.page.pruning import remove_all
from crawler_project.page.selectors import NO_SELECTORS, Selectors
from crawler_project.urls.address import is_a_route

SHORT_LINE = 20  # characters; a <div> with more text of its own is set as a paragraph

_REMOVED = "title,noembed,noframes,xmp,object,video,audio"
_KEPT = set(
    """a abbr b bdi bdo blockquote br caption cite code dd del details dfn div dl dt em figcaption
    figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q s samp section small span strong
    sub summary sup table tbody td tfoot th thead tr tt u ul var article aside header""".split()
)
_KEPT_ATTRIBUTES = {"id", "name", "lang", "dir", "alt", "colspan", "rowspan"}
_KEPT_ATTRIBUTES |= {"start", "reversed", "type", "value"}  # a list's numbers
_PLACE = "data-dowser-place"  # an element's number in the page as it was saved
_HOLDS_A_TARGET = ":is(p, h1, h2, h3, h4, h5, h6, dt, dd, li, td, th, pre, a)"
_IS_A_WARNING = re.compile(r"(?i)(?<![a-z])(?:warning|caution|danger|important|attention)\b").search
_IS_A_NOTE = re.compile(
    r"(?i)(?<![\w-])(?:note|admonition|tip|hint|callout|alert|sidebar)\b"
).search
_IS_A_PATH = re.compile(r"(?i)[^ ]*\.(?:png|jpe?g|gif|svg|webp|avif)").fullmatch
_NEIGHBOURS = {"previous": "[rel~=prev i], [rel~=previous i], a[accesskey=p i]"}
_NEIGHBOURS["next"] = "[rel~=next i], a[accesskey=n i]"

CopyFinder = Callable[[str], str | None]  # from a URL to the route of its saved copy


@dataclass
class Text:
    title: str
    main: LexborNode
    aside: LexborNode | None = None  # prose, such as readers' comments
    rest: LexborNode | None = None  # such as menus

    @property
    def parts(self) -> list[LexborNode]:
        return [part for part in (self.main, self.aside, self.rest) if part]


@dataclass
class Reader:
    document: Document
    copy_of: CopyFinder
    no_picture: str  # the words for one that was not saved
    selectors: Selectors = NO_SELECTORS

    def text(self) -> Text | None:
        """All of the page's text is in one of its parts, and so is each target of a link."""
        if not self.document.is_html:
            return self._text_of_a_file()
        blocks = label_blocks(self._parse, self.selectors)
        aside, rest = (_gathered(blocks.tree, each) for each in (blocks.asides, blocks.furniture))
        text = Text(self.document.title, blocks.main, aside, rest)
        self._restore_targets(blocks.tree, text)
        for root in text.parts:
            self._clean(root)
        return text

    def neighbours(self) -> dict[str, str]:
        found = {}
        for name, selector in _NEIGHBOURS.items():
            node = self.document.tree.css_first(f"[href]:is({selector})")
            copy = (
                self.copy_of(self.document.resolve(node.attrs["href"] or "") or "")
                if node
                else None
            )
            if copy:
                found[name] = copy
        return found

    def _text_of_a_file(self) -> Text | None:
        try:
            file = read_file(self.document)
        except UnreadableError:
            return None
        body = LexborHTMLParser(file[1]).body if file else None
        if file is None or body is None:
            return None
        self._clean(body)
        return Text(file[0], body)

    def _parse(self) -> LexborHTMLParser:
        tree = self.document.parse()
        for place, node in enumerate(tree.css("*")):
            node.attrs[_PLACE] = str(place)
        return tree

    def _restore_targets(self, tree: LexborHTMLParser, text: Text) -> None:
        """An id whose element has gone, or is about to, moves to the next one that stays."""
        staying = [n for root in text.parts for n in root.css("*")[1:]]
        kept = [node for node in staying if node.tag in _KEPT and node.tag != "img"]
        present = {node.attrs.get(name) for node in kept for name in ("id", "name")}
        homes = text.main.css(f"{_HOLDS_A_TARGET}[{_PLACE}]")
        places = [int(node.attrs[_PLACE] or 0) for node in homes]
        for place, node in enumerate(self.document.tree.css("*")):
            for name in _names_of(node) - present:
                present.add(name)
                target = tree.create_node("span")
                target.attrs["id"] = name
                at = bisect_left(places, place)
                if at < len(homes):
                    _put_first_in(homes[at], target)
                else:
                    text.main.insert_child(target)

    def _clean(self, root: LexborNode) -> None:
        remove_all(root, _REMOVED)
        for node in root.css("*")[1:]:
            if node.tag not in _KEPT:
                node.unwrap(delete_empty=True)
            elif node.tag == "a":
                _keep_attributes(node, self._link_attributes(node))
            elif node.tag == "img":
                self._clean_image(node)
            else:
                _keep_attributes(node, _box_attributes(node))

    def _link_attributes(self, link: LexborNode) -> dict[str, str]:
        href = (link.attributes.get("href") or "").strip()
        url = self.document.resolve(href) if href else None
        if url is None:
            return {}
        fragment = "" if "#" in url else "".join(href.partition("#")[1:])
        is_a_place_here = href.startswith("#") and not is_a_route(href[1:])
        if is_a_place_here or (url == self.document.url and fragment):
            return {"href": "#" + href.partition("#")[2]}
        copy = self.copy_of(url)
        return {"href": copy + fragment} if copy else {"href": url + fragment, "class": "outward"}

    def _clean_image(self, image: LexborNode) -> None:
        given = image.attributes.get("src") or ""
        inline = given if given.startswith("data:image/") else None
        source = self.copy_of(image_address(self.document, image) or "") or inline
        if source:
            _keep_attributes(image, {"src": source})
            return
        alt = image.attributes.get("alt")
        words = self.no_picture if alt is None or _IS_A_PATH(alt) else alt
        stand_in = LexborHTMLParser(f"<span class=picture>{escape(words)}</span>").css_first("span")
        image.replace_with(stand_in if stand_in and words.strip() else "")


def _gathered(tree: LexborHTMLParser, nodes: list[LexborNode]) -> LexborNode:
    """They come in the page's order, each in a block of its own."""
    whole = tree.create_node("div")
    for node in sorted(nodes, key=lambda node: int(node.attributes.get(_PLACE) or 0)):
        block = tree.create_node("div")
        block.insert_child(node)
        whole.insert_child(block)
    return whole


def _names_of(node: LexborNode) -> set[str | None]:
    names = {node.attrs.get("id"), node.attrs.get("name") if node.tag == "a" else None}
    return names - {None, ""}


def _put_first_in(parent: LexborNode, node: LexborNode) -> None:
    if parent.first_child:
        parent.first_child.insert_before(node)
    else:
        parent.insert_child(node)


def _box_attributes(node: LexborNode) -> dict[str, str]:
    called = (node.attributes.get("class") or "") if node.tag in ("div", "aside", "section") else ""
    if _IS_A_WARNING(called):
        return {"class": "box warning"}
    if _IS_A_NOTE(called):
        return {"class": "box"}
    is_a_paragraph = node.tag == "div" and len(node.text(deep=False, strip=True)) > SHORT_LINE
    return {"class": "text"} if is_a_paragraph else {}


def _keep_attributes(node: LexborNode, added: dict[str, str]) -> None:
    for name in node.attributes.keys() - _KEPT_ATTRIBUTES:
        del node.attrs[name]
    for name, value in added.items():
        node.attrs[name] = value
