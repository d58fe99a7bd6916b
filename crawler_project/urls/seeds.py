"""A seed as people type it."""

import re
import unicodedata
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from crawler_project.urls.address import host_of, hostname_of, normalise, origin_of

_WRAPPING = " \t\"'<>“”‘’«»"
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))(?![^/@]*@[^/]*[/:])", re.IGNORECASE)
_HOSTNAME = re.compile(r"localhost|(?:[\w-]+\.)+(?:[a-z]{2,}|xn--[\w-]+)\.?")
_ADDRESS = re.compile(r"(?:[^/@]*@)?(?:\[|\d+(?:\.\d+){3}(?:[:/]|$)|[\w-]+:\d+(?:/|$))")
_LOGIN_WITH_A_SLASH = re.compile(
    r"https?://[^/:]+:[^/?#]*[/?#].*(?<![/=])@(?:[\w-]+\.[\w.-]+|localhost)(?:[:/]|$)", re.I
)


class Seed(NamedTuple):
    url: str
    guessed: bool = False  # typed with no scheme: https is tried first, then http
    login: tuple[str, str] | None = None
    tag: str = ""  # of a form that a spider starts with


class Seeds:
    """A run's seeds, and what it learns about their sites."""

    def __init__(self, given: list[Seed]) -> None:
        self.given = given
        self.hosts = {host_of(seed.url) for seed in given}
        self.guessed = {origin_of(seed.url) for seed in given if seed.guessed}  # until one answers
        self.origins: set[str] = set()  # of earlier runs' too, and of where they redirect


def parse_seed(text: str) -> Seed | None:
    text = _unwrapped(text)
    guessed = not text.lower().startswith(("http:", "https:"))
    if guessed and (_SCHEME.match(text) or re.match(r"[^/:]*@|/[^/]", text)):
        return None
    full = f"https://{text.lstrip('/')}" if guessed else text
    url = normalise(full)
    if url is None or _is_cut_in_its_password(full, url):
        return None
    return Seed(url, guessed, _login(full)) if _has_a_host(url, text, guessed=guessed) else None


def _unwrapped(text: str) -> str:
    text = text.translate(INVISIBLE).strip().strip(_WRAPPING)
    if text[:8].isascii():
        return text
    plain = unicodedata.normalize("NFKC", text)  # a Chinese keyboard types full-width letters
    return plain if plain.lower().startswith("http") else text


def _has_a_host(url: str, typed: str, *, guessed: bool) -> bool:
    if re.search(r"[,;|\"]", hostname_of(url)):  # two cells of a table
        return False
    # Any word is a valid host name, so without a scheme it must look like one.
    return not guessed or bool(_HOSTNAME.fullmatch(hostname_of(url)) or _ADDRESS.match(typed))


def _is_cut_in_its_password(typed: str, url: str) -> bool:
    """In ann:12/34@example.org, a parser takes ann for the host, and the rest for a path."""
    hostname = hostname_of(url)
    if "." in hostname or ":" in hostname or hostname == "localhost":
        return False
    return bool(_LOGIN_WITH_A_SLASH.match(typed))


def _login(url: str) -> tuple[str, str] | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    return (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
