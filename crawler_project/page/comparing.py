"""The one rule for whether a page has changed."""

import json
import re
from contextlib import suppress

from crawler_project.page import media
from crawler_project.page.article import wording
from crawler_project.page.document import Document
from crawler_project.page.files.readers import MAX_TEXT
from crawler_project.page.flatten import line_of
from crawler_project.page.main_text import visible_content
from crawler_project.page.markup_limits import MAX_BYTES
from crawler_project.page.noise import without_noise
from crawler_project.page.selectors import Selectors

_HAS_BUTTONS = re.compile(rb"(?i)<button|type=.?submit").search
_OWN_BUTTONS = ":is(button, input[type=submit i]):not(:is(nav, header, footer, aside, dialog) *)"


def compared_text(document: Document, selectors: Selectors) -> str | None:
    """It is None for a file with no text, which goes by its bytes."""
    if document.is_html and not selectors.select and _HAS_BUTTONS(document.body):
        return "\n".join([wording(document, selectors) or "", *_buttons(document, selectors)])
    if media.has_text(document.media_type):
        return wording(document, selectors)
    if not media.is_text(document.media_type):
        return None
    source = document.source()
    with suppress(ValueError, RecursionError):
        if document.media_type.endswith("json"):
            # As floats, two long numbers could become one.
            value = json.loads(source, parse_float=str)
            return json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False)
    return source.replace("><", ">\n<")


def _buttons(document: Document, selectors: Selectors) -> list[str]:
    """A button is no part of the main text, but it may be all that says "Sold out"."""
    buttons = visible_content(document.parse(), selectors).css(_OWN_BUTTONS)
    labels = (line_of(button.text() or button.attrs.get("value") or "") for button in buttons)
    return [f"[{label}]" for label in dict.fromkeys(labels) if label]


def steady_text(document: Document, selectors: Selectors) -> str | None:
    """This leaves out what changes by itself. A field of the user's own always counts."""
    text = compared_text(document, selectors)
    if text is None or len(text) >= MAX_TEXT or len(document.body) > MAX_BYTES:  # it may be cut
        return None
    return "\n".join([without_noise(text), *filter(None, selectors.values_in(document).values())])


def reads_the_same(before: Document, now: Document, selectors: Selectors) -> bool:
    if before.body == now.body:
        return True
    text = steady_text(now, selectors)
    return text is not None and text == steady_text(before, selectors)
