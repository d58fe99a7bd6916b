from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from crawler_project.page.article import read_article
from crawler_project.page.document import Document

PROSE = (
    "Basalt is a dark rock that forms when lava cools quickly, and it covers the sea floor. " * 3
)


def read(body, kind="text/html; charset=utf-8"):
    body = body.encode() if isinstance(body, str) else body
    return read_article(Document("http://h/a/b", [("Content-Type", kind)], body), markdown=True)


def rendered(markdown):
    return LexborHTMLParser(MarkdownIt().enable(["table", "strikethrough"]).render(markdown)).body
