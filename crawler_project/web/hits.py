"""Shows, in a saved page, why it was a hit: the query's words, and the section that matched."""

from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.page.sections import heading_text
from crawler_project.search.snippets import marked

HIT = "dowser-hit"  # the id for a heading that has none of its own

_NOT_SHOWN = ("style", "script", "title", "textarea", "option", "text", "tspan")


def mark_words(root: LexborNode, terms: set[str]) -> None:
    texts = (
        [node for node in root.traverse(include_text=True) if node.is_text_node] if terms else []
    )
    for node in texts:
        found = marked(node.text_content or "", terms)
        if found.marks and node.parent and node.parent.tag not in _NOT_SHOWN:
            for text, is_a_match in found.parts():
                node.insert_before(_element(f"<mark>{escape(text)}</mark>") if is_a_match else text)
            node.remove(recursive=False)


def find_hit(root: LexborNode, heading: str | None, anchor: str | None) -> LexborNode | None:
    """A heading that is found by its words gets a target for the link."""
    if anchor:
        named = root.css("[id], a[name]")
        return next((n for n in named if anchor in (n.id, n.attrs.get("name"))), None)
    headings = root.css("h1,h2,h3,h4,h5,h6") if heading else []
    found = next((node for node in headings if heading_text(node) == heading), None)
    if found:
        found.insert_child(_element(f'<span id="{HIT}"></span>'))
    return found


def add_way_back(hit: LexborNode, address: str, words: str) -> None:
    """A keyboard goes on from the link's target, so this is a key or two away."""
    link = _element(f'<a class="back" href="{escape(address)}">← {escape(words)}</a>')
    heading = hit.css_first("h1,h2,h3,h4,h5,h6,dt") or hit
    if heading.tag == "a":
        heading.insert_after(link)
    else:
        heading.insert_child(link)


def _element(markup: str) -> LexborNode:
    node = LexborHTMLParser(markup).css_first("body > *")
    assert node
    return node
