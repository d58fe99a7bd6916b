"""Reads a Netscape cookies.txt, as browsers' add-ons and curl write it. No message quotes it."""

import re
from http.cookiejar import Cookie
from pathlib import Path
from typing import NamedTuple

from crawler_project.config.cookie_records import jar_cookie
from crawler_project.config.values import as_saved, read_named_file
from crawler_project.errors import UsageError
from crawler_project.urls.address import domain_of

MAX_FILE = 10 << 20
# Browsers keep cookies with any name, or with none. An editor may have turned tabs into spaces.
_WITH_TABS = re.compile(
    r"(#HttpOnly_)?([^\s#]\S*)\t(TRUE|FALSE)\t([^\t]*)\t(TRUE|FALSE)\t"
    r"(?:(-?\d{1,20})(?:\.\d+)?)?(?:\t([^\t]*)(?:\t(.*))?)?",
    re.IGNORECASE,
)
_WITH_SPACES = re.compile(
    r"(#HttpOnly_)?([^\s#]\S*)\s+(TRUE|FALSE)\s+(/\S*)\s+(TRUE|FALSE)\s+"
    r"(?:(-?\d{1,20})(?:\.\d+)?\s+)?(\S+)(?:\s+(.*))?",
    re.IGNORECASE,
)
_UNSENDABLE = re.compile(r"[\0-\x08\n-\x1f\x7f]|^$")
_OTHER_FORMATS = {
    r"[\[{]": "JSON",
    "SQLite format": "a browser's own database",
    "#LWP": "in the LWP format",
    r"(?:(?:set-)?cookie: *)?[\w.-]+=": "a Cookie header",
}
_ADVICE = "Export the cookies in the Netscape format (cookies.txt), as curl -c writes it."


def read_cookies(path: Path) -> dict[str, list[Cookie]]:
    """This gives those that have not expired, by their registered domain."""
    lines = _lines_in(path)
    live: dict[str, list[Cookie]] = {}
    for line in lines:
        cookie = line.cookie()
        if not cookie.is_expired() and not _UNSENDABLE.search(line.name + line.value):
            live.setdefault(domain_of(line.hostname), []).append(cookie)
    if not live:
        problem = "Every cookie in it has expired" if lines else "It has no cookie"
        raise UsageError(f"cookies_file {path}: {problem}. Log in, and export the cookies again.")
    return live


def _text_in(path: Path) -> str:
    text = as_saved(read_named_file("cookies_file", path, MAX_FILE)).text.strip("\x1a \r\n")
    for start, name in _OTHER_FORMATS.items():
        if re.match(start, text, re.IGNORECASE):
            raise UsageError(f"cookies_file {path} is {name}. {_ADVICE}")
    return text


def _lines_in(path: Path) -> list["_Line"]:
    lines = []
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", _text_in(path))), 1):
        match = _WITH_TABS.fullmatch(line) or _WITH_SPACES.fullmatch(line)
        is_a_comment = line.startswith("#") and not line.startswith("#HttpOnly_")
        if match:
            lines.append(_Line(*match.groups(default="")))
        elif line and not is_a_comment:
            raise UsageError(f"cookies_file {path}, line {number}, is not a cookie. {_ADVICE}")
    return lines


class _Line(NamedTuple):
    http_only: str
    domain: str
    subdomains: str
    path: str
    secure: str
    expires: str
    name: str
    value: str

    @property
    def hostname(self) -> str:
        return re.sub(r"(?<!:):\d+$", "", self.domain.lower().lstrip(".")).strip("[]")

    def cookie(self) -> Cookie:
        domain = self.hostname
        is_a_name = "." in domain and not domain[-1].isdigit()
        is_wide = is_a_name and (self.subdomains.upper() == "TRUE" or self.domain[0] == ".")
        return jar_cookie(
            self.name,
            self.value,
            domain=f".{domain}" if is_wide else domain,
            path=self.path or "/",
            secure=self.secure.upper() == "TRUE",
            expires=max(int(self.expires or 0), 0) or None,
            marks={"HttpOnly": ""} if self.http_only else {},
        )
