"""Reads sitemaps (XML, gzip and text), sitemap indexes, and RSS and Atom feeds."""

import logging
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from html.entities import html5
from io import BytesIO
from typing import Any
from urllib.parse import urljoin

from lxml import etree

from crawler_project.page.charsets import choose_charset, decode
from crawler_project.page.compression import CorruptError, TooLargeError, decompress
from crawler_project.urls.address import normalise

logger = logging.getLogger(__name__)

MAX_URLS, MAX_BYTES = 50_000, 50 << 20  # the protocol's limits
_ROOT = re.compile(
    r"(?:\s|<!DOCTYPE[^<>]*\[[^\]]*\]\s*>|<[?!][^<>]*>)*+"
    r"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF)[\s>]"
)
_ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
_OPENING = re.compile(rb"<(?:item|entry)[\s>]|<loc>")
_ROOTS = ("urlset", "sitemapindex", "channel", "feed", "RDF")
_PLACES = ("loc", "link", "guid")
_XML_BASE = "{http://www.w3.org/XML/1998/namespace}base"
_REFERENCE = re.compile(
    rb"(?P<kept><!\[CDATA\[.*?(?:\]\]>|\Z)|&#(?:\d+|x[\da-fA-F]+);)|&(?P<name>\w+;)?|"
    rb"<(?![\w/!?\x80-\xff])|</?(?:br|hr|img|p|li)\b(?![:-])[^<>]*>",  # HTML that was not escaped
    re.DOTALL,
)
_DATES = ("lastmod", "updated", "pubDate", "date", "published")


@dataclass
class Sitemap:
    pages: dict[str, datetime | None] = field(default_factory=dict)  # with when each changed
    sitemaps: list[str] = field(default_factory=list)


def root_of(text: str) -> str | None:
    match = _ROOT.match(re.sub(r"<!--.*?(?:-->|$)", "", text, flags=re.DOTALL))
    return match[1] if match else None


def read_sitemap(url: str, body: bytes) -> Sitemap | None:
    """None if it is no sitemap. A damaged one gives what can be read."""
    try:
        body = decompress(body, "gzip", MAX_BYTES)
    except (CorruptError, TooLargeError):
        return None
    body = body[:MAX_BYTES]
    charset = choose_charset(body, "", markup=True)
    root = root_of(decode(body[:65_536], charset))
    if root is None:
        return _text_sitemap(body, charset)
    if charset != "utf-8":
        body = decode(body, charset).encode()
    sitemap = Sitemap()
    with suppress(etree.XMLSyntaxError):
        for location, changed in _entries(url, body.removeprefix(b"\xef\xbb\xbf").lstrip()):
            if len(sitemap.pages) + len(sitemap.sitemaps) >= MAX_URLS:
                break
            target = normalise(location, url)
            if target and root == "sitemapindex":
                sitemap.sitemaps.append(target)
            elif target:
                sitemap.pages[target] = changed
    return sitemap


def _text_sitemap(body: bytes, charset: str) -> Sitemap | None:
    if not decode(body[:1024], charset).lstrip().lower().startswith(("http://", "https://")):
        return None
    lines = decode(body, charset).split(maxsplit=MAX_URLS)[:MAX_URLS]
    return Sitemap(pages=dict.fromkeys(filter(None, map(normalise, lines))))


def _values_in(entry: Any) -> dict[str, str]:
    """This gives the first value of each name. A link to anything but a page is named "file"."""
    values: dict[str, str] = {}
    for child in entry.iterchildren(etree.Element):
        name = child.tag.rpartition("}")[2]
        text = (child.get("href") or child.text or "").strip()
        if not text or _is_beside_the_point(name, text, child):
            continue
        value = _based(text, child) if name in _PLACES else text
        is_a_file = name == "link" and "html" not in child.get("type", "html")
        values.setdefault("file" if is_a_file else name, value)
    return values


def _is_beside_the_point(name: str, text: str, child: Any) -> bool:
    if name == "guid" and (child.get("isPermaLink") == "false" or "://" not in text):
        return True
    return bool(child.get("rel", "alternate").rpartition("/")[2] != "alternate")


def _first_of(values: dict[str, str], names: tuple[str, ...]) -> str:
    return next((values[name] for name in names if name in values), "")


def _entries(url: str, xml: bytes) -> Iterator[tuple[str, datetime | None]]:
    # After any fault, recovery drops every named entity from the rest. Numeric ones survive.
    xml = _REFERENCE.sub(_numeric, xml)
    events = etree.iterparse(
        BytesIO(xml), tag=_ENTRIES, encoding="utf-8", recover=True, resolve_entities=False
    )
    read = 0
    for _, entry in events:
        values = _values_in(entry)
        location = _first_of(values, (*_PLACES, "file"))
        if location:
            read += 1
            yield location, _moment(_first_of(values, _DATES))
        if entry.getparent() is not None and entry.getparent().tag.endswith(_ROOTS):
            entry.clear()
    lost = len(_OPENING.findall(xml)) - read if len(events.error_log) else 0
    if lost > 0:
        logger.warning("%s is not well-formed XML, and %d of its entries were not read.", url, lost)


def _numeric(match: re.Match[bytes]) -> bytes:
    if match["kept"]:
        return match[0]
    text = html5.get((match["name"] or b"").decode()) or match[0].decode()
    return b"".join(b"&#%d;" % ord(character) for character in text)


def _based(reference: str, element: Any) -> str:
    """Against each xml:base around it. What is still relative then is relative to the feed."""
    for around in () if "://" in reference else (element, *element.iterancestors()):
        with suppress(ValueError):
            reference = urljoin(around.get(_XML_BASE, ""), reference)
    return reference


def _moment(text: str) -> datetime | None:
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            # A bare date may mean any time of that day.
            moment += timedelta(days=len(text) <= 10)
            return moment.replace(tzinfo=moment.tzinfo or UTC)
    return None
