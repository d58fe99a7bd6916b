"""Labels a page's blocks as main text, aside or furniture. When in doubt, a block is main text."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.page import furniture, names
from crawler_project.page.document import title_of
from crawler_project.page.flatten import line_of, text_of
from crawler_project.page.formulas import write_formulas
from crawler_project.page.genres import Genre, genre_of
from crawler_project.page.hidden import drop_line_numbers, hidden_in, opens_a_panel
from crawler_project.page.narrowing import narrowed
from crawler_project.page.places import (
    LONG,
    has_a_sentence,
    is_in_a_sentence,
    is_in_code_or_data,
    is_prose,
    size_of,
    stands_in_the_text,
    unlinked,
)
from crawler_project.page.pruning import strip_invisible
from crawler_project.page.selectors import NO_SELECTORS, Selectors, outermost

WRAPPER = 0.4  # a block with this share of the words is the page, whatever it is called
WRAPPER_WITH_THE_TITLE = 0.1
BUILT_OF_BOXES = 0.6  # with this share of the words in sidebars and widgets, those are the page

_MAY_BE_NAMED = ":is(div,section,ul,ol,p,span,a,header,table,td,figure):is([class],[id])"
_NEAR_THE_EDGE = "body > div, body > div > div, body > div > div > div"
_NOTES = "footnote admonition note warning caution callout tip alert".split()
_ASIDES = f"aside:not([role=note], [role^=doc-], {', '.join(f'[class*={n}]' for n in _NOTES)})"
_SHOWN_AS_VALUES = "input[value]:not([type=hidden],[type=password],[type=checkbox],[type=radio])"


@dataclass
class Blocks:
    """Each part of the page that has text is under just one of these."""

    tree: LexborHTMLParser
    main: LexborNode
    asides: list[LexborNode] = field(default_factory=list)  # such as readers' comments
    furniture: list[LexborNode] = field(default_factory=list)  # such as menus and what is hidden
    labels: list[str] = field(default_factory=list)  # in drawings and on controls


def text_of_all(nodes: Iterable[LexborNode]) -> str:
    return "\n".join(filter(None, map(text_of, nodes)))


def visible_content(tree: LexborHTMLParser, selectors: Selectors = NO_SELECTORS) -> LexborNode:
    root = tree.body or tree.root
    assert root is not None  # the parser supplies <html>
    _drop_ignored(tree, selectors)
    strip_invisible(tree, "rt", "rp")
    write_formulas(root)
    return root


def _drop_ignored(tree: LexborHTMLParser, selectors: Selectors) -> None:
    for node in outermost(tree, selectors.ignore):
        is_the_page = node.tag in ("html", "body")
        for part in node.css("body > *") if is_the_page else [node]:
            part.remove(recursive=False)


def label_blocks(
    parse: Callable[[], LexborHTMLParser], selectors: Selectors = NO_SELECTORS
) -> Blocks:
    genre = genre_of(tree := parse())
    chosen = outermost(tree, selectors.select)
    _drop_ignored(tree, selectors)
    labels = _labels_in(tree)
    body = visible_content(tree)
    blocks = Blocks(tree, body, labels=labels)
    drop_line_numbers(body)
    if chosen:
        _choose(blocks, chosen)
        return blocks
    _move(hidden_in(body), blocks.furniture)
    whole = size_of(body)
    _Labeller(blocks, genre).label()
    if size_of(blocks.main) < min(LONG, whole / 20):  # the rules have misread this page
        body = visible_content(tree := parse(), selectors)
        blocks = Blocks(tree, body, labels=labels)
        _move(body.css("nav, footer, select, textarea, dialog"), blocks.furniture)
    return blocks


def _labels_in(tree: LexborHTMLParser) -> list[str]:
    drawn = [node.text() for node in tree.css("svg text, rt")]
    return drawn + [node.attrs.get("value") or "" for node in tree.css(_SHOWN_AS_VALUES)]


def _move(nodes: Iterable[LexborNode], to: list[LexborNode]) -> None:
    for node in nodes:
        node.remove(recursive=False)
        to.append(node)


def _choose(blocks: Blocks, chosen: list[LexborNode]) -> None:
    body = blocks.main
    if chosen[0].tag in ("html", "body"):
        return
    blocks.main = blocks.tree.create_node("div")
    for node in filter(_is_attached, chosen):
        last = blocks.main.last_child
        if node.tag == "tr" and last and last.tag == "table":
            last.insert_child(node)
        else:  # in a block of its own, so that two prices do not run together
            is_of_a_table = node.tag in ("tr", "thead", "tbody")
            wrapper = blocks.tree.create_node("table" if is_of_a_table else "div")
            wrapper.insert_child(node)
            blocks.main.insert_child(wrapper)
        node.remove(recursive=False)
    blocks.furniture.append(body)


def _is_attached(node: LexborNode) -> bool:
    while node.parent and node.tag != "html":
        node = node.parent
    return node.tag == "html"


class _Labeller:
    def __init__(self, blocks: Blocks, genre: Genre) -> None:
        self._blocks, self._genre, self._body = blocks, genre, blocks.main
        self._root = root = _declared_main(self._body)
        self._words, self._heading = max(unlinked(root), 1), root.css_first("h1")
        named = (node for node in root.css(_MAY_BE_NAMED) if node.mem_id != root.mem_id)
        self._named = [(node, names.label_of(node)) for node in named]

    def label(self) -> None:
        blocks, is_article = self._blocks, self._genre is Genre.ARTICLE
        self._open_buttons()
        self._label_furniture()
        self._set_aside(filter(self._is_an_aside, self._boxes()))
        if is_article:
            lists = filter(furniture.is_a_list_of_links, self._root.css("ul,div,p,h2,h3,h4"))
            _move((node for node in lists if node.mem_id != self._root.mem_id), blocks.furniture)
        if self._genre is Genre.DISCUSSION:
            _move(self._between_posts(), blocks.furniture)
        blocks.main = narrowed(self._root, is_article=is_article)
        if blocks.main.mem_id != self._body.mem_id:
            self._keep_heading()
            self._label_the_rest()

    def _label_furniture(self) -> None:
        blocks = self._blocks
        notices = filter(furniture.is_a_stock_notice, self._root.css(_NEAR_THE_EDGE))
        _move((node for node in notices if not self._holds_content(node)), blocks.furniture)
        marked = self._root.css(furniture.BY_MARKUP)
        _move(filter(self._is_furniture_by_markup, marked), blocks.furniture)
        frames = self._root.css("body>header,body>div>header,form")
        _move(filter(self._is_around_the_page, frames), blocks.furniture)
        named = (node for node, label in self._named if furniture.is_named_furniture(node, label))
        _move((node for node in named if not self._holds_content(node)), blocks.furniture)

    def _holds_content(self, node: LexborNode) -> bool:
        """A wrapper can carry any name, and must not take the page with it."""
        if self._genre is Genre.DISCUSSION and names.posts_in(node):
            return True
        if node.mem_id == self._root.mem_id or node.css_first("pre"):
            return True
        share = WRAPPER_WITH_THE_TITLE if node.css_first("h1") else WRAPPER
        return unlinked(node) > share * self._words

    def _open_buttons(self) -> None:
        """A button that is part of a sentence, or heads a panel, is text."""
        for button in self._root.css("button:not(pre > *, code > *)"):
            if is_in_a_sentence(button):
                button.unwrap(delete_empty=True)
            elif opens_a_panel(button):
                button.insert_after(" ")
                button.unwrap(delete_empty=True)

    def _is_furniture_by_markup(self, node: LexborNode) -> bool:
        if node.parent and node.parent.tag == "blockquote":  # its footer names who said it
            return False
        return node.tag in furniture.TAGS or not self._holds_content(node)

    def _is_around_the_page(self, node: LexborNode) -> bool:
        if node.tag == "header":
            return not (furniture.is_a_title(node) or self._holds_content(node))
        is_most = 3 * size_of(node) > 2 * size_of(self._root)  # some frameworks wrap all in a form
        return not (is_most or self._holds_content(node)) and furniture.is_only_a_form(node)

    def _boxes(self) -> list[LexborNode]:
        boxes = self._root.css(_ASIDES)
        beside = [node for node, label in self._named if names.BESIDE[label]]
        outer = (node for node in beside if not names.is_within(node.parent, names.BESIDE))
        if self._genre is Genre.OTHER:
            is_built_of_them = sum(map(unlinked, outer)) >= BUILT_OF_BOXES * self._words
            return boxes if is_built_of_them else boxes + beside
        if self._genre is Genre.DISCUSSION:
            return boxes + beside + [n for n, label in self._named if names.AROUND_POST[label]]
        about = [node for node, label in self._named if _is_about_the_article(node, label)]
        return boxes + beside + about + self._root.css("figcaption")

    def _is_an_aside(self, node: LexborNode) -> bool:
        if not node.parent or is_in_code_or_data(node) or is_in_a_sentence(node):
            return False
        if self._genre is Genre.OTHER and is_prose(node) and stands_in_the_text(node):
            return False
        is_comments = "comment" in names.label_of(node).lower() and not node.css_first("h1")
        return (is_comments and self._genre is Genre.ARTICLE) or not self._holds_content(node)

    def _set_aside(self, nodes: Iterable[LexborNode]) -> None:
        for node in nodes:
            _move([node], self._blocks.asides if is_prose(node) else self._blocks.furniture)

    def _between_posts(self) -> list[LexborNode]:
        """Of a thread, what stands around the posts is who wrote them and when."""
        posts = names.posts_in(self._root)
        if 3 * sum(map(unlinked, posts)) < unlinked(self._root):
            return []
        kept = [*posts, *self._root.css("h1")]
        spared = {part.mem_id for node in kept for part in node.css("*")}
        holders = self._holders_of(kept)
        children = (c for id_, node in holders.items() if id_ not in spared for c in node.iter())
        others = (child for child in children if child.mem_id not in holders)
        return [node for node in others if node.mem_id not in spared and not _has_prose(node)]

    def _holders_of(self, nodes: list[LexborNode]) -> dict[int, LexborNode]:
        holders = {self._root.mem_id: self._root}
        for node in nodes:
            while node.parent and node.parent.mem_id not in holders:
                node = node.parent
                holders[node.mem_id] = node
        return holders

    def _keep_heading(self) -> None:
        """An article's heading is left where it is if the title already says it."""
        heading, main = self._heading, self._blocks.main
        if heading is None or main.first_child is None or main.css_first("h1"):
            return
        is_said = line_of(heading.text()) in title_of(self._blocks.tree)
        if not (is_said and self._genre is Genre.ARTICLE):
            main.first_child.insert_before(heading)
            heading.remove(recursive=False)

    def _label_the_rest(self) -> None:
        blocks, node = self._blocks, self._blocks.main
        while node.mem_id != self._root.mem_id and node.parent:
            self._set_aside([other for other in node.parent.iter() if other.mem_id != node.mem_id])
            node = node.parent
        blocks.main.remove(recursive=False)
        _move(self._body.css(furniture.BY_MARKUP), blocks.furniture)
        paragraphs = (p for p in self._body.css("p") if has_a_sentence(p))
        self._set_aside(p for p in paragraphs if not names.is_within(p, names.LAYOUT))
        blocks.furniture.append(self._body)


def _declared_main(body: LexborNode) -> LexborNode:
    """Where the page's heading stands just above <main>, what is between them belongs to it."""
    mains = {main.mem_id: main for main in body.css("main,[role=main]") if main.text().strip()}
    if len(mains) != 1:
        return body
    (main,) = mains.values()
    around = main.parent
    while around and around.tag != "body" and not main.css_first("h1"):
        if around.css_first("h1:not(header h1, nav h1)"):
            return around
        around = around.parent
    return main


def _has_prose(node: LexborNode) -> bool:
    return any(unlinked(paragraph) >= LONG for paragraph in node.css("p"))


def _is_about_the_article(node: LexborNode, label: str) -> bool:
    if names.ABOUT_ARTICLE[label]:
        return True
    if not names.MAY_BE_ABOUT_ARTICLE[label]:
        return False
    return not (is_prose(node) and has_a_sentence(node) and stands_in_the_text(node))
