"""A document's text: all that is visible, or the main content alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.content import media
from crawler_project.content.document import Document, title_of

MAX_TEXT = 2_000_000  # characters
SHELL_TEXT = 200
INVISIBLE = ["script", "style", "template", "svg", "iframe", "noembed"]

_BLOCKS = (
    "address,article,aside,blockquote,br,caption,dd,details,div,dl,dt,figcaption,figure,footer,"
    "form,h1,h2,h3,h4,h5,h6,header,hr,li,main,nav,ol,option,p,pre,section,summary,table,td,th,ul"
)
_MAIN = "main,[role=main]"
_NAMES = (
    "nav navbar navigation navheader navfooter docnav menu mainmenu sidebar sphinxsidebar "
    "breadcrumb breadcrumbs footer site-footer site-header page-header skip-link headerlink"
).split()
_FURNITURE = ",".join(
    [
        "nav,footer,aside:not([role=note],.footnote,.footnote-list),noscript,button,select,dialog",
        "[hidden],body>header,[role=navigation],[role=banner],[role=contentinfo],[role=search]",
        *(f"{mark}{name}" for name in _NAMES for mark in ".#"),
    ]
)
_LINE_BREAK = "\u2029"  # marks the end of a block while other white space is collapsed
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ufffe\uffff\ud800-\udfff]")


class UnreadableError(Exception):
    pass


class Content(NamedTuple):
    title: str
    headings: str
    text: str


def content_of(document: Document, *, main_only: bool = True) -> Content | None:
    """None for a kind of document that has no text, such as an image."""
    if document.is_html:
        tree = document.parse()
        title = title_of(tree)
        root = main_content(tree) if main_only else visible_content(tree)
        headings = "\n".join(" ".join(h.text().split()) for h in root.css("h1,h2,h3,h4"))
        return Content(title, headings, text_of(root))
    if document.media_type == media.PDF:
        return _pdf_content(document.body)
    if media.is_plain_text(document.media_type):
        return Content("", "", _tidy(document.source()[:MAX_TEXT], "\n"))
    return None


def wording(document: Document) -> str | None:
    """Its title and main text, by which a page has changed or not. None if it has no text."""
    try:
        content = content_of(document)
    except UnreadableError:
        return None
    return content and f"{content.title}\n{content.text}"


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


def visible_content(tree: LexborHTMLParser) -> LexborNode:
    tree.strip_tags(INVISIBLE)
    root = tree.body or tree.root
    assert root is not None  # the parser supplies <html>
    return root


def main_content(tree: LexborHTMLParser) -> LexborNode:
    """Removes navigation, sidebars and footers from `tree`, and returns what is left."""
    root = visible_content(tree)
    mains = [main for main in root.css(_MAIN) if main.text().strip()]
    if len({main.mem_id for main in mains}) == 1:
        root = mains[0]
    size = len(root.text())
    for node in reversed(root.css(_FURNITURE)):  # inner ones first
        # A wrapper can carry such a name too, and must not take the page with it.
        by_name = node.tag not in ("nav", "footer", "noscript")
        if node.mem_id == root.mem_id or (by_name and _wraps_content(node, size)):
            continue
        node.remove(recursive=False)
    return root


def _wraps_content(node: LexborNode, page_size: int) -> bool:
    if node.tag in ("a", "button"):
        return False
    linked = sum(len(link.text()) for link in node.css("a"))
    return node.css_first("h1") is not None or len(node.text()) - linked > page_size / 2


def text_of(root: LexborNode) -> str:
    """One line a block. Inline elements add no space, so a word in parts stays one word."""
    for node in root.css(_BLOCKS):
        if node.mem_id != root.mem_id:
            node.insert_before(_LINE_BREAK)
            node.insert_after(_LINE_BREAK)
    return _tidy(root.text()[: 2 * MAX_TEXT], _LINE_BREAK)[:MAX_TEXT]


def _tidy(text: str, line_break: str) -> str:
    lines = map(str.split, _CONTROLS.sub("", text).split(line_break))
    return "\n".join(map(" ".join, filter(None, lines)))


def _pdf_content(body: bytes) -> Content:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(body) as pdf:
            title, pages, size = pdf.get_metadata_value("Title"), [], 0
            for page in pdf:
                pages.append(page.get_textpage().get_text_bounded())
                page.close()
                if (size := size + len(pages[-1])) > MAX_TEXT:
                    break
    except (pypdfium2.PdfiumError, UnicodeError) as error:
        raise UnreadableError(str(error)) from None
    return Content(_tidy(title, _LINE_BREAK), "", _tidy("\n".join(pages), "\n")[:MAX_TEXT])
