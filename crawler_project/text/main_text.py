"""Finds a page's main content. It errs on the side of keeping, most of all in documentation."""

import re
from collections.abc import Callable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.content.document import title_of
from crawler_project.content.text import strip_invisible
from crawler_project.text import names
from crawler_project.text.flatten import line_of, text_of
from crawler_project.text.formulas import write_formulas

LONG = 80  # characters, from which a paragraph is prose


_CHROME_TAGS = ("nav", "footer", "dialog", "select", "textarea", "button")
_CHROME = ",".join([*_CHROME_TAGS, "noscript"]) + "".join(
    f",[role={role}]"
    for role in "navigation banner contentinfo search dialog alertdialog menu toolbar".split()
)
_HIDDEN = "[hidden],[aria-hidden=true],[style*=none],[style*=hidden],.hidden,.hide,.d-none"
_HIDING = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_POINTERS = ("aria-controls", "data-target", "data-bs-target", "popovertarget", "href")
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
    _drop_hidden(body)
    whole = _size(body)
    mains = {main.mem_id: main for main in body.css("main,[role=main]") if main.text().strip()}
    pruner = _Pruner(root := next(iter(mains.values())) if len(mains) == 1 else body, kind)
    pruner.drop_chrome()
    pruner.set_aside_extras()
    if kind == "discussion":
        pruner.keep_posts()
    content = _narrowed(root, is_article=kind == "article")
    if _size(content) < min(LONG, whole / 20):  # the rules have misread this page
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
    if sum(_unlinked(post) > 2 * LONG for post in posts) > 1 and not _ARTICLE.search(data):
        return "discussion"
    marks = (
        'meta[property="og:type"][content*=article i],[itemtype*=Article],[itemprop=articleBody]'
    )
    is_article = _ARTICLE.search(data) or tree.css_first(marks)
    is_manual = len(tree.css("pre")) > 1
    return "article" if is_article and not is_manual and not _PRODUCT.search(data) else "other"


def _drop_hidden(body: LexborNode) -> None:
    """What a control opens is content."""
    if not (nodes := body.css(_HIDDEN)):
        return
    controls = body.css(
        "[aria-controls],[data-target],[data-bs-target],[popovertarget],[href^='#']"
    )
    pointers = " ".join(node.attrs.get(name) or "" for node in controls for name in _POINTERS)
    opened, size = set(pointers.replace("#", " ").split()), len(body.text())
    for node in reversed(nodes):
        given = node.attributes
        classes = set((given.get("class") or "").split())
        is_hidden = (
            ("hidden" in given and given["hidden"] != "until-found")
            or _HIDING.search(given.get("style") or "")
            or (
                classes & {"hidden", "hide", "d-none"} and not re.search(r":|d-\w\w-", str(classes))
            )
            or (given.get("aria-hidden") == "true" and _is_ornament(node))
        )
        is_panel = given.get("id") in opened or given.get("role") == "tabpanel"
        is_panel = is_panel or names.PANEL[names.label_of(node)] or _follows_an_opener(node)
        is_whole = len(node.text()) > size / 2 and node.css_first("h1")  # shown by a script
        if is_hidden and not (is_panel or is_whole) and node.mem_id != body.mem_id:
            node.remove(recursive=False)


def _is_ornament(node: LexborNode) -> bool:
    return node.tag in ("span", "i", "a") and not _fills(node, "td", "th")


def _fills(node: LexborNode, *tags: str) -> bool:
    """Whether it is all that such an element says, as a tick is in a table's cell."""
    around = (node.parent, node.parent and node.parent.parent)
    return any(outer and outer.tag in tags and _size(outer) == _size(node) for outer in around)


def _opens_a_panel(button: LexborNode) -> bool:
    return bool(
        {"aria-controls", "aria-expanded"} & button.attributes.keys()
        or names.PANEL[names.label_of(button)]
        or button.text().strip().endswith(("?", "？"))
        or _fills(button, "h2", "h3", "h4", "h5", "h6", "dt")
    )


def _follows_an_opener(node: LexborNode) -> bool:
    before = node.prev.prev if node.prev and node.prev.is_text_node else node.prev
    return before is not None and before.tag == "button" and _opens_a_panel(before)


def _is_in_a_sentence(node: LexborNode) -> bool:
    sides, is_code = (node.prev, node.next), node.parent and node.parent.tag in ("pre", "code")
    return not is_code and all(side and side.is_text_node and _size(side) for side in sides)


def _unlinked(node: LexborNode) -> int:
    return _size(node) - sum([len(link.text(strip=True)) for link in node.css("a[href]")])


def _size(node: LexborNode) -> int:
    return len(node.text(strip=True))


class _Pruner:
    def __init__(self, root: LexborNode, kind: str) -> None:
        self._root, self._kind, self._words = root, kind, max(_unlinked(root), 1)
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
            return _unlinked(node) > 0.1 * self._words or node.css_first("pre") is not None
        return _unlinked(node) > share * self._words

    def drop_chrome(self) -> None:
        for node in self._root.css(_CHROME):
            if node.tag == "button" and _is_in_a_sentence(node):
                node.unwrap(delete_empty=True)
            elif node.tag == "button" and _opens_a_panel(node):
                node.insert_after(" ")
            elif node.tag in _CHROME_TAGS or not self._holds_content(node):
                node.remove(recursive=False)
        for node in self._root.css("body>header,body>div>header,form"):
            if not self._holds_content(node) and not (node.tag == "header" and _is_a_title(node)):
                node.remove(recursive=False)
        for node, label in self._named:
            if not names.CHROME[label] or (node.tag == "table" and node.css_first("th")):
                continue
            if names.SPOKEN[label] and _fills(node, "td", "th"):
                continue
            if not self._holds_content(node) and not _is_a_title(node):
                node.remove(recursive=False)

    def set_aside_extras(self) -> None:
        is_article, extras = self._kind == "article", _EXTRAS.get(self._kind)
        boxes = self._root.css("aside:not([role=note],[role^=doc-],.footnote,.footnote-list)")
        for node, label in self._named:
            if names.BESIDE[label] or (extras is not None and extras[label]):
                boxes.append(node)
        for node in boxes + (self._root.css("figcaption") if is_article else []):
            is_comments = (
                is_article
                and "comment" in names.label_of(node).lower()
                and not node.css_first("h1")
            )
            is_prose = 2 * _unlinked(node) > _size(node)
            if is_prose and extras is None and _stands_in_the_text(node):
                continue
            if node.parent and (is_comments or not self._holds_content(node)):
                self.aside += [text_of(node)] * is_prose
                node.remove(recursive=False)
        for node in self._root.css("ul,div,p,h2,h3,h4") if is_article else ():
            if (size := _size(node)) < 1500 and _unlinked(node) < 0.25 * size:
                node.remove(recursive=False)

    def keep_posts(self) -> None:
        """Of a thread, what stands around the posts is who wrote them and when."""
        posts = names.posts_in(self._root)
        if 3 * sum(map(_unlinked, posts)) < _unlinked(self._root):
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
                if not is_kept and all(_unlinked(p) < LONG for p in child.css("p")):
                    child.remove(recursive=False)

    def keep_heading(self, content: LexborNode, title: str) -> None:
        """Unless the title already says it."""
        heading, first = self._heading, content.first_child
        is_said = heading and self._kind == "article" and line_of(heading.text()) in title
        if heading and first and not is_said and not content.css_first("h1"):
            first.insert_before(heading)

    def set_aside_rest(self, body: LexborNode, content: LexborNode) -> None:
        content.remove(recursive=False)
        for node in body.css(_CHROME):
            node.remove(recursive=False)
        for node in body.css("p"):
            if _unlinked(node) > 20 and not names.is_within(node, names.CHROME):
                self.aside.append(text_of(node))


def _is_a_title(header: LexborNode) -> bool:
    return header.css_first("h1") is not None and not header.css_first("a[href]")


def _stands_in_the_text(node: LexborNode) -> bool:
    """As a boxed tip does, among the paragraphs or headings of a chapter."""
    siblings = node.parent.iter() if node.parent else ()
    return any(
        s.tag in ("p", "pre", "h2", "h3") or "para" in (s.attrs.get("class") or "")
        for s in siblings
    )


def _technical(node: LexborNode) -> int:
    return len(node.css("pre,code,dl,table:has(th)"))


def _leaves_content(root: LexborNode, child: LexborNode) -> bool:
    """Whether the rest is a large part of the page, and more than its links."""
    rest = _size(root) - _size(child)
    return rest > 0.4 * _size(root) and _unlinked(root) - _unlinked(child) > 0.4 * rest


def _narrowed(root: LexborNode, *, is_article: bool) -> LexborNode:
    """Steps down into a child while that holds nearly all of the prose."""
    technical = 0 if is_article else _technical(root)
    prose: dict[int, int] = {}
    for node in root.css("p,blockquote,pre,li:not(:has(p)),div:has(>br)"):
        own = _unlinked(node) if node.tag != "div" else len(node.text(deep=False, strip=True))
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
