"""Cuts Markdown into parts that each read by themselves."""

import re
from collections.abc import Iterator
from functools import cache
from textwrap import dedent
from typing import NamedTuple

from markdown_it import MarkdownIt

_BREAKS = [re.compile(end) for end in (r".*(?:[.!?] |[。！？；])", r".*\s")]


class _Piece(NamedTuple):
    """What is never cut. A part that starts at it begins with `head`, and the last gets `foot`."""

    text: str
    head: str = ""
    foot: str = ""


def parts_of(markdown: str, length: int) -> Iterator[str]:
    """A code block too long for one part is fenced in each, and a table repeats its head."""
    if len(markdown) <= length:
        yield from filter(None, [markdown])
        return
    part = ""
    for piece in _pieces(markdown, length):
        if part.strip() and len(part) + len(piece.text) > length:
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
            yield from _cut(lines[done:start], length)
            done, block = end, lines[start:end]
            if sum(map(len, block)) <= length or len(block) < 3:
                yield _Piece("".join(block))
            elif token.type == "fence":
                first, *rest = _cut(block[1:-1], length, block[0], f"\n{block[-1]}")
                pieces = [_Piece(block[0] + first.text), *rest]
                yield from pieces[:-1]
                yield pieces[-1]._replace(text=pieces[-1].text + block[-1])
            else:
                head = "".join(block[:2])
                first, *rest = _cut(block[2:], length, head * (len(head) < length / 2))
                yield from _cut([head + first.text], length)
                yield from rest
    yield from _cut(lines[done:], length)


def _cut(lines: list[str], length: int, head: str = "", foot: str = "") -> Iterator[_Piece]:
    """Each line is a piece, and one that is too long is cut after a sentence or a word."""
    for line in lines:
        while len(line) > length + 1:
            found = (pattern.match(line, length // 2, length) for pattern in _BREAKS)
            end = next((match.end() for match in found if match), length)
            if (link := line.rfind("[", length // 2, end)) > line.rfind(")", 0, end):
                end = link - (line[link - 1] in "!\\")
            yield _Piece(line[:end], head, foot)
            line = line[end:]
        yield _Piece(line, head * (len(line) + len(head) < 1.1 * length or bool(foot)), foot)
