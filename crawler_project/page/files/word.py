"""Reads a Word file. python-docx's own text leaves out insertions, controls and equations."""

from collections.abc import Iterator
from io import BytesIO
from itertools import chain, groupby
from typing import Any

import docx

from crawler_project.page.files.equations import equation_text
from crawler_project.page.files.markup import (
    Contents,
    attribute,
    name_of,
    parse_xml,
    raised,
    table,
    tag,
)

MAX_COLUMNS = 63  # which is Word's own limit

_WRAPPERS = ("sdt", "sdtContent", "customXml", "ins", "moveTo")
_NOT_SHOWN = ("del", "moveFrom", "Fallback", "rt")
_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OTHER_TEXT = ("notes+xml", ".header+xml", ".footer+xml", ".comments+xml")


def read(body: bytes) -> Contents:
    document = docx.Document(BytesIO(body))
    reader = _Reader(document.styles.element)
    parts = document.part.package.iter_parts()
    others = [parse_xml(part.blob) for part in parts if part.content_type.endswith(_OTHER_TEXT)]
    return document.core_properties.title, chain(*map(reader.blocks, [document.element, *others]))


def _children(element: Any, name: str) -> Iterator[Any]:
    """A content control may stand around any row or cell."""
    for child in element:
        if name_of(child) == name:
            yield child
        elif name_of(child) in _WRAPPERS:
            yield from _children(child, name)


def _value(element: Any, path: str) -> str | None:
    return attribute(element.find("/".join(f"{{*}}{name}" for name in path.split("/"))), "val")


def _says_hidden(element: Any) -> bool:
    vanish = element.find("{*}rPr/{*}vanish")
    return vanish is not None and attribute(vanish, "val") not in ("0", "false", "off")


class _Reader:
    def __init__(self, styles: Any) -> None:
        self._styles = {attribute(s, "styleId") or "": s for s in styles.iterchildren("{*}style")}

    def blocks(self, container: Any) -> Iterator[str]:
        for block in container:
            name = name_of(block)
            if name == "tbl":
                yield table(self._rows(block))
            elif name == "p":
                yield tag(self._tag_for(block), self._text(block))
            elif name not in _NOT_SHOWN:
                yield from self.blocks(block)

    def _tag_for(self, paragraph: Any) -> str:
        style = self._styles.get(_value(paragraph, "pPr/pStyle") or "")
        name = (_value(style, "name") or "").lower() if style is not None else ""
        level = "1" if name == "title" else name.removeprefix("heading ")
        if level in list("123456"):
            return f"h{level}"
        return "li" if "list" in name else "p"

    def _rows(self, element: Any) -> Iterator[list[str]]:
        """A merged cell is repeated in each of its places, as one of a web page is."""
        above: list[str] = []
        for row in _children(element, "tr"):
            if row.find("{*}trPr/{*}del") is not None:
                continue
            texts = [""] * min(int(_value(row, "trPr/gridBefore") or 0), MAX_COLUMNS)
            for cell in _children(row, "tc"):
                merge = cell.find("{*}tcPr/{*}vMerge")
                goes_on = merge is not None and attribute(merge, "val") != "restart"
                text = (
                    above[len(texts)] if goes_on and len(texts) < len(above) else self._text(cell)
                )
                texts += [text] * min(int(_value(cell, "tcPr/gridSpan") or 1), MAX_COLUMNS)
            yield (above := texts)

    def _text(self, element: Any) -> str:
        runs = groupby(self._pieces(element, is_raised=False), key=lambda piece: piece[1])
        texts = (("".join(text for text, _ in pieces), is_raised) for is_raised, pieces in runs)
        return "".join(raised(text) if is_raised else text for text, is_raised in texts).strip()

    def _pieces(self, element: Any, *, is_raised: bool) -> Iterator[tuple[str, bool]]:
        for child in element:
            name = name_of(child)
            if name == "t" or name in _SIGNS:
                yield _SIGNS.get(name) or child.text or "", is_raised
            elif name == "oMath":
                yield equation_text(child), False
            elif name == "r" and not self._is_hidden(child):
                aligned = (_value(each, "rPr/vertAlign") for each in self._with_its_style(child))
                yield from self._pieces(child, is_raised="superscript" in aligned)
            elif name != "r" and name not in _NOT_SHOWN and not name.endswith("Pr"):
                if name == "p":
                    yield "\n", False
                yield from self._pieces(child, is_raised=False)

    def _is_hidden(self, run: Any) -> bool:
        return any(map(_says_hidden, self._with_its_style(run)))

    def _with_its_style(self, run: Any) -> list[Any]:
        style = self._styles.get(_value(run, "rPr/rStyle") or "")
        return [run] if style is None else [run, style]
