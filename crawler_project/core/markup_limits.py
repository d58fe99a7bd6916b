"""Cuts off HTML that would cost the parser too much time or memory, before it is parsed."""

import re
from collections import Counter
from dataclasses import dataclass

from crawler_project.core.reasons import Reason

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


@dataclass(frozen=True)
class PageLimits:
    links: int = 50_000
    nesting: int = 5_000
    tags: int = 600_000


def affordable(html: bytes, limits: PageLimits) -> tuple[bytes, Reason | None]:
    """The start of `html` that is within the limits, and the limit that cut it."""
    reason = Reason.TOO_MUCH_MARKUP if len(html) > MAX_BYTES else None
    html = html[:MAX_BYTES]
    if html.count(b"<") <= min(limits.nesting, limits.tags):
        return html, reason
    tags = unclosed = deepest = 0
    for start in range(0, len(html), _CHUNK):
        found = html.count(b"<", start, start + _CHUNK)
        tags += found
        unclosed += found - 2 * html.count(b"</", start, start + _CHUNK + 1)
        deepest = max(deepest, unclosed)
        if tags > limits.tags:
            html, reason = html[:start], Reason.TOO_MUCH_MARKUP
            break
    suspect = deepest > limits.nesting or tags > _ALWAYS_SCAN
    if suspect and (cut := _too_deep_at(html, limits.nesting)) is not None:
        return html[:cut], Reason.TOO_NESTED
    return html, reason


def _too_deep_at(html: bytes, limit: int) -> int | None:
    open_tags: Counter[bytes] = Counter()
    depth = 0
    for match in _TAG.finditer(html.lower()):
        closing, name = match.groups()
        if name in _NEVER_NEST or (closing and not open_tags[name]):
            continue
        step = -1 if closing else 1
        open_tags[name] += step
        depth += step
        if depth > limit:
            return match.start()
    return None
