"""Reads a Netscape cookies.txt, as browsers' add-ons and curl write it. No message quotes it."""

import re
import time
from http.cookiejar import Cookie
from pathlib import Path

from crawler_project.errors import UsageError
from crawler_project.job.arguments import read_named_file

MAX_FILE = 10 << 20
_LINE = re.compile(
    r"(?:#HttpOnly_)?([^\s#]\S*)[ \t]+(TRUE|FALSE)[ \t]+(/\S*)[ \t]+(TRUE|FALSE)[ \t]+"
    r"(?:(-?\d+)(?:\.\d+)?[ \t])?[ \t]*?([^\s;]+)(?:[ \t]+([^\0-\x1f]*?))?\s*",
    re.IGNORECASE,
)
_OTHER_FORMATS = {
    r"[\[{]": "JSON",
    "SQLite format": "a browser's own database",
    "#LWP": "in the LWP format",
    r"(?:(?:set-)?cookie: *)?[\w.-]+=": "a Cookie header",
}
_ADVICE = "Export the cookies in the Netscape format (cookies.txt), as curl -c writes it."


def read_cookies(path: Path) -> list[Cookie]:
    """Those that have not expired."""
    import chardet

    data = read_named_file("cookies_file", path, MAX_FILE)
    text = data.decode(chardet.detect(data)["encoding"] or "utf-8", "replace").strip("\x1a \r\n")
    for start, name in _OTHER_FORMATS.items():
        if re.match(start, text, re.IGNORECASE):
            raise UsageError(f"cookies_file {path} is {name}. {_ADVICE}")
    cookies = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if match := _LINE.fullmatch(line):
            cookies.append(_cookie(*match.groups()))
        elif line and (line[0] != "#" or line.startswith("#HttpOnly_")):
            raise UsageError(f"cookies_file {path}, line {number}, is not a cookie. {_ADVICE}")
    if not (live := [cookie for cookie in cookies if not cookie.is_expired(int(time.time()))]):
        problem = "Every cookie in it has expired" if cookies else "It has no cookie"
        raise UsageError(f"cookies_file {path}: {problem}. Log in, and export the cookies again.")
    return live


def _cookie(
    domain: str,
    wide: str,
    path: str,
    secure: str,
    expires: str | None,
    name: str,
    value: str | None,
) -> Cookie:
    bare = re.sub(r":\d+$", "", domain.lower().lstrip("."))
    is_wide = (
        (wide.upper() == "TRUE" or domain[0] == ".") and "." in bare and not bare[-1].isdigit()
    )
    domain = (
        f".{bare}" if is_wide else bare if "." in bare else f"{bare}.local"
    )  # as the jar has it
    until, is_secure = max(int(expires or 0), 0) or None, secure.upper() == "TRUE"
    where = domain, is_wide, is_wide, path, True
    return Cookie(
        0, name, value or "", None, False, *where, is_secure, until, not until, None, None, {}
    )
