"""What a page says of itself: its language, dates, author and description. Nothing is made up."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.model import header
from crawler_project.page.dates import iso_date
from crawler_project.page.document import Document
from crawler_project.page.flatten import line_of, text_of
from crawler_project.page.places import element_beside
from crawler_project.page.pruning import remove_all

LARGEST_INTEGER = 2**63 - 1  # that a table's column can hold
LABEL = 20  # characters
SHORT_LINE = 200  # characters; a longer one is prose, whose dates are about other things

# The names in JSON-LD, and those of meta tags.
_PUBLISHED = (
    "datePublished",
    (
        "article:published_time datepublished og:published_time pubdate publishdate publish_date "
        "publish-date citation_publication_date dc.date.issued dcterms.issued dc.date date"
    ),
)
_MODIFIED = (
    "dateModified",
    ("article:modified_time datemodified og:updated_time dcterms.modified last-modified"),
)
_AUTHOR = "author", "author article:author dc.creator dcterms.creator citation_author"
_DESCRIPTION = "description", "description og:description twitter:description dc.description"

_LABEL = r"(?:^|[|·•,;.(（【\[—–-]\s*|(?<=\d)\s+)(?:{})(?:\s+(?:on|at))?\s*[:：]?\s*"
_SAYS_PUBLISHED = re.compile(
    _LABEL.format(r"(?:first |originally |date )?(?:published|posted)|publi(?:cation|sh) date")
    + r"|(?:[发發][布佈表](?:[时時][间間]|日期|[于於])|刊登日期)\s*[:：]?\s*|"
    r"^(?:日期|[时時][间間])\s*[:：]\s*"
    r"(?=.*(?:[来來]源|作者|[浏瀏][览覽]|[点點][击擊]))",
    re.IGNORECASE | re.MULTILINE,
)
_SAYS_MODIFIED = re.compile(
    _LABEL.format(r"(?:(?:this )?page (?:was )?)?(?:last )?(?:updated?|modified|edited|revised)")
    + r"|(?:(?:更新|修改)(?:[时時][间間]|日期|[于於])|最[后後近](?:更新|修改))\s*[:：]?\s*",
    re.IGNORECASE | re.MULTILINE,
)
_ABOUT_OTHER_THINGS = "script, style, template, nav, aside, [class*=comment i]:not(body, :has(h1))"
_BYLINE_WORDS = re.compile(r"\W*(?:(?:by|written by|作者)\b.*)?", re.IGNORECASE | re.DOTALL)
_NOT_THE_PAGE = re.compile("Organization|Person|WebSite|Comment|Review$|ImageObject|Breadcrumb")


@dataclass
class Metadata:
    language: str | None = None
    published: str | None = None
    modified: str | None = None
    author: str | None = None
    description: str | None = None
    structured: list[Any] = field(default_factory=list)  # its JSON-LD


def read_metadata(document: Document) -> Metadata:
    language = header(document.headers, "content-language")
    if not document.is_html:
        return Metadata(language or None)
    tree = document.take_tree()
    said = _Statements(tree)
    shown = _Dateline(tree)
    return Metadata(
        language=language_of(tree) or said.meta.get("content-language") or language or None,
        published=_first_date(said.values(*_PUBLISHED)) or shown.published(),
        modified=_first_date(said.values(*_MODIFIED)) or shown.modified(),
        author=next((name for name in said.values(*_AUTHOR) if "://" not in name), None),
        description=said.meta.get("description") or next(said.values(*_DESCRIPTION), None),
        structured=said.structured,
    )


def language_of(tree: LexborHTMLParser) -> str:
    given = tree.root.attributes if tree.root else {}
    return given.get("lang") or given.get("xml:lang") or ""


def _first_date(texts: Iterable[str]) -> str | None:
    return next(filter(None, map(iso_date, texts)), None)


class _Statements:
    """These are what a page tells programs, in JSON-LD and in meta tags."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        scripts = tree.css("script[type*='ld+json' i]")
        self.structured = [item for script in scripts for item in _json_items(script.text())]
        things = [thing for item in self.structured for thing in _things_in(item)]
        self._by_id = {str(thing.get("@id")): thing for thing in things if "name" in thing}
        self._own = [t for t in things if not _NOT_THE_PAGE.search(str(t.get("@type")))]
        self.meta: dict[str, str] = {}
        for node in tree.css("meta[content]"):
            given = node.attributes
            for name in filter(
                None, map(given.get, ("name", "property", "itemprop", "http-equiv"))
            ):
                if given["content"] and given["content"].strip():
                    self.meta.setdefault(name.lower(), line_of(given["content"]))

    def values(self, key: str, meta_names: str) -> Iterator[str]:
        yield from filter(None, (self._text(thing.get(key)) for thing in self._own))
        yield from filter(None, map(self.meta.get, meta_names.split()))

    def _text(self, value: object) -> str:
        if isinstance(value, list):
            return ", ".join(filter(None, map(self._text, value)))
        if isinstance(value, dict):
            named = self._by_id.get(str(value.get("@id", "")), {})
            value = value.get("name") or value.get("@value") or named.get("name")
        return line_of(value) if isinstance(value, str) else ""


def _json_items(text: str) -> list[Any]:
    bare = re.sub(r"^\s*(?://|/\*)?\s*<!(?:--|\[CDATA\[)(?:\s*\*/)?", "", text)
    with suppress(ValueError, RecursionError):
        value = _DECODER.raw_decode(bare.strip())[0]
        return value if isinstance(value, list) else [value]
    return []


def _integer(digits: str) -> int | str:
    return int(digits) if len(digits) < 20 and abs(int(digits)) <= LARGEST_INTEGER else digits


def _float(digits: str) -> float | str:
    return float(digits) if math.isfinite(float(digits)) and len(digits) < 20 else digits


_DECODER = json.JSONDecoder(
    strict=False, parse_int=_integer, parse_float=_float, parse_constant=str
)


def _things_in(item: object) -> list[dict[str, Any]]:
    if not isinstance(item, dict):
        return []
    graph = item.get("@graph")
    things = [item, item.get("mainEntity"), *(graph if isinstance(graph, list) else [graph])]
    return [thing for thing in things if isinstance(thing, dict)]


class _Dateline:
    """These are the dates that a page shows its reader. A list shows many, and has none."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        remove_all(tree, _ABOUT_OTHER_THINGS)
        self._tree = tree
        times = tree.css("time")
        self._bare_times = [_moment_of(node) for node in times if _stands_alone(node)]
        self._marked = {
            "published": tree.css(":is([itemprop=datePublished], time:is([pubdate], .published))"),
            "modified": tree.css(":is([itemprop=dateModified], time.updated)"),
        }
        self._lines: str | None = None

    def published(self) -> str | None:
        marked = _the_one(map(_moment_of, self._marked["published"]))
        return marked or self._labelled(_SAYS_PUBLISHED) or _the_one(self._bare_times)

    def modified(self) -> str | None:
        marked = _the_one(map(_moment_of, self._marked["modified"]))
        return marked or self._labelled(_SAYS_MODIFIED)

    def _labelled(self, label: re.Pattern[str]) -> str | None:
        if self._lines is None:
            for node in self._tree.css("time[datetime]"):
                node.insert_before(f" {node.attrs['datetime']}\u2063 ")
            text = text_of(self._tree.body) if self._tree.body else ""
            self._lines = "\n".join(line for line in text.split("\n") if _may_be_a_dateline(line))
        rests = (self._lines[at.end() : at.end() + 40] for at in label.finditer(self._lines))
        return _the_one(re.split("[\n\u2063]", rest)[0] for rest in rests)


_HAS_A_YEAR = re.compile(r"\d{4}").search


def _may_be_a_dateline(line: str) -> bool:
    """A label may stand in a cell of its own."""
    return len(line) <= LABEL or (len(line) <= SHORT_LINE and _HAS_A_YEAR(line) is not None)


def _moment_of(node: LexborNode) -> str:
    return node.attrs.get("datetime") or node.attrs.get("content") or node.text()


def _stands_alone(time: LexborNode) -> bool:
    """A date in a sentence, a list or a table is that of some event."""
    around = time.parent
    while around and around.tag in ("a", "span", "small", "em", "i", "b", "strong"):
        around = around.parent
    if around is None or around.tag in ("li", "td", "dd") or time.css_matches(".updated"):
        return False
    before = element_beside(around, "prev")
    if before and before.text().strip().endswith((":", "：")):
        return False
    others = around.text(deep=around.tag == "p").replace(time.text(), "")
    return _BYLINE_WORDS.fullmatch(others) is not None


def _the_one(texts: Iterable[str]) -> str | None:
    dates = list(filter(None, map(iso_date, texts)))
    return dates[0] if len({date[:10] for date in dates}) == 1 else None
