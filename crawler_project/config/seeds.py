"""Where a run's seeds come from: arguments, a file as people save it, or a setting."""

import csv
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from crawler_project.config.arguments import Arguments, as_text
from crawler_project.config.values import as_saved, read_named_file
from crawler_project.errors import UsageError
from crawler_project.terminal.printing import say
from crawler_project.urls.passwords import hide_login, hide_passwords
from crawler_project.urls.seeds import INVISIBLE, Seed, parse_seed

MAX_SEEDS_FILE = 100 << 20
COMPLAINTS_SHOWN = 20
_NOT_DATA = re.compile(r"""^["']?#.*|^// .*|[\s,;|]+$|^[\s,;|"']+$""")
MAX_HEADERS = 3  # lines
_BEFORE_URL = r",(?=[\"']?https?://)"


def project_folder() -> Path | None:
    """Where the nearest scrapy.cfg is."""
    here = Path.cwd()
    return next((path for path in (here, *here.parents) if (path / "scrapy.cfg").exists()), None)


def is_checkout(folder: Path | None) -> bool:
    return folder is not None and (folder / "crawler_project").is_dir()


def read_seeds(
    given: Arguments,
    settings: Mapping[str, Any],
    own: Callable[[], list[Seed]],
    examples: Sequence[Seed] = (),
) -> list[Seed]:
    """`own` gives those of the spider's start(). None at all means the sample site."""
    seeds = seeds_from_text(given.seed, "seed") if given.seed else []
    if given.seeds_file:
        seeds += _read_file(given.seeds_file, required=True)
    seeds = [*seeds, *examples] or _default_seeds(settings) or own()
    if not seeds and not is_checkout(project_folder()):
        raise UsageError("There is no seed. Give one, as in -a seed=https://example.org/")
    return seeds


def _default_seeds(settings: Mapping[str, Any]) -> list[Seed]:
    if settings["SEEDS"]:
        return seeds_from_text(as_text("seed", settings["SEEDS"]), "SEEDS")
    project = project_folder()
    if project and (project / "seeds.txt").exists():
        return _read_file(project / "seeds.txt", required=False)
    return []


def _read_file(path: Path, *, required: bool) -> list[Seed]:
    data = read_named_file("seeds_file", path, MAX_SEEDS_FILE)
    seeds, complaints = seeds_from_file(data, str(path))
    hidden = complaints[COMPLAINTS_SHOWN:]
    if hidden:
        complaints[COMPLAINTS_SHOWN:] = [f"{path}: {len(hidden):,} more such lines"]
    if not seeds and (required or complaints):
        raise UsageError("\n".join([*complaints, f"seeds_file {path} has no URL in it."]))
    for complaint in complaints:
        say(complaint, sys.stderr)
    return seeds


def seeds_from_text(text: str, source: str) -> list[Seed]:
    seeds = []
    for word in filter(None, split_seeds(text)):
        seed = parse_seed(word)
        if seed is None:
            rest = text[text.find(word) :]  # a password may have a space in it
            raise UsageError(f"{source}: {_not_a_url(hide_login(rest).split()[0])}")
        seeds.append(seed)
    if not seeds:
        raise UsageError(f"{source} is empty. Give a URL, as in -a seed=https://example.org/")
    return seeds


def split_seeds(text: str) -> list[str]:
    return re.split(rf",?\s+|{_BEFORE_URL}", text.strip(), flags=re.IGNORECASE)


def refuse_local_files(typed: Iterable[str]) -> None:
    """shop.py is a valid host name too, and asking for it would tell the network of the file."""
    for text in typed:
        for word in text, *split_seeds(text):
            if "://" not in word and os.path.isfile(word):
                raise UsageError(
                    f"{word} is a file here, and so is not taken for a host. For a list of URLs, "
                    f"give --seeds-file {word}. A spider's file comes first, and ends in .py. "
                    f"For a site, write https://{word}"
                )


def seeds_from_file(data: bytes, source: str) -> tuple[list[Seed], list[str]]:
    """This gives the seeds, and a remark on each line that has none and is no header."""
    charset, rows = _rows_in(data, source)
    seeds, remarks, columns = list[Seed](), list[str](), None
    for place, (number, row) in enumerate(rows.items()):
        found = _seeds_in(row, columns)
        may_head = place < MAX_HEADERS and len(rows) > 1 and not re.search("[:/]/", row)
        if may_head and not (found or seeds):  # a title or a header
            columns = _delimiter(row)
        elif not found:
            remarks.append(f"{source}, line {number}: {_not_a_url(row)}; skipped.")
        elif _depends_on_a_guess(found[0], row, charset):
            shown = hide_passwords(row)[:100]
            remarks.append(f"{source}, line {number}: not UTF-8, so read as {charset}: {shown}")
        seeds += found
    return seeds, remarks


def _rows_in(data: bytes, source: str) -> tuple[str, dict[int, str]]:
    """This gives its charset, and each line that has data by its number."""
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UsageError(f"{source} is a workbook. Save it as CSV or plain text.")
    text, charset = as_saved(data)
    lines = re.split(r"\r\n?|\n", text.translate(INVISIBLE))
    rows = enumerate((_data_in(line.strip()) for line in lines), 1)
    return charset, {number: row for number, row in rows if row}


def _depends_on_a_guess(seed: Seed, row: str, charset: str) -> bool:
    if "utf" in charset.lower() or row.isascii():
        return False
    return bool(re.search(r"%[89A-F]|xn--", seed.url))


def _data_in(line: str) -> str:
    """A # begins a comment after an address, and not in `Room #12,https://…`."""
    before = re.split(r"\s#", line, maxsplit=1)[0]
    return _NOT_DATA.sub("", before.rstrip() if re.search("[./]", before) else line)


def _delimiter(row: str) -> str | None:
    return next((mark for mark in "\t;|," if mark in row), None)


def _seeds_in(row: str, columns: str | None) -> list[Seed]:
    """Outside a table, a line that is one URL is that URL, with its commas."""
    words = re.split(rf"[,;]?\s+(?=https?://|[^/.]*$)|{_BEFORE_URL}", row, flags=re.IGNORECASE)
    if not (columns or re.search('[\t"]', row)) and all(map(parse_seed, words)):
        return list(filter(None, map(parse_seed, words)))
    mark = columns or _delimiter(row)
    if mark:
        words = next(csv.reader([row[:100_000]], delimiter=mark, skipinitialspace=True))
    return sorted(filter(None, map(parse_seed, words)), key=lambda seed: seed.guessed)[:1]


def _not_a_url(text: str) -> str:
    problem = f"{hide_login(text)[:100]!r} is not an http or https URL"
    if "@" in text and ":" in text:
        return f"{problem} (in a password, write / as %2F, ? as %3F, # as %23 and @ as %40)"
    return problem
