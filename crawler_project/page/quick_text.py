"""The elements of a page that show no text."""

from selectolax.lexbor import LexborHTMLParser

INVISIBLE = ["script", "style", "template", "svg", "iframe", "noembed"]


def strip_invisible(tree: LexborHTMLParser, *others: str) -> None:
    for node in tree.css(",".join([*INVISIBLE, *others])):  # strip_tags walks once for each tag
        node.remove(recursive=False)
