"""What the index holds, so that it can be updated, and known to be whole."""

import json
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

VERSION = 2  # of the analysis and the schema. An index with another is built again.
_NAME = "manifest.json"


class Indexed(NamedTuple):
    sha256: str
    stamp: int  # of the rest that went into its entry
    digest: str
    loose_digest: str
    problem: str | None


@dataclass
class Manifest:
    version: int = VERSION
    crawl: str | None = None
    revision: int | None = None
    pages: dict[int, Indexed] = field(default_factory=dict)
    importance: dict[int, float] = field(default_factory=dict)  # PageRank, the median being 1
    unreadable: dict[str, str] = field(default_factory=dict)  # by URL
    checksums: dict[str, int] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path) -> "Manifest | None":
        """None unless it, and every file that it lists, is as it was written."""
        try:
            data: dict[str, Any] = json.loads((folder / _NAME).read_bytes())
            manifest = cls(**data)
            manifest.pages = {int(id_): Indexed(*row) for id_, row in data["pages"].items()}
            manifest.importance = {int(id_): rank for id_, rank in data["importance"].items()}
            is_whole = all(_checksum(folder / n) == crc for n, crc in manifest.checksums.items())
        except (OSError, ValueError, TypeError, KeyError, AttributeError):
            return None
        return manifest if is_whole and manifest.version == VERSION else None

    def save(self, folder: Path) -> None:
        files = [p for p in folder.iterdir() if _NAME not in p.name and p.suffix != ".lock"]
        self.checksums = {path.name: _checksum(path) for path in files}
        partial = folder / f".{_NAME}"
        partial.write_text(json.dumps(vars(self)), encoding="ascii")
        partial.replace(folder / _NAME)


def _checksum(path: Path) -> int:
    crc = 0
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            crc = zlib.crc32(chunk, crc)
    return crc
