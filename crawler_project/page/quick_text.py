"""A page's text at its cheapest, for the crawl loop. `text/` reads it as a person does."""

from selectolax.lexbor import LexborHTMLParser

from crawler_project.page.document import Document

SHELL_TEXT = 200
INVISIBLE = ["script", "style", "template", "svg", "iframe", "noembed"]


def strip_invisible(tree: LexborHTMLParser, *others: str) -> None:
    for node in tree.css(",".join([*INVISIBLE, *others])):  # strip_tags walks once for each tag
        node.remove(recursive=False)


def text_nodes(document: Document) -> str:
    """The title and the visible text, one line a node. It strips scripts from `document.tree`."""
    strip_invisible(document.tree, "noscript", "textarea", "select")
    return document.tree.text(separator="\n")


def is_script_shell(document: Document) -> bool:
    """Whether it has scripts and next to nothing else."""
    if document.links or not document.tree.tags("script"):
        return False
    return len("".join(text_nodes(document).split())) < SHELL_TEXT
