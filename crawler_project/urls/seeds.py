"""Seeds as people type them, and as editors and spreadsheets save them."""

import csv
import re
import unicodedata
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from crawler_project.content.charsets import choose_charset, decode
from crawler_project.errors import UsageError
from crawler_project.urls.address import hide_passwords, hostname_of, normalise

_WRAPPING = " \t\"'<>“”‘’«»"
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\x1a"))
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))(?![^/@]*@[^/]*[/:])", re.IGNORECASE)
_HOSTNAME = re.compile(r"localhost|(?:[\w-]+\.)+(?:[a-z]{2,}|xn--[\w-]+)\.?")
_ADDRESS = re.compile(r"(?:[^/@]*@)?(?:\[|\d+(?:\.\d+){3}(?:[:/]|$)|[\w-]+:\d+(?:/|$))")
_BEFORE_URL = r",(?=[\"']?https?://)"


class Seed(NamedTuple):
    url: str
    guessed: bool = False  # typed with no scheme: https is tried first, then http
    login: tuple[str, str] | None = None


def parse_seed(text: str) -> Seed | None:
    text = text.translate(_INVISIBLE).strip().strip(_WRAPPING)
    if not text[:8].isascii():  # a Chinese keyboard types the scheme in full-width letters
        plain = unicodedata.normalize("NFKC", text)
        text = plain if plain.lower().startswith("http") else text
    guessed = not text.lower().startswith(("http:", "https:"))
    if guessed and (_SCHEME.match(text) or re.match(r"[^/:]*@|/[^/]", text)):
        return None
    full = f"https://{text.lstrip('/')}" if guessed else text
    if (url := normalise(full)) is None:
        return None
    # Any word is a valid host name, so without a scheme it must look like one.
    if guessed and not (_HOSTNAME.fullmatch(hostname_of(url)) or _ADDRESS.match(text)):
        return None
    return Seed(url, guessed, _login(full))


def _login(url: str) -> tuple[str, str] | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    return (unquote(parts.username), unquote(parts.password or "")) if parts.username else None


def seeds_from_text(text: str, source: str) -> list[Seed]:
    seeds = []
    for word in re.split(rf",?\s+|{_BEFORE_URL}", text.strip(), flags=re.IGNORECASE):
        if word and (seed := parse_seed(word)):
            seeds.append(seed)
        elif word:
            raise UsageError(f"{source}: {_not_a_url(word)}")
    if not seeds:
        raise UsageError(f"{source} is empty. Give a URL, as in -a seed=https://example.org/")
    return seeds


def seeds_from_file(data: bytes, source: str) -> tuple[list[Seed], list[str]]:
    """The seeds, and a complaint about each line that has none and is no header."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{source} is a workbook. Save it as CSV or plain text.")
    lines = [line.translate(_INVISIBLE).strip() for line in re.split(r"\r\n?|\n", _text(data))]
    rows = [(n, line) for n, line in enumerate(lines, 1) if line.strip(" \t,;|\"'")]
    rows = [(n, line) for n, line in rows if not re.match(r"[\"']?#|// |sep=.$", line)]
    delimiter = _delimiter([line for _, line in rows])
    seeds: list[Seed] = []
    complaints = []
    for position, (number, line) in enumerate(rows):
        found = _seeds_in(line, delimiter)
        seeds += found
        if not found and (position or "//" in line or len(rows) == 1):
            complaints.append(f"{source}, line {number}: {_not_a_url(line)}")
    return seeds, complaints


def _text(data: bytes) -> str:
    start = data[:200]
    if not start.startswith((b"\xff\xfe", b"\xfe\xff")) and start.count(0) > len(start) // 4:
        return decode(data, "utf-16be" if start[::2].count(0) > len(start) // 4 else "utf-16le")
    return decode(data, choose_charset(data, "", markup=False))


def _delimiter(lines: list[str]) -> str | None:
    """A URL may hold a comma or semicolon, so one parts columns only if most lines have it."""
    for mark in "\t;,|":
        with_mark = [line for line in lines if mark in line]
        # With no row that is plainly a table's, only the look of the cells can tell.
        plain = any(not parse_seed(line.split(mark)[0]) or line[0] == '"' for line in with_mark)
        in_query = all("?" in line.split(mark)[0] for line in with_mark)
        if len(with_mark) > len(lines) / 2 and (plain or (len(with_mark) > 1 and not in_query)):
            return mark
    return None


def _seeds_in(line: str, delimiter: str | None) -> list[Seed]:
    line = re.split(r"\s+#", line)[0]
    if delimiter:
        cells = next(csv.reader([line[:100_000].replace("\0", "")], delimiter=delimiter))
    else:
        gaps = rf"\t|[,;]\s+|[,;]+$|(?<=[/\"])[,;]|\s+(?=https?://)|\s+(?=[^/.]*$)|{_BEFORE_URL}"
        cells = re.split(gaps, line, flags=re.IGNORECASE)
    seeds = [seed for seed in map(parse_seed, cells) if seed]
    typed_in_full = [seed for seed in seeds if not seed.guessed]
    return typed_in_full if typed_in_full and not delimiter else (typed_in_full or seeds)[:1]


def _not_a_url(text: str) -> str:
    return f"{hide_passwords(text)[:100]!r} is not an http or https URL"
