"""What the index holds, so that it can be updated, and known to be whole."""

import json
import os
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from crawler_project.search.schema import PAGES, SECTIONS
from crawler_project.store.files import replacing

VERSION = 10  # of the analysis and the schema. An index with another is built again.
MANIFEST = "manifest.json"


class Indexed(NamedTuple):
    sha256: str
    stamp: int  # of the rest that went into its entry
    digest: str
    furniture: int  # its hash
    problem: str | None


@dataclass
class Manifest:
    version: int = VERSION
    crawl: str | None = None
    revision: int | None = None
    selectors: list[list[str]] = field(default_factory=list)  # that the pages were read with
    pages: dict[int, Indexed] = field(default_factory=dict)
    importance: dict[int, float] = field(default_factory=dict)  # PageRank, the median being 1
    unreadable: dict[str, str] = field(default_factory=dict)  # a `Detail`, by URL
    hidden: int = 0  # pages that say noindex
    checksums: dict[str, int] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path) -> "Manifest | None":
        """None unless it, and every file that it lists, is as it was written."""
        try:
            data: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
            manifest = cls(**data)
            manifest.pages = {int(id_): Indexed(*row) for id_, row in data["pages"].items()}
            manifest.importance = {int(id_): rank for id_, rank in data["importance"].items()}
            is_whole = all(_checksum(folder / n) == crc for n, crc in manifest.checksums.items())
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            return None
        return manifest if is_whole and manifest.version == VERSION else None

    def save(self, folder: Path) -> None:
        names = [
            f"{part}/{name}" for part in (PAGES, SECTIONS) for name in os.listdir(folder / part)
        ]
        self.checksums = {n: _checksum(folder / n) for n in names if not n.endswith(".lock")}
        with replacing(folder / MANIFEST, folder / f".{MANIFEST}") as file:
            file.write(json.dumps(vars(self)).encode())


def _checksum(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
    return crc
