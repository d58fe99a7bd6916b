"""The one model of a document, from which the index, the exports and `Page.text` all come."""

import re
from dataclasses import dataclass, field
from html import escape
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.page import media
from crawler_project.page.document import Document, title_of
from crawler_project.page.files.readers import MAX_TEXT, UnreadableError, read_file
from crawler_project.page.flatten import line_of, text_of
from crawler_project.page.main_text import main_content, visible_content
from crawler_project.page.sections import MARK, Section, mark_sections, split_marked


@dataclass
class Article:
    url: str
    title: str = ""
    language: str = ""  # as the page declares it
    sections: list[Section] = field(default_factory=list)
    aside: str = ""  # prose that is not the main text, such as readers' comments
    link_share: float = 0.0  # of its text; an index is nearly all links

    @property
    def text(self) -> str:
        return "\n".join(section.text for section in self.sections if section.text)

    @property
    def markdown(self) -> str:
        """As one file, where a link to one of its own sections stays in the file."""
        parts, anchors = [], {""}
        for section in self.sections:
            anchor = _fragment(section)
            if anchor not in anchors:
                parts.append(f'<a id="{escape(anchor)}"></a>')
                anchors.add(anchor)
            parts.append(section.markdown)
        return re.sub(
            rf"\]\({re.escape(self.url)}#([^\s)]+)\)",
            lambda link: f"](#{link[1]})" if link[1] in anchors else link[0],
            "\n\n".join(filter(None, parts)),
        )

    def link_to(self, section: Section) -> str:
        return f"{self.url}#{_fragment(section)}" if section.anchor else self.url


def _fragment(section: Section) -> str:
    return quote(section.anchor, safe="!$*+,/:;=?@%()")


def read_article(document: Document, *, markdown: bool = False) -> Article | None:
    """None for a kind that has no text. Raises `UnreadableError` for a damaged file."""
    if document.is_html:
        tree, root, aside = main_content(document.parse)
        article = Article(document.url, line_of(title_of(tree)), _language(tree), aside=aside)
    elif file := read_file(document):
        tree = LexborHTMLParser(file[1].replace(MARK, ""))
        root, article = visible_content(tree), Article(document.url, line_of(file[0]))
    else:
        return None
    marked = mark_sections(root)
    _add_text(article, marked, root, is_pdf=document.media_type == media.PDF)
    if markdown:
        from crawler_project.page.markdown import to_markdown

        for number, part in split_marked(to_markdown(document, tree, root)):
            marked[number].markdown = part.strip()
    article.sections = [section for section in article.sections if section.text or section.markdown]
    return article


def _language(tree: LexborHTMLParser) -> str:
    given = tree.root.attributes if tree.root else {}
    return given.get("lang") or given.get("xml:lang") or ""


def _add_text(article: Article, marked: list[Section], root: LexborNode, *, is_pdf: bool) -> None:
    text = text_of(root)[:MAX_TEXT]
    for number, part in split_marked(text):
        section = marked[number]
        section.text = part.strip()
        if is_pdf:  # "Page 3" is not the document's own text
            section.text = section.text.partition("\n")[2]
        article.sections.append(section)
    linked = sum(len(link.text(strip=True)) for link in root.css("a[href]"))
    article.link_share = linked / (len(text) + 1)


def readable(document: Document, *, markdown: bool = False) -> Article | None:
    try:
        return read_article(document, markdown=markdown)
    except UnreadableError:
        return None


def wording(document: Document) -> str | None:
    """Its title and main text, by which a page has changed or not. None if it has no text."""
    article = readable(document)
    return f"{article.title}\n{article.text}" if article else None


def all_text(document: Document) -> str:
    """Whatever a reader can see of it, menus and all."""
    if not document.is_html:
        return wording(document) or ""
    return f"{document.title}\n{text_of(visible_content(document.parse()))[:MAX_TEXT]}"
