"""Finds the element that holds nearly all of a page's prose."""

from selectolax.lexbor import LexborNode

from crawler_project.page.places import INLINE, LONG, size_of, unlinked

LEAST_PROSE = 300  # characters; a page with less is taken whole
OF_AN_ARTICLE, OF_OTHER_PAGES = 0.7, 0.9  # the share of the prose that a child must hold
LARGE = 0.4  # of a page

_LEAVES = ("p", "ul", "ol", "li", "pre", "blockquote", *INLINE)


def narrowed(root: LexborNode, *, is_article: bool) -> LexborNode:
    """This steps down into a child while that holds nearly all of the prose."""
    prose, node = _prose_by_element(root), root
    if prose.get(root.mem_id, 0) <= LEAST_PROSE:
        return root
    share = OF_AN_ARTICLE if is_article else OF_OTHER_PAGES
    technical = 0 if is_article else _technical(root)
    while child := max(node.iter(), key=lambda c: prose.get(c.mem_id, 0), default=None):
        if child.tag in _LEAVES or prose.get(child.mem_id, 0) < share * prose[node.mem_id]:
            break
        if not is_article and (_technical(child) < technical or _leaves_content(root, child)):
            break
        node = child
    return node


def _prose_by_element(root: LexborNode) -> dict[int, int]:
    prose: dict[int, int] = {}
    for node in root.css("p,blockquote,pre,li:not(:has(p)),div:has(>br)"):
        own = unlinked(node) if node.tag != "div" else len(node.text(deep=False, strip=True))
        above: LexborNode | None = node
        while own >= LONG and above:
            prose[above.mem_id] = prose.get(above.mem_id, 0) + own
            above = above.parent
    return prose


def _technical(node: LexborNode) -> int:
    return len(node.css("pre,code,dl,table:has(th)"))


def _leaves_content(root: LexborNode, child: LexborNode) -> bool:
    """Whether the rest is a large part of the page or a section of <main>, and more than links."""
    rest = size_of(root) - size_of(child)
    is_large = rest > LARGE * size_of(root) or (
        root.tag != "body" and _subheadings(root) > _subheadings(child)
    )
    is_an_index = unlinked(child) < LARGE * size_of(child)  # so links are its content too
    return is_large and (is_an_index or unlinked(root) - unlinked(child) > LARGE * rest)


def _subheadings(node: LexborNode) -> int:
    return len(node.css("h2,h3"))
