"""Where a run's seeds come from: arguments, a file as people save it, or a setting."""

import csv
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from crawler_project.content.charsets import choose_charset, decode
from crawler_project.errors import UsageError
from crawler_project.job.arguments import Arguments
from crawler_project.terminal.printing import say
from crawler_project.urls.address import hide_passwords
from crawler_project.urls.seeds import INVISIBLE, Seed, parse_seed

MAX_SEEDS_FILE = 100 << 20
COMPLAINTS_SHOWN = 20
_BEFORE_URL = r",(?=[\"']?https?://)"


def project_folder() -> Path | None:
    """Where the nearest scrapy.cfg is."""
    here = Path.cwd()
    return next((path for path in (here, *here.parents) if (path / "scrapy.cfg").exists()), None)


def is_checkout(folder: Path | None) -> bool:
    return folder is not None and (folder / "crawler_project").is_dir()


def read_seeds(given: Arguments, settings: Mapping[str, Any]) -> list[Seed]:
    typed, file = given.text("seed"), given.text("seeds_file")
    seeds = seeds_from_text(typed, "seed") if typed else []
    if file:
        seeds += _read_file(Path(file).expanduser(), required=True)
    if not seeds and (setting := settings["SEEDS"]):
        seeds = seeds_from_text(setting if isinstance(setting, str) else " ".join(setting), "SEEDS")
    project = project_folder()
    if not seeds and project and (project / "seeds.txt").exists():
        seeds = _read_file(project / "seeds.txt", required=False)
    if not seeds and not is_checkout(project):
        raise UsageError("There is no seed. Give one, as in -a seed=https://example.org/")
    return seeds


def _read_file(path: Path, *, required: bool) -> list[Seed]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_SEEDS_FILE + 1)
    except OSError as error:
        raise UsageError(f"Cannot read seeds_file {path}: {error.strerror}.") from None
    if len(data) > MAX_SEEDS_FILE:
        raise UsageError(f"seeds_file {path} is larger than {MAX_SEEDS_FILE >> 20} MB.")
    seeds, complaints = seeds_from_file(data, str(path))
    if hidden := complaints[COMPLAINTS_SHOWN:]:
        complaints[COMPLAINTS_SHOWN:] = [f"{path}: {len(hidden):,} more such lines"]
    if not seeds and (required or complaints):
        raise UsageError("\n".join([*complaints, f"seeds_file {path} has no URL in it."]))
    for complaint in complaints:
        say(f"{complaint}; skipped.", sys.stderr)
    return seeds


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
    lines = [line.translate(INVISIBLE).strip() for line in re.split(r"\r\n?|\n", _text(data))]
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
