"""Reads a PowerPoint file. python-pptx's own shapes leave out any that holds an equation."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

import pptx

from crawler_project.page.files.equations import equation_text
from crawler_project.page.files.markup import Contents, name_of, raised, table, tag


def read(body: bytes) -> Contents:
    deck = pptx.Presentation(BytesIO(body))
    return deck.core_properties.title, _slides(deck)


def _slides(deck: Any) -> Iterator[str]:
    for number, slide in enumerate(deck.slides, 1):
        title = slide.shapes.title
        yield tag("h2", (title and _text(title.element).strip()) or f"Slide {number}")
        yield from _blocks(slide.element, title.element if title else None)
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes:
            yield tag("p", notes.text)


def _blocks(container: Any, title: Any) -> Iterator[str]:
    for element in container:
        name = name_of(element)
        if name == "tbl":
            rows = (row.iterchildren("{*}tc") for row in element.iterchildren("{*}tr"))
            yield table((_text(cell).strip() for cell in row) for row in rows)
        elif name == "p":
            yield tag("p", _text(element).strip())
        elif name != "Fallback" and element is not title and not _is_hidden(element):
            yield from _blocks(element, title)


def _is_hidden(shape: Any) -> bool:
    about = shape.find("*/{*}cNvPr")
    return about is not None and about.get("hidden") in ("1", "true")


def _text(element: Any) -> str:
    name = name_of(element)
    if name == "oMath":
        return equation_text(element)
    if name in ("r", "fld"):
        text, style = element.findtext("{*}t") or "", element.find("{*}rPr")
        is_raised = style is not None and style.get("baseline", "0")[0] not in "0-"
        return raised(text) if is_raised else text
    inner = "" if name == "Fallback" else "".join(map(_text, element))
    return f"{inner}\n" if name in ("p", "br") else inner
