"""Reads sitemaps (XML, gzip and text), sitemap indexes, and RSS and Atom feeds."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from io import BytesIO

from lxml import etree

from crawler_project.content.charsets import choose_charset, decode
from crawler_project.content.compression import CorruptError, TooLargeError, decompress
from crawler_project.urls.address import normalise

MAX_URLS, MAX_BYTES = 50_000, 50 << 20  # the protocol's limits
_ROOT = re.compile(
    r"(?:\s|<!DOCTYPE[^<>]*\[[^\]]*\]\s*>|<[?!][^<>]*>)*+"
    r"<(?:\w+:)?(urlset|sitemapindex|rss|feed|RDF)[\s>]"
)
_ENTRIES = ("{*}url", "{*}sitemap", "{*}item", "{*}entry")
_DATES = ("lastmod", "updated", "pubDate", "date", "published")


@dataclass
class Sitemap:
    pages: dict[str, datetime | None] = field(default_factory=dict)  # with when each changed
    sitemaps: list[str] = field(default_factory=list)


def root_of(text: str) -> str | None:
    match = _ROOT.match(re.sub(r"<!--.*?-->", "", text[:4096], flags=re.DOTALL))
    return match[1] if match else None


def read_sitemap(url: str, body: bytes) -> Sitemap | None:
    """None if it is no sitemap. A damaged one gives the entries before the damage."""
    try:
        body = decompress(body, "gzip", MAX_BYTES)
    except (CorruptError, TooLargeError):
        return None
    body = body[:MAX_BYTES]
    charset = choose_charset(body, "", markup=True)
    root = root_of(decode(body[:8192], charset))
    if root is None:
        return _text_sitemap(body, charset)
    if charset != "utf-8":
        body = decode(body, charset).encode()
    sitemap = Sitemap()
    with suppress(etree.XMLSyntaxError):
        for location, changed in _entries(body.removeprefix(b"\xef\xbb\xbf").lstrip()):
            if len(sitemap.pages) + len(sitemap.sitemaps) >= MAX_URLS:
                break
            if (target := normalise(location, url)) and root == "sitemapindex":
                sitemap.sitemaps.append(target)
            elif target:
                sitemap.pages[target] = changed
    return sitemap


def _text_sitemap(body: bytes, charset: str) -> Sitemap | None:
    if not decode(body[:1024], charset).lstrip().lower().startswith(("http://", "https://")):
        return None
    lines = decode(body, charset).split(maxsplit=MAX_URLS)[:MAX_URLS]
    return Sitemap(pages=dict.fromkeys(filter(None, map(normalise, lines))))


def _entries(xml: bytes) -> Iterator[tuple[str, datetime | None]]:
    # A bare & in a URL is the commonest fault, and recovery would drop part of the URL.
    if b"<![CDATA[" not in xml:
        xml = re.sub(rb"&(?!#?\w+;)", b"&amp;", xml)
    events = etree.iterparse(
        BytesIO(xml), tag=_ENTRIES, encoding="utf-8", recover=True, resolve_entities=False
    )
    for _, entry in events:
        values: dict[str, str] = {}
        for child in entry.iterchildren(etree.Element):
            if child.get("rel", "alternate") == "alternate":
                name = child.tag.rpartition("}")[2]
                values.setdefault(name, (child.get("href") or child.text or "").strip())
        if location := values.get("loc") or values.get("link"):
            yield location, _moment(next((values[n] for n in _DATES if n in values), ""))
        entry.clear()


def _moment(text: str) -> datetime | None:
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            moment = parse(text)
            # A bare date may mean any time of that day.
            moment += timedelta(days=len(text) <= 10)
            return moment.replace(tzinfo=moment.tzinfo or UTC)
    return None
