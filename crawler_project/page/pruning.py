"""Takes elements out of a parsed page."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

INVISIBLE = ["script", "style", "template", "svg", "iframe", "noembed"]


def remove_all(root: LexborHTMLParser | LexborNode, selector: str) -> None:
    for node in root.css(selector):  # the parser's strip_tags walks the tree once for each tag
        node.remove(recursive=False)


def strip_invisible(tree: LexborHTMLParser, *others: str) -> None:
    remove_all(tree, ",".join([*INVISIBLE, *others]))
