"""Cuts Markdown into parts that each read by themselves, and in which text stays text."""

import re
from collections.abc import Iterator
from functools import cache
from textwrap import dedent
from typing import NamedTuple

from markdown_it import MarkdownIt

_BREAKS = [re.compile(end) for end in (r".*(?:[.!?] |[。！？；])", r".*\s")]
# An escaped character, a character reference, or a span of code with its backticks
_ATOM = re.compile(r"\\.|&#?\w+;|(`++)(.+?)(?<!`)\1(?!`)|`+")
# In the middle of a line these are text, and at its start they would open a block.
_BLOCK_MARK = re.compile(r"^(\d{1,9}(?=[.)]\s)|(?=#+\s|[-+*]\s|>|~~~|[-*_ ]{3,}$))(.)")
_FENCE = re.compile("[`~]")


class _Piece(NamedTuple):
    """What is never cut. A part that starts at it begins with `head`, and the last gets `foot`."""

    text: str
    head: str = ""
    foot: str = ""
    is_a_rest: bool = False  # it is the rest of a line that was cut, and starts a part


def parts_of(markdown: str, length: int) -> Iterator[str]:
    """A code block too long for one part is fenced in each, and a table repeats its head."""
    if len(markdown) <= length:
        yield from filter(None, [markdown])
        return
    part = ""
    for piece in _pieces(markdown, length):
        if part.strip() and (piece.is_a_rest or len(part) + len(piece.text) > length):
            yield _tidy(part.removesuffix("\n") + piece.foot)
            part = piece.head
        part += piece.text
    if part.strip():
        yield _tidy(part)


def _tidy(part: str) -> str:
    return dedent(part).strip("\n")


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt().enable("table").disable("inline")


def _pieces(markdown: str, length: int) -> Iterator[_Piece]:
    lines, done = [f"{line}\n" for line in markdown.split("\n")], 0
    for token in _parser().parse(markdown):
        if token.type in ("fence", "table_open") and token.map:
            start, end = token.map
            yield from _cut_prose(lines[done:start], length)
            done, block = end, lines[start:end]
            if sum(map(len, block)) <= length or len(block) < 3:
                yield _Piece("".join(block))
            elif token.type == "fence":
                yield from _cut_code(block, length)
            else:
                yield from _cut_table(block, length)
    yield from _cut_prose(lines[done:], length)


def _cut_code(block: list[str], length: int) -> Iterator[_Piece]:
    opening, *lines, closing = block
    # The rest of a line must stay in the list item or the quotation that the block is in.
    margin = re.sub("[^>]", " ", _FENCE.split(opening)[0])
    pieces = []
    for line in lines:
        is_a_rest = False
        while len(line) > length + 1:
            end = max(_break_in(line, length), len(margin) + 1)
            pieces.append(_Piece(line[:end], opening, f"\n{closing}", is_a_rest))
            line, is_a_rest = margin + line[end:], True
            if len(margin) >= length // 2:  # no cut would make it shorter
                break
        pieces.append(_Piece(line, opening, f"\n{closing}", is_a_rest))
    pieces[0] = _Piece(opening + pieces[0].text)
    pieces[-1] = pieces[-1]._replace(text=pieces[-1].text + closing)
    yield from pieces


def _cut_table(block: list[str], length: int) -> Iterator[_Piece]:
    head = "".join(block[:2])
    first, *rest = _cut_prose(block[2:], length)
    if len(head) + len(first.text) <= length:
        yield _Piece(head + first.text)
    else:
        yield from _cut_prose(block[:2], length)
        rest.insert(0, first)
    for piece in rest:
        has_room = len(head) < length / 2 and len(head) + len(piece.text) < 1.1 * length
        yield piece._replace(head=head) if has_room and not piece.is_a_rest else piece


def _cut_prose(lines: list[str], length: int) -> Iterator[_Piece]:
    for line in lines:
        is_a_rest = False
        while len(line) > length + 1:
            start, line = _split_prose(line, length)
            line = _BLOCK_MARK.sub(r"\1\\\2", line.lstrip(" "))
            yield _Piece(start, is_a_rest=is_a_rest)
            is_a_rest = True
        yield _Piece(line, is_a_rest=is_a_rest)


def _break_in(line: str, length: int) -> int:
    """A line is best cut after a sentence, and else after a word."""
    found = (pattern.match(line, length // 2, length) for pattern in _BREAKS)
    return next((match.end() for match in found if match), length)


def _split_prose(line: str, length: int) -> tuple[str, str]:
    end = _break_in(line, length)
    link = line.rfind("[", length // 2, end)
    if link > line.rfind(")", 0, end):
        end = link - 1 if line[link - 1] == "!" else link
    atom = next((atom for atom in _ATOM.finditer(line) if atom.end() > end), None)
    if atom is None or atom.start() >= end:
        return line[:end], line[end:]
    if atom.start() > 0:
        return line[: atom.start()], line[atom.start() :]
    return _split_span(line, atom, length)


def _split_span(line: str, span: re.Match[str], length: int) -> tuple[str, str]:
    """A span of code that is longer than a part is closed, and opened again in the next."""
    ticks = span[1]
    if span.end() <= length or not ticks or len(ticks) > length // 8:
        return line[: span.end()], line[span.end() :]
    end = min(_break_in(line, length - len(ticks) - 1), span.end(2) - 1)
    while line[end - 1] in "`\\" and end > length // 4:  # a run of backticks must stay whole
        end -= 1
    return f"{line[:end]} {ticks}", f"{ticks} {line[end:]}"
