"""Prints a diff with the words that changed marked: in colour, or else on a line of their own."""

import sys

from crawler_project.page.plain_text import terminal_text
from crawler_project.reports.differences import Parts, marked_lines
from crawler_project.terminal.printing import encodable, say, shows_styles

CONTEXT = 20  # characters on each side of a change

_COLOURS = {"-": "\x1b[31m", "+": "\x1b[32m"}
_BRACKETS = {"-": "[-{}-]", "+": "{{+{}+}}"}


def show_diff(diff: str) -> None:
    has_colour, lines = shows_styles(), list(marked_lines(diff))
    for parts in lines:
        if has_colour:
            print(encodable(_in_colour(parts), sys.stdout))
        else:
            say("".join(text for text, _changed in parts))
    for parts in () if has_colour else lines:
        if any(is_changed for _text, is_changed in parts):
            say(f"~ {in_brief(parts)}")
    say("")


def _in_colour(parts: Parts) -> str:
    safe = ((terminal_text(text), is_changed) for text, is_changed in parts)
    line = "".join(f"\x1b[7m{text}\x1b[27m" if is_changed else text for text, is_changed in safe)
    return f"{_COLOURS.get(parts[0][0][:1], '')}{line}\x1b[0m"


def in_brief(parts: Parts) -> str:
    """This gives a line's changed words in brackets, with a little of what is around them."""
    sign, pieces = parts[0][0][0], []
    for text, is_changed in [(parts[0][0][1:], False), *parts[1:]]:
        if is_changed:
            pieces.append(_BRACKETS[sign].format(text))
        else:
            is_long = len(text) > 3 * CONTEXT
            pieces.append(f"{text[:CONTEXT]} … {text[-CONTEXT:]}" if is_long else text)
    return "".join(pieces)
