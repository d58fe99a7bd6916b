"""A page's text at its cheapest, for the crawl loop. `text/` reads it as a person does."""

from collections.abc import Iterator

from crawler_project.content.document import Document

SHELL_TEXT = 200
INVISIBLE = ["script", "style", "template", "svg", "iframe", "noembed"]


def paragraphs(document: Document) -> Iterator[str]:
    return (node.text() for node in document.tree.tags("p"))


def text_nodes(document: Document) -> str:
    """The title and the visible text, one line a node. It strips scripts from `document.tree`."""
    document.tree.strip_tags([*INVISIBLE, "noscript", "textarea", "select"])
    return document.tree.text(separator="\n")


def is_script_shell(document: Document) -> bool:
    """Whether it has scripts and next to nothing else."""
    if document.links or not document.tree.tags("script"):
        return False
    return len("".join(text_nodes(document).split())) < SHELL_TEXT
