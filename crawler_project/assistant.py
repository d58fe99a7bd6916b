"""Lets an assistant search and read crawls, by the Model Context Protocol. It never fetches."""

from contextlib import closing
from heapq import nlargest
from itertools import takewhile
from threading import Lock
from typing import Any
from urllib.parse import unquote

from crawler_project.errors import DowserError, MissingExtraError
from crawler_project.model import StoredPage
from crawler_project.page.article import read_article
from crawler_project.page.document import Document
from crawler_project.page.files.readers import UnreadableError
from crawler_project.page.main_text import label_blocks
from crawler_project.page.parts import parts_of
from crawler_project.page.sections import Section, anchor_for
from crawler_project.page.selectors import Selectors
from crawler_project.page.slots import Use
from crawler_project.search.crawl_index import CrawlIndex
from crawler_project.search.engine import Engine
from crawler_project.store.copies import Copies
from crawler_project.urls.address import is_a_route, normalise
from crawler_project.version import __version__

try:
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations
except ImportError:
    raise MissingExtraError("mcp", "mcp") from None

PART = 20_000  # characters
TOP_PAGES = 20


def create_server(engine: Engine) -> MCPServer:
    about = f"Search saved web pages, then read a hit's link. Crawls: {', '.join(engine.crawls)}"
    server, refreshing = (
        MCPServer("Dowser", instructions=about, version=__version__, log_level="WARNING"),
        Lock(),
    )
    tool = server.tool(annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
    found_in: dict[str, str] = {}  # a crawl's name, by the URL of a hit

    @tool
    def search(query: str, limit: int = 10) -> dict[str, Any]:
        """Finds pages, best first, by words or a question in Chinese or English.

        A query may hold "a phrase", -word, site:host and crawl:name. A hit's `link` leads to its
        best section. `notes` says if anything else was searched than what was asked.
        """
        try:
            with refreshing:
                engine.refresh()
            results = engine.search(query, limit)
            found_in.update((hit.url, hit.crawl) for hit in results.hits)
            return results.as_json()
        except DowserError as error:
            raise ToolError(str(error)) from None

    @tool
    def outline(url: str | None = None, crawl: str | None = None) -> dict[str, Any]:
        """Lists a saved page's sections, each with its `link`.

        With no `url`, it lists the crawls and their most important pages.
        """
        try:
            if not url:
                return {"crawls": list(map(_top_pages, _crawls(engine, crawl)))}
            return _outline(*_document(_crawls(engine, crawl or found_in.get(_page_of(url))), url))
        except (DowserError, UnreadableError) as error:
            raise ToolError(f"Cannot read {url or crawl}: {error}") from None

    @tool
    def read(url: str, part: int = 1, crawl: str | None = None) -> str:
        """Gives a saved page as Markdown, or one section of it if the URL has a #fragment.

        A long text comes in parts, and each says how to get the next. If several crawls have
        the page, `crawl` chooses one; by default it is the one in which search last found it.
        """
        try:
            crawls = _crawls(engine, crawl or found_in.get(_page_of(url)))
            markdown = _markdown(*_document(crawls, url), _anchor_in(url))
        except (DowserError, UnreadableError) as error:
            raise ToolError(f"Cannot read {url}: {error}") from None
        parts = list(parts_of(markdown, PART)) or [""]
        if not 1 <= part <= len(parts):
            raise ToolError(f"part must be from 1 to {len(parts)}.")
        if len(parts) == 1:
            return parts[0]
        more = f" Call read with part={part + 1} for the next." if part < len(parts) else ""
        return f"{parts[part - 1]}\n\n[Part {part} of {len(parts)}.{more}]"

    return server


def _anchor_in(url: str) -> str:
    fragment = url.partition("#")[2]
    return "" if is_a_route(fragment) else unquote(fragment)


def _page_of(url: str) -> str:
    return normalise(url.strip()) or ""


def _crawls(engine: Engine, name: str | None) -> list[CrawlIndex]:
    if name and name not in engine.crawls:
        raise DowserError(f"no crawl is called {name}. There are: {', '.join(engine.crawls)}.")
    return [engine.crawls[name]] if name else list(engine.crawls.values())


def _top_pages(index: CrawlIndex) -> dict[str, Any]:
    ranks = index.manifest.importance
    with closing(index.folder.read()) as store:
        pages = filter(None, map(store.pages.get, nlargest(TOP_PAGES, ranks, ranks.__getitem__)))
        top = [{"url": page.url, "title": page.reading.title} for page in pages]
    return {"crawl": index.name, "size": index.size, "pages": top}


def _outline(document: Document, selectors: Selectors) -> dict[str, Any]:
    article = read_article(document, selectors)
    if article is None:
        raise DowserError(f"it is {document.media_type}, which has no text.")
    places = dict.fromkeys(
        (s.heading, len(s.headings), article.link_to(s)) for s in article.sections
    )
    sections = [{"section": name, "level": level, "link": link} for name, level, link in places]
    return {"url": document.url, "title": article.title, "sections": sections}


def _document(crawls: list[CrawlIndex], url: str) -> tuple[Document, Selectors]:
    address = _page_of(url)
    for index in crawls:
        with closing(index.folder.read()) as store:
            page = Copies(store).find(address, Use.LINK)
            selectors = store.selectors
        if isinstance(page, StoredPage):
            return Document.of(page, index.folder.body_of(page)), selectors
    raise DowserError("no crawl has saved it, and this server never fetches. Try search.")


def _markdown(document: Document, selectors: Selectors, fragment: str) -> str:
    """A section comes with those below it."""
    article = read_article(document, selectors, markdown=True)
    if article is None:
        raise DowserError(f"it is {document.media_type}, which has no text.")
    sections = article.sections
    if fragment:
        sections = _with_those_below(
            _sections_at(fragment, sections, document, selectors), sections
        )
    return "\n\n".join(section.markdown for section in sections)


def _sections_at(
    fragment: str, sections: list[Section], document: Document, selectors: Selectors
) -> list[Section]:
    own = [section for section in sections if unquote(section.anchor) == fragment]
    if not own and document.is_html:
        anchor = anchor_for(label_blocks(document.parse, selectors).main, fragment)
        own = [section for section in sections if section.anchor == anchor]
    if not own:
        raise DowserError("the page has no such section. Leave out the #fragment to read it all.")
    return own


def _with_those_below(own: list[Section], sections: list[Section]) -> list[Section]:
    following = sections[sections.index(own[-1]) + 1 :]
    while own[-1].is_definition and own[-1].is_bare and following:  # signatures share a text
        own.append(following.pop(0))
    headings = own[-1].headings

    def belongs(section: Section) -> bool:
        is_deeper = len(section.headings) > len(headings)
        return section in own or (is_deeper and section.headings[: len(headings)] == headings)

    return list(takewhile(belongs, sections[sections.index(own[0]) :]))
