"""The one rule for whether a page has changed."""

import json
from contextlib import suppress

from crawler_project.page import media
from crawler_project.page.article import wording
from crawler_project.page.document import Document
from crawler_project.page.files.readers import MAX_TEXT
from crawler_project.page.markup_limits import MAX_BYTES
from crawler_project.page.noise import without_noise
from crawler_project.page.selectors import Selectors


def compared_text(document: Document, selectors: Selectors) -> str | None:
    """It is None for a file with no text, which goes by its bytes."""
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
