"""Tells a hash route from an anchor that is written like one."""

from urllib.parse import parse_qsl, unquote

from selectolax.lexbor import LexborHTMLParser

from crawler_project.urls.address import is_a_route


def without_anchor(url: str, tree: LexborHTMLParser) -> str:
    """`url` leads to this page. In `#/guide?id=setup`, the last word may only name a heading."""
    page, _, fragment = url.partition("#")
    if _has_a_place(tree, "*", unquote(fragment)):
        return page
    route, _, query = fragment.partition("?")
    values = [value for _, value in parse_qsl(query)]
    if len(values) == 1 and _has_a_place(tree, ":is(h1, h2, h3, h4, h5, h6)", values[0]):
        return f"{page}#{route}" if is_a_route(route) else page
    return url


def _has_a_place(tree: LexborHTMLParser, tags: str, name: str) -> bool:
    escaped = "".join(f"\\{ord(character):x} " for character in name)
    return (
        bool(name)
        and tree.css_first(f'{tags}:is([id="{escaped}"], a[name="{escaped}"])') is not None
    )
