"""Reads a query as people type it. Nothing in one is a syntax error."""

import re
import unicodedata
from dataclasses import dataclass, field

from crawler_project.errors import UsageError
from crawler_project.language import words
from crawler_project.messages import _
from crawler_project.search.analysis import SYMBOL
from crawler_project.urls.address import normalise

MAX_LENGTH = 1000

_PART = re.compile(
    r"""(?P<minus>(?<!\S)-(?![a-z0-9](?![\w.-]*\w|[+#]))(?=[\w"“]))?"""  # -m is an option, as typed
    r"""(?:(?<![^\s-])(?:site:(?:\s+(?=\S+\.\S))?(?P<site>\S+)|"""
    r"""crawl:\s*(?P<crawl>"[^"]+"|\S+))"""
    r"""|["“](?P<phrase>[^"“”]*)["”]|(?P<plain>["“”]?[^\s"“]*))""",
    re.IGNORECASE,
)


@dataclass
class Query:
    plain: list[str] = field(default_factory=list)  # stretches of text between spaces
    phrases: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    sites: list[str] = field(default_factory=list)  # a host, or a host and the start of a path
    excluded_sites: list[str] = field(default_factory=list)
    crawls: list[str] = field(default_factory=list)
    excluded_crawls: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join(self.phrases + self.plain)

    @property
    def is_blank(self) -> bool:
        return not any(vars(self).values())


def parse_query(text: str) -> Query:
    if len(text) > MAX_LENGTH:
        raise UsageError(_("The query is too long: at most {most:,} characters.", most=MAX_LENGTH))
    if not text.strip():
        raise UsageError(_("The query is empty. Type some words to search for."))
    text = unicodedata.normalize("NFKC", text.encode(errors="replace").decode())[: 2 * MAX_LENGTH]
    query = Query()
    for part in _PART.finditer(text):
        _add_part(query, part)
    return query


def _site(text: str) -> str:
    text = text.strip("\"'").lstrip("*.")
    url = normalise(text if "://" in text else f"http://{text}")
    return url.partition("://")[2].removesuffix("/") if url else text


def _add_part(query: Query, part: re.Match[str]) -> None:
    content = part["phrase"] or part["plain"] or ""
    if part["site"]:
        (query.excluded_sites if part["minus"] else query.sites).append(_site(part["site"]))
    elif part["crawl"]:
        (query.excluded_crawls if part["minus"] else query.crawls).append(part["crawl"].strip('"'))
    elif SYMBOL.fullmatch(content) and not words.split(content):  # an operator is no phrase
        query.plain.append(content)
    elif words.split(content):
        kept = query.phrases if part["phrase"] else query.plain
        (query.excluded if part["minus"] else kept).append(content)
