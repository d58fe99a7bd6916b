"""Reads OpenDocument texts, slides and sheets. A cell there holds its text as it is shown."""

from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from typing import Any
from zipfile import ZipFile

from crawler_project.page.files.grids import MAX_COLUMNS, MAX_ROWS, compact
from crawler_project.page.files.markup import (
    Contents,
    attribute,
    name_of,
    parse_xml,
    raised,
    table,
    tag,
)

_BESIDE_THE_TEXT = ("note", "annotation")
_NOT_TEXT = ("tracked-changes", "note-citation", "creator", "date", "creator-initials")
_SIGNS = {"s": " ", "tab": " ", "line-break": "\n"}
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")


def read(body: bytes) -> Contents:
    packed = ZipFile(BytesIO(body))
    content, title = parse_xml(packed.read("content.xml")), ""
    if "meta.xml" in packed.namelist():
        title = parse_xml(packed.read("meta.xml")).findtext(".//{*}title")
    return title, _Reader(content).blocks(content.find("{*}body"))


def _styles_with(content: Any, name: str, start: str) -> set[str | None]:
    return {
        attribute(style, "name")
        for style in content.iterfind("{*}automatic-styles/{*}style")
        if any((attribute(part, name) or "").startswith(start) for part in style)
    }


def _repeats(element: Any, name: str, most: int) -> int:
    return min(int(attribute(element, name) or 1), most)


class _Reader:
    def __init__(self, content: Any) -> None:
        self._hidden = _styles_with(content, "display", "false")
        self._hidden |= _styles_with(content, "display", "none")
        self._raised = _styles_with(content, "text-position", "super")

    def _is_shown(self, element: Any) -> bool:
        is_text = (
            name_of(element) not in ("", *_NOT_TEXT) and attribute(element, "display") != "none"
        )
        return is_text and (
            not self._hidden or attribute(element, "style-name") not in self._hidden
        )

    def blocks(self, parent: Any) -> Iterator[str]:
        for number, element in enumerate(filter(self._is_shown, parent), 1):
            name = name_of(element)
            if name == "page" and not any(map(_is_a_title, element)):
                yield tag("h2", f"Slide {number}")
            if name == "table":
                yield from self._table(element, is_a_sheet=name_of(parent) == "spreadsheet")
            elif name in ("h", "p") or _is_a_title(element):
                yield tag(_tag_for(element), self._text(element).strip())
                yield from self._notes_in(element)
            else:
                yield from self.blocks(element)

    def _notes_in(self, element: Any) -> Iterator[str]:
        for note in element.iter(*(f"{{*}}{name}" for name in _BESIDE_THE_TEXT)):
            yield from self.blocks(note)

    def _table(self, element: Any, *, is_a_sheet: bool) -> Iterator[str]:
        if is_a_sheet:
            yield tag("h2", attribute(element, "name") or "")
        yield table(compact(islice(self._rows(element), MAX_ROWS)))
        yield from self._notes_in(element)

    def _rows(self, parent: Any) -> Iterator[list[str]]:
        for row in parent:
            if name_of(row) in _ROW_GROUPS:
                yield from self._rows(row)
            elif name_of(row) == "table-row":
                texts = list(islice(self._cells(row), MAX_COLUMNS))
                if any(texts):
                    yield from [texts] * _repeats(row, "number-rows-repeated", MAX_ROWS)

    def _cells(self, row: Any) -> Iterator[str]:
        for cell in row:
            text = self._text(cell).strip() or attribute(cell, "value") or ""
            yield from [text] * _repeats(cell, "number-columns-repeated", MAX_COLUMNS)

    def _text(self, element: Any) -> str:
        name = name_of(element)
        if name in _BESIDE_THE_TEXT or not self._is_shown(element):
            return ""
        text = (element.text or "") + "".join(self._text(c) + (c.tail or "") for c in element)
        if name == "span" and attribute(element, "style-name") in self._raised:
            return raised(text)
        return f"\n{text}" if name in ("p", "h") else _SIGNS.get(name, text)


def _is_a_title(element: Any) -> bool:
    return attribute(element, "class") == "title"


def _tag_for(element: Any) -> str:
    if name_of(element) == "h":
        return f"h{min(int(attribute(element, 'outline-level') or 1), 6)}"
    if _is_a_title(element):
        return "h2"
    return "li" if name_of(element.getparent()) == "list-item" else "p"
