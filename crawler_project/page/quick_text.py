"""A page's text at its cheapest, for the crawl loop."""

from selectolax.lexbor import LexborHTMLParser

from crawler_project.page.document import Document

SHELL_TEXT = 200
INVISIBLE = ["script", "style", "template", "svg", "iframe", "noembed"]


def strip_invisible(tree: LexborHTMLParser, *others: str) -> None:
    for node in tree.css(",".join([*INVISIBLE, *others])):  # strip_tags walks once for each tag
        node.remove(recursive=False)


def is_script_shell(document: Document) -> bool:
    """Whether it has scripts and next to nothing else."""
    if document.links or not document.tree.tags("script"):
        return False
    tree = document.take_tree()
    strip_invisible(tree, "noscript", "textarea", "select")
    return len("".join(tree.text().split())) < SHELL_TEXT
