"""robots.txt (RFC 9309) through Protego, and the directives of <meta> and X-Robots-Tag."""

import re
from collections.abc import Iterable

from protego import Protego

from crawler_project.model import Headers

TOKEN = "Dowser"

_LINE = re.compile(rb"[^\r\n]+")
# Common misspellings and a missing colon are forgiven, since the owner's wish is plain.
_FIELD = re.compile(
    r"\s*(?:(?P<agent>user[ -]?agent)|(?P<allow>allow)|(?P<disallow>dis+al+ow)|"
    r"(?P<delay>crawl[ -]delay)|(?P<sitemap>site-?map))(?:\s*:|\s)\s*",
    re.IGNORECASE,
)
_PRODUCT = re.compile(r"\*(?!\S)|[a-z_-]*")
_DIRECTIVES_WITH_VALUES = ("unavailable_after", "max-")


class Robots:
    """One origin's rules for one product token."""

    def __init__(self, body: bytes = b"", token: str = TOKEN) -> None:
        self._token = token
        self._rules = Protego.parse("\n".join(_standard_lines(body, token)))
        self.crawl_delay: float = self._rules.crawl_delay(token) or 0.0
        self.sitemaps: list[str] = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._token)


class _Group:
    """A group is a run of user-agent lines, and the rules after it."""

    def __init__(self, token: str) -> None:
        self._ours = {"*", token.lower()}
        self._agents: set[str] = set()
        self._paced: set[str] = set()  # those of them that a Crawl-delay here speaks to
        self._has_rules = self._has_delay = False

    def add_agent(self, value: str) -> None:
        """Only a rule ends a run of user-agent lines, and only a whole token matches."""
        if self._has_rules:
            self._agents = set()
        if self._has_rules or self._has_delay:
            self._paced = set()
        self._has_rules = self._has_delay = False
        product = _PRODUCT.match(value.lower())
        if product and product[0] in self._ours:
            self._paced.add(product[0])
        self._agents |= self._paced

    def delay_lines(self, value: str) -> list[str]:
        self._has_delay = True
        return [f"user-agent: {agent}\ncrawl-delay: {value}" for agent in self._paced]

    def rule_lines(self, name: str, value: str) -> list[str]:
        self._has_rules = True
        if name == "allow" and value.endswith("/index.html"):
            value += "*"  # or Protego would allow the folder too
        return [f"user-agent: {agent}\n{name}: {value}" for agent in self._agents]


def _standard_lines(body: bytes, token: str) -> Iterable[str]:
    """These are the lines that concern `token`, in a form that Protego reads as the RFC does."""
    group = _Group(token)
    for name, value in _fields(body):
        if name == "agent":
            group.add_agent(value)
        elif name == "sitemap":
            yield f"sitemap: {value}"
        elif name == "delay":
            yield from group.delay_lines(value)
        else:
            yield from group.rule_lines(name, value)


def _fields(body: bytes) -> Iterable[tuple[str, str]]:
    if body.startswith((b"\xff\xfe", b"\xfe\xff")):
        body = body.decode("utf-16", "replace").encode()
    for raw in _LINE.findall(body.lstrip(b"\xef\xbb\xbf")):
        # Escaped, other bytes compare with URLs as they should, and cannot end a line.
        line = re.sub(rb"[^\t -~]", lambda match: b"%%%02X" % match[0][0], raw).decode()
        if match := _FIELD.match(line):
            yield match.lastgroup or "", line[match.end() :].partition("#")[0].strip()


def meta_directives(contents: Iterable[str]) -> set[str]:
    return {word for text in contents for word in _words(text)}


def header_directives(values: Iterable[str]) -> set[str]:
    """A value may address its directives to one robot, as in `otherbot: nofollow`."""
    found: set[str] = set()
    for value in values:
        for_us = True
        for part in value.lower().split(","):
            name, colon, rest = part.strip().partition(":")
            if colon and not name.startswith(_DIRECTIVES_WITH_VALUES) and " " not in name.strip():
                for_us, part = name.strip() in (TOKEN.lower(), "*"), rest
            if for_us:
                found.update(_words(part))
    return found


def _words(text: str) -> list[str]:
    # The "none" of "max-image-preview: none" is a value, not a directive.
    return re.split(r"[\s,;]+", re.sub(r":\s*[^\s,]*", "", text.lower()))


def robots_tags(headers: Headers) -> list[str]:
    return [value for name, value in headers if name.lower() == "x-robots-tag"]
