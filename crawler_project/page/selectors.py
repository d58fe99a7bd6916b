"""The user's own CSS selectors, which outrank every guess about a page's parts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from crawler_project.errors import UsageError
from crawler_project.model import METADATA
from crawler_project.page.flatten import line_of, text_of

if TYPE_CHECKING:
    from crawler_project.page.document import Document

SEPARATOR = "\n"  # between the values of an argument that is repeated
TAKEN_NAMES = (*METADATA, "text", "markdown", "duplicate_of")
LONGEST = 2000  # characters

_PSEUDO_ELEMENT = re.compile(r"""::(?:text|attr\(\s*["']?(?P<name>[^\s"'()]+)["']?\s*\))\s*$""")
_FIELD_NAME = re.compile(r"[^\W\d][\w -]*")


@dataclass(frozen=True)
class Selectors:
    select: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)

    @classmethod
    def given(cls, arguments: Any) -> Self:
        """This takes them from a crawl's arguments, or from a command's options."""
        return cls(arguments.select or [], arguments.ignore or [], arguments.field or {})

    def with_those_of_a_call(self, other: "Selectors") -> "Selectors":
        ignore = [*self.ignore, *other.ignore]
        return Selectors(other.select or self.select, ignore, self.fields | other.fields)

    def values_in(self, document: "Document") -> dict[str, str | None]:
        return {name: _value(document.tree, css) for name, css in self.fields.items()}

    def unmatched(self, documents: Iterable["Document"]) -> Iterator[str]:
        """This gives a remark on each that matches in none of them."""
        waiting = {f"--select {css}": css for css in self.select}
        waiting |= {f"--ignore {css}": css for css in self.ignore}
        waiting |= {f"--field {name}={css}": css for name, css in self.fields.items()}
        for document in documents if waiting else ():
            tree = document.tree
            waiting = {flag: css for flag, css in waiting.items() if not _matches(tree, css)}
            if not waiting:
                return
        yield from (f"{flag} matches on no saved page." for flag in waiting)


NO_SELECTORS = Selectors()


def outermost(root: LexborNode | LexborHTMLParser, selectors: list[str]) -> list[LexborNode]:
    """This gives their matches in the page's order, less those that lie inside another."""
    found: list[LexborNode] = []
    inside: set[int] = set()
    for node in root.css(f":is({','.join(selectors)})") if selectors else ():
        if node.mem_id not in inside:
            found.append(node)
            inside.update(part.mem_id for part in node.css("*"))
    return found


def _split(css: str) -> tuple[str, str | None]:
    """This parts a field's selector from the attribute that it asks for."""
    pseudo = _PSEUDO_ELEMENT.search(css)
    return (css[: pseudo.start()].strip() or "*", pseudo["name"]) if pseudo else (css, None)


def _matches(tree: LexborHTMLParser, css: str) -> bool:
    return _first(tree, *_split(css)) is not None


def _first(tree: LexborHTMLParser, css: str, attribute: str | None) -> LexborNode | None:
    nodes = tree.css(css)
    return next((n for n in nodes if not attribute or attribute.lower() in n.attributes), None)


def _value(tree: LexborHTMLParser, selector: str) -> str | None:
    css, attribute = _split(selector)
    node = _first(tree, css, attribute)
    if node is None:
        return None
    if attribute:
        return node.attributes[attribute.lower()] or ""
    if node.tag in ("script", "style"):
        return node.text().strip()
    copy = node.clone()
    for unseen in copy.css("script, style, template"):
        unseen.remove(recursive=False)
    return line_of(text_of(copy))


def parse_selectors(name: str, text: str) -> list[str]:
    selectors = [line.strip() for line in text.split(SEPARATOR) if line.strip()]
    for css in selectors:
        _check(f"{name} {css!r}", css)
    return selectors


def parse_fields(name: str, text: str) -> dict[str, str]:
    """A later field replaces an earlier one of its name, and an empty one forgets it."""
    fields = {}
    for line in filter(str.strip, text.split(SEPARATOR)):
        key, equals, css = (part.strip() for part in line.partition("="))
        if not (equals and _FIELD_NAME.fullmatch(key)):
            raise UsageError(f"{name} {line!r} needs a name, as in price=.price")
        if key in TAKEN_NAMES:
            raise UsageError(f"{name} {line!r}: Dowser has a field {key}. Try my_{key}={css}")
        if css:
            _check(f"{name} {line!r}", _split(css)[0])
        fields[key] = css
    return {key: css for key, css in fields.items() if css}


def _check(what: str, css: str) -> None:
    if len(css) > LONGEST:
        raise UsageError(f"{what[:60]}… is too long: at most {LONGEST:,} characters.")
    if _PSEUDO_ELEMENT.search(css):
        raise UsageError(f"{what} must name elements. ::text and ::attr() end a --field.")
    try:
        LexborHTMLParser("<p>").css(css)
    except (SelectolaxError, UnicodeError):
        raise UsageError(f"{what} is not a CSS selector that Dowser can read.") from None
