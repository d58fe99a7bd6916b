"""Finds a page's main content. It errs on the side of keeping, most of all in documentation."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.page import names
from crawler_project.page.document import title_of
from crawler_project.page.flatten import line_of, text_of
from crawler_project.page.formulas import write_formulas
from crawler_project.page.hidden import drop_hidden, drop_line_numbers, opens_a_panel
from crawler_project.page.places import (
    element_beside,
    fills,
    is_in_a_sentence,
    is_in_code_or_data,
    is_prose,
    size_of,
    stands_in_the_text,
    unlinked,
)
from crawler_project.page.quick_text import strip_invisible

LONG = 80  # characters, from which a paragraph is prose


_CHROME_TAGS = ("nav", "footer", "dialog", "select", "textarea", "button")
_CHROME = ",".join([*_CHROME_TAGS, "noscript"]) + "".join(
    f",[role={role}]"
    for role in "navigation banner contentinfo search dialog alertdialog menu toolbar".split()
)
_ARTICLE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*Article|BlogPosting|Report)"')
_PRODUCT = re.compile(r'"@type"\s*:\s*"Product"')
_EXTRAS = {"article": names.AROUND_ARTICLE, "discussion": names.AROUND_POST}
_INLINE = ("a", "span", "code", "em", "strong", "b", "i", "sup", "li")


def visible_content(tree: LexborHTMLParser) -> LexborNode:
    strip_invisible(tree, "rt", "rp")
    root = tree.body or tree.root
    assert root is not None  # the parser supplies <html>
    write_formulas(root)
    return root


def main_content(parse: Callable[[], LexborHTMLParser]) -> tuple[LexborHTMLParser, LexborNode, str]:
    """A pruned tree, its content, and the prose beside that, such as readers' comments."""
    kind = _kind_of(tree := parse())
    body = visible_content(tree)
    drop_hidden(body)
    whole = size_of(body)
    mains = {main.mem_id: main for main in body.css("main,[role=main]") if main.text().strip()}
    pruner = _Pruner(root := next(iter(mains.values())) if len(mains) == 1 else body, kind)
    drop_line_numbers(root)
    pruner.drop_chrome()
    pruner.set_aside_extras()
    if kind == "discussion":
        pruner.keep_posts()
    content = _narrowed(root, is_article=kind == "article")
    if size_of(content) < min(LONG, whole / 20):  # the rules have misread this page
        body = visible_content(tree := parse())
        tree.strip_tags(["nav", "footer", "select", "textarea", "dialog"])
        return tree, body, ""
    if content.mem_id != body.mem_id:
        pruner.keep_heading(content, title_of(tree))
        pruner.set_aside_rest(body, content)
    return tree, content, "\n".join(pruner.aside)


def _kind_of(tree: LexborHTMLParser) -> str:
    """What the page calls itself."""
    data = " ".join(node.text() for node in tree.css('script[type="application/ld+json"]'))
    forum = (
        "[itemtype*=Discussion],[itemtype*=QAPage],body:is([class*=forum i],[class*=discussion i])"
    )
    if "DiscussionForumPosting" in data or "QAPage" in data or tree.css_first(forum):
        return "discussion"
    posts = names.posts_in(tree.body)[:50] if tree.body else []
    if sum(unlinked(post) > 2 * LONG for post in posts) > 1 and not _ARTICLE.search(data):
        return "discussion"
    marks = (
        'meta[property="og:type"][content*=article i],[itemtype*=Article],[itemprop=articleBody]'
    )
    is_article = _ARTICLE.search(data) or tree.css_first(marks)
    is_manual = len(tree.css("pre")) > 1
    return "article" if is_article and not is_manual and not _PRODUCT.search(data) else "other"


class _Pruner:
    def __init__(self, root: LexborNode, kind: str) -> None:
        self._root, self._kind, self._words = root, kind, max(unlinked(root), 1)
        self._heading = root.css_first("h1")
        self.aside: list[str] = []
        self._named = [
            (node, names.label_of(node))
            for node in root.css(
                ":is(div,section,ul,ol,p,span,a,header,table,td,figure):is([class],[id])"
            )
            if node.mem_id != root.mem_id
        ]

    def _holds_content(self, node: LexborNode, share: float = 0.4) -> bool:
        """A wrapper can carry any name, and must not take the page with it."""
        if self._kind == "discussion" and names.posts_in(node):
            return True
        if node.mem_id == self._root.mem_id or node.css_first("h1,pre"):
            return unlinked(node) > 0.1 * self._words or node.css_first("pre") is not None
        return unlinked(node) > share * self._words

    def drop_chrome(self) -> None:
        self._drop_by_tag()
        self._drop_headers_and_forms()
        self._drop_by_name()

    def _drop_by_tag(self) -> None:
        for node in self._root.css(_CHROME):
            around = node.parent and node.parent.tag
            if node.tag == "footer" and around == "blockquote":  # it names who said it
                continue
            if node.tag == "button" and is_in_a_sentence(node) and around not in ("pre", "code"):
                node.unwrap(delete_empty=True)
            elif node.tag == "button" and opens_a_panel(node):
                node.insert_after(" ")
            elif node.tag in _CHROME_TAGS or not self._holds_content(node):
                node.remove(recursive=False)

    def _drop_headers_and_forms(self) -> None:
        for node in self._root.css("body>header,body>div>header,form"):
            is_most = self._root.tag == "body" and 3 * size_of(node) > 2 * size_of(self._root)
            is_page = is_most and node.tag == "form"  # as ASP.NET wraps it
            is_title = node.tag == "header" and _is_a_title(node)
            if not (is_page or is_title or self._holds_content(node)):
                node.remove(recursive=False)

    def _drop_by_name(self) -> None:
        for node, label in self._named:
            if not names.CHROME[label] or _is_misnamed(node, label):
                continue
            if not self._holds_content(node) and not _is_a_title(node):
                node.remove(recursive=False)

    def set_aside_extras(self) -> None:
        is_article, extras = self._kind == "article", _EXTRAS.get(self._kind)
        boxes = self._root.css("aside:not([role=note],[role^=doc-],.footnote,.footnote-list)")
        beside = [node for node, label in self._named if names.BESIDE[label]]
        outermost = (node for node in beside if not names.is_within(node.parent, names.BESIDE))
        if extras is not None or sum(map(unlinked, outermost)) < 0.6 * self._words:
            boxes += beside  # or else the page is built of them
        if extras is not None:
            boxes += [node for node, label in self._named if extras[label]]
        for node in boxes + (self._root.css("figcaption") if is_article else []):
            is_comments = (
                is_article
                and "comment" in names.label_of(node).lower()
                and not node.css_first("h1")
            )
            has_prose = is_prose(node)
            if is_in_code_or_data(node) or (
                has_prose and extras is None and stands_in_the_text(node)
            ):
                continue
            if node.parent and (is_comments or not self._holds_content(node)):
                self.aside += [text_of(node)] * has_prose
                node.remove(recursive=False)
        for node in self._root.css("ul,div,p,h2,h3,h4") if is_article else ():
            is_links = (size := size_of(node)) < 1500 and unlinked(node) < 0.25 * size
            if is_links and not _heads_a_section(node):
                node.remove(recursive=False)

    def keep_posts(self) -> None:
        """Of a thread, what stands around the posts is who wrote them and when."""
        posts = names.posts_in(self._root)
        if 3 * sum(map(unlinked, posts)) < unlinked(self._root):
            return
        kept, holders = [*posts, *self._root.css("h1")], {self._root.mem_id: self._root}
        for node in kept:
            while node.parent and node.parent.mem_id not in holders:
                node = node.parent
                holders[node.mem_id] = node
        spared = {part.mem_id for node in kept for part in node.css("*")}
        for holder in (node for id_, node in holders.items() if id_ not in spared):
            for child in list(holder.iter()):
                is_kept = child.mem_id in spared or child.mem_id in holders
                if not is_kept and all(unlinked(p) < LONG for p in child.css("p")):
                    child.remove(recursive=False)

    def keep_heading(self, content: LexborNode, title: str) -> None:
        """Unless the title already says it."""
        heading, first = self._heading, content.first_child
        is_said = heading and self._kind == "article" and line_of(heading.text()) in title
        if heading and first and not is_said and not content.css_first("h1"):
            first.insert_before(heading)

    def set_aside_rest(self, body: LexborNode, content: LexborNode) -> None:
        node = content
        while node.mem_id != self._root.mem_id and node.parent:
            others = [other for other in node.parent.iter() if other.mem_id != node.mem_id]
            self.aside += [text_of(other) for other in others if is_prose(other)]
            node = node.parent
        content.remove(recursive=False)
        if self._root.mem_id == body.mem_id:
            return
        self._root.remove(recursive=False)
        for node in body.css(_CHROME):
            node.remove(recursive=False)
        for node in body.css("p"):
            if unlinked(node) > 20 and not names.is_within(node, names.CHROME):
                self.aside.append(text_of(node))


def _is_a_title(header: LexborNode) -> bool:
    return header.css_first("h1") is not None and not header.css_first("a[href]")


def _is_misnamed(node: LexborNode, label: str) -> bool:
    """Its name is that of a menu or a banner, but it is plainly something else."""
    if names.SPOKEN[label]:
        return fills(node, "td", "th")
    if is_in_a_sentence(node) or is_in_code_or_data(node):
        return True
    if node.attrs.get("role") == "tablist" or (node.tag == "table" and node.css_first("th")):
        return True
    if not (names.FURNITURE[label] or node.css_first("a,button")) and size_of(node) > 25:
        return True  # a restaurant's menu
    heading = node.css_first("h2,h3,h4")
    if heading is None or unlinked(node) < 0.9 * size_of(node):
        return False
    is_named_for_it = heading.text().strip().lower() == (node.id or "").replace("-", " ").lower()
    return is_named_for_it or not names.FURNITURE[label]


def _heads_a_section(node: LexborNode) -> bool:
    following = element_beside(node, "next")
    has_text = following and following.tag == "p" and unlinked(following) > LONG
    return str(node.tag)[0] == "h" and bool(has_text or node.css_first("a[href^='#']"))


def _technical(node: LexborNode) -> int:
    return len(node.css("pre,code,dl,table:has(th)"))


def _leaves_content(root: LexborNode, child: LexborNode) -> bool:
    """Whether the rest is a large part of the page or a section of <main>, and more than links."""
    rest = size_of(root) - size_of(child)
    is_large = rest > 0.4 * size_of(root) or (
        root.tag != "body" and _subheadings(root) > _subheadings(child)
    )
    return is_large and unlinked(root) - unlinked(child) > 0.4 * rest


def _subheadings(node: LexborNode) -> int:
    return len(node.css("h2,h3"))


def _narrowed(root: LexborNode, *, is_article: bool) -> LexborNode:
    """Steps down into a child while that holds nearly all of the prose."""
    technical = 0 if is_article else _technical(root)
    prose: dict[int, int] = {}
    for node in root.css("p,blockquote,pre,li:not(:has(p)),div:has(>br)"):
        own = unlinked(node) if node.tag != "div" else len(node.text(deep=False, strip=True))
        above: LexborNode | None = node
        while own >= LONG and above:
            prose[above.mem_id] = prose.get(above.mem_id, 0) + own
            above = above.parent
    total, node = prose.get(root.mem_id, 0), root
    while total > 300:
        child = max(node.iter(), key=lambda c: prose.get(c.mem_id, 0), default=None)
        if child is None or child.tag in ("p", "ul", "ol", "pre", "blockquote", *_INLINE):
            break
        if prose.get(child.mem_id, 0) < (0.7 if is_article else 0.9) * prose[node.mem_id]:
            break
        if not is_article and (_technical(child) < technical or _leaves_content(root, child)):
            break
        node = child
    return node
