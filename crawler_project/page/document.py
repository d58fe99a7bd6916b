"""A fetched body, read once: its type, charset, title, robots directives and links."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, islice
from string import punctuation
from typing import Self
from urllib.parse import quote

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from crawler_project.model import Headers, Link, LinkRole, Reading, StoredPage, header
from crawler_project.page import media
from crawler_project.page.charsets import choose_charset, decode, python_codec
from crawler_project.page.links import ATTRIBUTES, button_hrefs, merged, read_link
from crawler_project.page.markup_limits import MAX_BYTES, PageLimits, affordable
from crawler_project.page.other_links import is_markdown, markdown_as_html, menu_links, srcset_links
from crawler_project.page.robots import TOKEN, header_directives, meta_directives, robots_tags
from crawler_project.page.routes import without_anchor
from crawler_project.page.slots import refresh_target
from crawler_project.reasons import Reason
from crawler_project.urls.address import is_a_route, normalise, without_route

MAX_TITLE = 1000
MAX_MARKDOWN = 2_000_000  # characters, in which links are looked for
SHORT_HREF = 300  # characters; a longer one is not worth remembering
_PLAIN = LinkRole.PLAIN.value
# In XHTML these close themselves. The HTML parser would read the rest of the page as their text.
_SELF_CLOSED = re.compile(rb"<(script|title|textarea|iframe|style)(\s[^<>]*)?/>")
_LINK_HEADER = re.compile(r"""<([^<>]*)>((?:[^<"]|"[^"]*")*+)""")
_IS_CANONICAL = re.compile(r""";\s*rel\s*=\s*(?:"(?:[^"]*\s)?|')?canonical(?![\w-])""", re.I)
_BASE = re.compile(b"<(?i:base)").search  # cheaper than a parse
_HTML = "text/html; charset=utf-8"
_ABSOLUTE = ("http://", "https://")
_DEFAULT_LIMITS = PageLimits()

# Pages repeat their neighbours' links, so most are resolved once.
_resolve_once = lru_cache(maxsize=10_000)(normalise)


@dataclass(slots=True)
class _Elements:
    links: list[tuple[str, LexborNode]] = field(default_factory=list)  # each with its tag
    routes: list[tuple[str, LexborNode]] = field(default_factory=list)  # links that may be routes
    menus: list[LexborNode] = field(default_factory=list)
    pictures: list[LexborNode] = field(default_factory=list)
    metas: list[dict[str, str | None]] = field(default_factory=list)
    bases: list[str] = field(default_factory=list)
    has_a_canonical: bool = False

    def add(self, tag: str, node: LexborNode) -> None:
        if tag == "link":
            relations = (node.attrs.get("rel") or "").lower().split()
            self.has_a_canonical |= "canonical" in relations
            if "next" in relations:
                self.links.append((tag, node))
        elif tag in ATTRIBUTES:
            self.links.append((tag, node))
        elif tag == "meta":
            self.metas.append(node.attributes)
        elif tag == "select":
            self.menus.append(node)
        elif tag == "base" and "href" in node.attributes:
            self.bases.append(node.attributes["href"] or "")
        if tag in ("img", "source"):
            self.pictures.append(node)


class Document:
    def __init__(
        self,
        url: str,
        headers: Headers,
        body: bytes,
        limits: PageLimits | None = _DEFAULT_LIMITS,
        status: int = 200,
    ) -> None:
        self.url, self.status, self.headers, self.body = url, status, headers, body
        self.limit: Reason | None = None  # set when it is read only in part
        self._limits, self._most_links = limits, (limits or _DEFAULT_LIMITS).links
        self._label = header(headers, "content-type") or ""
        self.media_type = media.media_type(self._label, body)
        self.is_html = self.media_type in media.HTML

    @classmethod
    def of(cls, page: StoredPage, body: bytes) -> Self:
        """What its crawl has read whole, perhaps under raised limits, is read whole again."""
        limits = _DEFAULT_LIMITS if page.reading.cut_by else None
        return cls(page.url, page.fetch.headers, body, limits)

    @cached_property
    def charset(self) -> str | None:
        if not media.is_text(self.media_type):
            return None
        return choose_charset(self.body, self._label, markup=media.is_markup(self.media_type))

    @cached_property
    def sha256(self) -> str:
        return hashlib.sha256(self.body).hexdigest()

    def source(self) -> str:
        return decode(self.body[:MAX_BYTES], self.charset or "utf-8")

    def parse(self) -> LexborHTMLParser:
        """A new tree, for a caller that will change it."""
        html = self.body if self.is_html else b""
        if html and not (self.charset == "utf-8" and _is_plain_utf8(html)):
            html = decode(html[: MAX_BYTES + 4], self.charset or "utf-8").encode()
        if self._limits:
            html, self.limit = affordable(html, self._limits)
        if self.media_type != "text/html":
            html = _SELF_CLOSED.sub(rb"<\1\2></\1>", html)
        html = _with_shadows_open(html) if b"shadowroot" in html else html
        return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)

    @cached_property
    def tree(self) -> LexborHTMLParser:
        return self.parse()

    def take_tree(self) -> LexborHTMLParser:
        """This hands its tree to a caller that will change it. A later reader gets a new one."""
        tree = self.tree
        del self.tree
        vars(self).pop("_elements", None)
        return tree

    @cached_property
    def title(self) -> str:
        return title_of(self.tree)

    @cached_property
    def _elements(self) -> _Elements:
        """In one walk, since a large tree does not stay in the processor's cache."""
        found = _Elements()
        for node in self.tree.css("[href],[src],[srcset],meta,select"):  # quicker than every tag
            tag = node.tag or ""
            if tag == "a":  # as nearly all are
                found.links.append((tag, node))
            else:
                found.add(tag, node)
        return found

    def _meta_contents(self, key: str, *values: str) -> list[str]:
        matching = (m for m in self._elements.metas if (m.get(key) or "").strip().lower() in values)
        return [meta.get("content") or "" for meta in matching]

    @cached_property
    def directives(self) -> set[str]:
        """What the robots <meta> and X-Robots-Tag say to Dowser."""
        found = meta_directives(self._meta_contents("name", "robots", TOKEN.lower()))
        found |= header_directives(robots_tags(self.headers))
        return found | {"noindex", "nofollow"} if "none" in found else found

    @cached_property
    def base(self) -> str:
        is_unparsed = "tree" not in vars(self) and self.charset == "utf-8"
        bases = [] if is_unparsed and not _BASE(self.body) else self._elements.bases
        return (normalise(bases[0], self.url) if bases else None) or self.url

    def resolve(self, href: str) -> str | None:
        return normalise(href, self.base, self._query_codec)

    @cached_property
    def _query_codec(self) -> str:
        """GBK is read as GB18030, but not written as it."""
        return "gbk" if self.charset == "gbk" else python_codec(self.charset or "utf-8")

    @cached_property
    def canonical(self) -> str | None:
        head = self.tree.head if self._elements.has_a_canonical else None
        node = head.css_first("link[rel~=canonical i][href]") if head else None
        if node:
            return self.resolve(node.attrs.get("href") or "")
        links = ",".join(value for name, value in self.headers if name.lower() == "link")
        named = (url for url, about in _LINK_HEADER.findall(links) if _IS_CANONICAL.search(about))
        return next((normalise(url, self.url) for url in named), None)

    def reading(self) -> Reading:
        """Its `cut_by` is known in full only once its links have been read."""
        about = self.title, self.media_type, self.charset, self.canonical
        return Reading(*about, noindex="noindex" in self.directives, cut_by=self.limit)

    @cached_property
    def links(self) -> list[Link]:
        """Each target once, in the page's order, with the first anchor text that it has."""
        if is_markdown(self.url, self.media_type):
            html = markdown_as_html(self.source()[:MAX_MARKDOWN]).encode(errors="replace")
            limits = self._limits or _DEFAULT_LIMITS
            return Document(self.url, [("Content-Type", _HTML)], html, limits).links
        found = self._linked_elements()
        for link in islice(self._other_links(), max(0, self._most_links - len(found))):
            if link.url != self.url:
                found.setdefault(link.url, link)
        for url in self.refresh_targets():
            found.setdefault(url, Link(url))
        for url in found.keys() & set(map(self.resolve, button_hrefs(self.body, self.tree))):
            found[url] = found[url]._replace(role=LinkRole.BUTTON.value)
        return list(found.values())

    def _linked_elements(self) -> dict[str, Link]:
        found: dict[str, Link] = {}
        settled: set[str] = set()  # hrefs whose repeats can add nothing
        for tag, node in self._elements.links:
            attributes = node.attrs
            href = attributes.get(ATTRIBUTES[tag])
            if href is None:
                continue
            href, _, fragment = href.partition("#")
            if fragment and (tag == "link" or is_a_route(fragment)):
                self._elements.routes.append((tag, node))
            if href in settled:
                continue
            url = self._resolve_often(href)
            if url is None or url == self.url or not (href or self.url == without_route(self.url)):
                settled.add(href)
                continue
            link = read_link(url, tag, node, attributes)
            if url in found:
                link = merged(found[url], link)
            elif len(found) >= self._most_links:
                self.limit = Reason.TOO_MANY_LINKS
                break
            found[url] = link
            if link.anchor and link.role == _PLAIN:
                settled.add(href)
        return found

    def _other_links(self) -> Iterator[Link]:
        for tag, node in self._elements.routes:
            url = self._route(tag, node.attrs.get(ATTRIBUTES[tag]) or "")
            if url:
                yield read_link(url, tag, node, node.attrs)
        menus = menu_links(self._elements.menus, self.url, self._query_codec)
        for link in chain(menus, srcset_links(self._elements.pictures)):
            url = self.resolve(link.url)
            if url:
                yield link._replace(url=url)

    def _route(self, tag: str, href: str) -> str | None:
        url = self.resolve(href)
        if url and tag == "link" and href.startswith("#"):  # the browser has found it to be one
            return without_route(url) + quote(href, safe=punctuation)
        if url is None or without_route(url) != without_route(self.url):
            return url
        return without_anchor(url, self.tree) if self.tree.css_first("script") else None

    def _resolve_often(self, href: str) -> str | None:
        """Only a link with no path of its own depends on more than the base's folder."""
        if len(href) < SHORT_HREF:
            if href[:1] > " " and href[0] != "?" and ":" not in href[:6]:
                return _resolve_once(href, self._folder, self._query_codec)
            if href.startswith(_ABSOLUTE):
                return _resolve_once(href, None, self._query_codec)
        return self.resolve(href)

    @cached_property
    def _folder(self) -> str:
        path = self.base.partition("?")[0]
        return path[: path.rindex("/") + 1]

    def refresh_targets(self) -> list[str]:
        """A refresh counts as a link, so the page that has it is still saved and followed."""
        contents = self._meta_contents("http-equiv", "refresh")
        contents.append(header(self.headers, "refresh") or "")
        urls = map(self.resolve, filter(None, map(refresh_target, contents)))
        return [url for url in urls if url and url != self.url]


def title_of(tree: LexborHTMLParser) -> str:
    node = tree.css_first("title:not(svg title)")
    return " ".join(node.text().split())[:MAX_TITLE] if node else ""


def _with_shadows_open(html: bytes) -> bytes:
    """A browser shows a <template shadowrootmode> with no script."""
    shown: list[bool] = []

    def rename(tag: re.Match[bytes]) -> bytes:
        if tag[1]:
            return b"</div>" if shown and shown.pop() else tag[0]
        shown.append(b"shadowroot" in tag[0])
        return b"<div>" if shown[-1] else tag[0]

    return re.sub(rb"(?i)<(/)?template\b[^<>]*>", rename, html)


def _is_plain_utf8(body: bytes) -> bool:
    try:
        return body.isascii() or not body.decode().startswith("\ufeff")
    except UnicodeError:
        return False
