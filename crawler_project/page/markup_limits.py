"""Cuts off HTML that would cost the parser too much time or memory, before it is parsed."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from crawler_project.reasons import Reason

MAX_BYTES = 20 << 20
_CHUNK = 8192
_ALWAYS_SCAN = 100_000  # tags; stray end tags can fool the quick estimate
_TAG = re.compile(rb"<(/?)([a-zA-Z][a-zA-Z0-9-]*)")
# Void elements, and those that the parser closes at their next sibling.
_NEVER_NEST = frozenset(
    b"area base br col embed frame hr img input link meta param source track wbr "
    b"a body colgroup dd dt head html li option p tbody td tfoot th thead tr "
    b"circle ellipse line path polygon polyline rect stop use".split()
)
_FORMATTING = frozenset(b"b big code em font i nobr s small strike strong tt u".split())
_FORMATTING_TAG = re.compile(
    rb"<(?!/)(?:%b)\s[^<>]*" % b"|".join(sorted(_FORMATTING)), re.IGNORECASE
)
_MANY_ATTRIBUTES = re.compile(rb"""<[a-zA-Z](?:(?:"[^"]*+"|'[^']*+'|[^\s>"'])*+\s++){3000}""")
_BLOCKS = frozenset(b"p li dd dt div h1 h2 h3 h4 h5 h6 section blockquote pre".split())


@dataclass(frozen=True)
class PageLimits:
    links: int = 50_000
    nesting: int = 5_000
    tags: int = 600_000

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "PageLimits":
        return cls(*(int(settings[f"PAGE_MAX_{name}"]) for name in ("LINKS", "NESTING", "TAGS")))


def affordable(html: bytes, limits: PageLimits) -> tuple[bytes, Reason | None]:
    """The start of `html` that is within the limits, and the limit that cut it."""
    reason = Reason.TOO_MUCH_MARKUP if len(html) > MAX_BYTES else None
    html = html[:MAX_BYTES]
    if len(html) < _CHUNK and limits.tags > _CHUNK and limits.nesting > _CHUNK / 3:
        return html, reason
    tags = unclosed = deepest = 0
    for start in range(0, len(html), _CHUNK):
        found = html.count(b"<", start, start + _CHUNK)
        tags += found
        unclosed += found - 2 * html.count(b"</", start, start + _CHUNK + 1)
        deepest = max(deepest, unclosed)
        if found and _has_attribute_flood(html, start):
            return html[: html.rfind(b"<", start, start + _CHUNK)], Reason.TOO_MUCH_MARKUP
        if tags > limits.tags:
            html, reason = html[:start], Reason.TOO_MUCH_MARKUP
            break
    cut = _too_deep_at(html, limits) if _needs_a_scan(html, tags, deepest, limits) else None
    return (html, reason) if cut is None else (html[:cut], Reason.TOO_NESTED)


def _needs_a_scan(html: bytes, tags: int, deepest: int, limits: PageLimits) -> bool:
    """`deepest` is only an estimate, from counting brackets."""
    if deepest > limits.nesting or tags > _ALWAYS_SCAN:
        return True
    return deepest * tags > limits.tags and _may_multiply(html, tags, limits)


def _has_attribute_flood(html: bytes, start: int) -> bool:
    """The parser compares each attribute of a tag with every earlier one."""
    last = html.rfind(b"<", start, start + _CHUNK)
    return html.find(b">", last, last + _CHUNK) < 0 and bool(_MANY_ATTRIBUTES.match(html, last))


def _may_multiply(html: bytes, tags: int, limits: PageLimits) -> bool:
    return len(set(_FORMATTING_TAG.findall(html))) * tags > limits.tags


def _too_deep_at(html: bytes, limits: PageLimits) -> int | None:
    open_tags: Counter[bytes] = Counter()
    depth = formatting = copies = 0
    for match in _TAG.finditer(html.lower()):
        closing, name = match.groups()
        # The parser copies every unclosed <b> or <font> into each block that follows.
        copies += formatting if name in _BLOCKS and not closing else 0
        if name not in _NEVER_NEST and (open_tags[name] or not closing):
            step = -1 if closing else 1
            open_tags[name] += step
            depth += step
            formatting += step * (name in _FORMATTING)
        if depth > limits.nesting or copies > limits.tags:
            return match.start()
    return None
