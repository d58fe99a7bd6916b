"""The one model of a document, from which the index, the exports and `Page.text` all come."""

import hashlib
import re
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.page import media
from crawler_project.page.document import Document, title_of
from crawler_project.page.files.readers import MAX_TEXT, UnreadableError, read_file
from crawler_project.page.flatten import line_of, text_of
from crawler_project.page.main_text import Blocks, label_blocks, text_of_all, visible_content
from crawler_project.page.metadata import language_of
from crawler_project.page.sections import MARK, Section, mark_sections, split_marked
from crawler_project.page.selectors import NO_SELECTORS, Selectors


@dataclass
class Article:
    url: str
    title: str = ""
    language: str = ""  # as the page declares it
    sections: list[Section] = field(default_factory=list)
    aside: str = ""  # prose that is not the main text, such as readers' comments
    furniture: str = ""  # all else that a reader can see, such as menus
    link_share: float = 0.0  # of its text; an index is nearly all links
    is_wrapped: bool = False  # its lines end where the paper does
    is_cut: bool = False  # at MAX_TEXT
    has_links: bool = True  # in its Markdown

    @property
    def text(self) -> str:
        return "\n".join(section.text for section in self.sections if section.text)

    @cached_property
    def size(self) -> int:
        return len(self.text)

    @property
    def markdown(self) -> str:
        """As one file, where a link to one of its own sections stays in the file."""
        parts, anchors = [], {""}
        for section in self.sections:
            anchor = _fragment(section)
            if anchor not in anchors and self.has_links:
                parts.append(f'<a id="{escape(anchor)}"></a>')
                anchors.add(anchor)
            parts.append(section.markdown)
        return re.sub(
            rf"\]\({re.escape(self.url)}#([^\s)]+)\)",
            lambda link: f"](#{link[1]})" if link[1] in anchors else link[0],
            "\n\n".join(filter(None, parts)),
        )

    @property
    def digest(self) -> str | None:
        """Two pages with the same say the same. It is None for a page with no text."""
        said = "\0".join([self.title, self.text, self.aside]).encode(errors="replace")
        return hashlib.sha256(said).hexdigest()[:20] if self.text else None

    def link_to(self, section: Section) -> str:
        """A hash route has used up the fragment."""
        is_placed = section.anchor and "#" not in self.url
        return f"{self.url}#{_fragment(section)}" if is_placed else self.url


def _fragment(section: Section) -> str:
    return quote(section.anchor, safe="!$*+,/:;=?@%()")


def read_article(
    document: Document,
    selectors: Selectors = NO_SELECTORS,
    *,
    markdown: bool = False,
    links: bool = True,
) -> Article | None:
    """It is None for a type that has no text. A damaged file raises `UnreadableError`."""
    if document.is_html:
        blocks = label_blocks(document.parse, selectors)
        article = Article(document.url, line_of(title_of(blocks.tree)), language_of(blocks.tree))
        article.aside = text_of_all(blocks.asides)[:MAX_TEXT]
        article.furniture = _furniture_of(blocks)
    elif file := read_file(document):
        tree = LexborHTMLParser(file[1].replace(MARK, ""))
        blocks = Blocks(tree, visible_content(tree))
        article = Article(document.url, line_of(file[0]))
    else:
        return None
    article.has_links, article.is_wrapped = links, document.media_type == media.PDF
    marked = mark_sections(blocks.main)
    _add_text(article, marked, blocks.main)
    if markdown:
        from crawler_project.page.markdown import to_markdown

        whole = to_markdown(document, blocks.tree, blocks.main, links=links)
        for number, part in split_marked(whole):
            marked[number].markdown = part.strip()
    article.sections = [section for section in article.sections if section.text or section.markdown]
    return article


def _furniture_of(blocks: Blocks) -> str:
    for node in blocks.furniture:
        for item in node.css("a + a, button"):  # a style sheet sets these apart
            item.insert_before(" ")
    lines = [*text_of_all(blocks.furniture).split("\n"), *map(line_of, blocks.labels)]
    return "\n".join(filter(None, dict.fromkeys(lines)))[:MAX_TEXT]


def _add_text(article: Article, marked: list[Section], root: LexborNode) -> None:
    whole = text_of(root)
    text, article.is_cut = whole[:MAX_TEXT], len(whole) > MAX_TEXT
    for number, part in split_marked(text):
        section = marked[number]
        section.text = part.strip()
        if article.is_wrapped:  # a PDF's "Page 3" is not the document's own text
            section.text = section.text.partition("\n")[2]
        article.sections.append(section)
    linked = sum(len(link.text(strip=True)) for link in root.css("a[href]"))
    article.link_share = linked / (len(text) + 1)


def readable(
    document: Document, selectors: Selectors = NO_SELECTORS, *, markdown: bool = False
) -> Article | None:
    try:
        return read_article(document, selectors, markdown=markdown)
    except UnreadableError:
        return None


def wording(document: Document, selectors: Selectors = NO_SELECTORS) -> str | None:
    """A page has changed if this has: its title, main text and fields. None if it has no text."""
    article = readable(document, selectors)
    if article is None or not (article.text or document.is_html):
        return None
    fields = selectors.values_in(document).items() if document.is_html else ()
    return "\n".join([article.title, article.text, *(f"{k}: {v}" for k, v in fields if v)])


def all_text(document: Document, selectors: Selectors = NO_SELECTORS) -> str:
    """This is whatever a reader can see of it, menus and all."""
    if not document.is_html:
        return wording(document) or ""
    body = visible_content(document.parse(), selectors)
    return f"{document.title}\n{text_of(body)[:MAX_TEXT]}"
