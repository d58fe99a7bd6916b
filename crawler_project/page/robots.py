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


def _standard_lines(body: bytes, token: str) -> Iterable[str]:
    """The lines that concern `token`, in a form that Protego reads as the RFC does."""
    agents: set[str] = set()  # of the group being read
    paced: set[str] = set()  # those of them that a Crawl-delay here speaks to
    has_rules = has_delay = False
    for name, value in _fields(body):
        if name == "agent":
            # Only a rule ends a run of user-agent lines, and only a whole token matches.
            agents = set() if has_rules else agents
            paced = set() if has_rules or has_delay else paced
            has_rules = has_delay = False
            product = _PRODUCT.match(value.lower())
            paced |= {product[0]} & {"*", token.lower()} if product else set()
            agents |= paced
            continue
        if name == "sitemap":
            yield f"sitemap: {value}"
            continue
        has_rules, has_delay = has_rules or name != "delay", has_delay or name == "delay"
        if name == "allow" and value.endswith("/index.html"):
            value += "*"  # or Protego would allow the folder too
        for agent in paced if name == "delay" else agents:
            yield f"user-agent: {agent}\n{'crawl-delay' if name == 'delay' else name}: {value}"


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
