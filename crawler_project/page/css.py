"""The addresses in a style sheet."""

import re
from collections.abc import Callable, Iterator
from typing import Any

MAX_NESTING = 100  # brackets; what lies deeper is left out

_MAY_REFER = re.compile(r"url\(|@import|image-set\(|\\", re.IGNORECASE).search
_TAKES_STRINGS = ("url", "image-set", "-webkit-image-set")


def rewrite_css(text: str, replace: Callable[[str], str]) -> str:
    """This calls `replace` with each address as it is written, and puts in what that gives."""
    if not _MAY_REFER(text):
        return text
    import tinycss2
    from tinycss2.serializer import serialize_string_value

    tokens, is_changed = tinycss2.parse_component_value_list(text), False
    for token in _addresses_among(tokens, 0, strings_too=False):
        new = replace(token.value)
        if new != token.value:
            string, is_changed = f'"{serialize_string_value(new)}"', True
            token.representation = f"url({string})" if token.type == "url" else string
    return str(tinycss2.serialize(tokens)) if is_changed else text


def _addresses_among(tokens: list[Any], nesting: int, *, strings_too: bool) -> Iterator[Any]:
    if nesting > MAX_NESTING:
        tokens.clear()
    rule, previous = "", None
    for token in tokens:
        if token.type in ("whitespace", "comment"):
            continue
        if token.type == "at-keyword":
            rule = token.lower_value
        elif token == ";" or token.type == "{} block":
            rule = ""
        is_imported = rule == "import" and previous is not None and previous.type == "at-keyword"
        previous = token
        if rule not in ("namespace", "supports", "-moz-document"):  # these load nothing
            yield from _addresses_in(token, nesting, strings_too=strings_too or is_imported)


def _addresses_in(token: Any, nesting: int, *, strings_too: bool) -> Iterator[Any]:
    if token.type == "url" or (token.type == "string" and strings_too):
        yield token
    elif token.type == "function":
        takes_strings = token.lower_name in _TAKES_STRINGS
        yield from _addresses_among(token.arguments, nesting + 1, strings_too=takes_strings)
    elif token.type.endswith("block"):
        yield from _addresses_among(token.content, nesting + 1, strings_too=False)
