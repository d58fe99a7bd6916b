"""An export that is a folder. It replaces and removes only what it has written itself."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from crawler_project.errors import UsageError
from crawler_project.exports.source import Source, whole_file
from crawler_project.store.files import without_length_limit

LEDGER = ".dowser-export.json"  # for each crawl, the files that it wrote here and their hashes


class ExportFolder:
    def __init__(self, source: Source, path: Path, owner: str) -> None:
        self._source, self._path = source, path
        self.ledger = _read_ledger(path)
        self._files = self.ledger.setdefault(owner, {})
        self._gone = dict(self._files)

    def keep(self, name: str) -> None:
        self._gone.pop(name, None)

    def write(self, name: str, content: bytes, url: str) -> bool:
        self.keep(name)
        file = without_length_limit(self._path / name)
        written = {_hash(content), *(each.get(name) for each in self.ledger.values())}
        if file.exists() and _hash(file.read_bytes()) not in written:
            self._source.skipped[url] = f"{self._path / name} has been edited, and stays as it is"
            return False
        with whole_file(file) as stream:
            stream.write(content)
        self._files[name] = _hash(content)
        return True

    def remove_the_rest(self) -> None:
        for name in self._gone:
            _remove(self._path, name, self._files.pop(name))


@contextmanager
def export_folder(source: Source, path: Path, form: str) -> Iterator[ExportFolder]:
    if path.exists() and not path.is_dir():
        raise UsageError(f"--to {path} is a file, and {form} is a folder of files.")
    path.mkdir(parents=True, exist_ok=True)
    crawl = source.store.notes.uuid or ""
    folder = ExportFolder(source, path, crawl if form == "markdown" else f"{crawl} {form}")
    try:
        yield folder
        folder.remove_the_rest()
    finally:
        with whole_file(path / LEDGER) as stream:
            stream.write(json.dumps(folder.ledger).encode())


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read_ledger(path: Path) -> dict[str, dict[str, str]]:
    """Without one, nothing is removed or replaced."""
    try:
        return {
            crawl: dict(files) for crawl, files in json.loads((path / LEDGER).read_bytes()).items()
        }
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}


def _remove(folder: Path, name: str, sha256: str) -> None:
    """Only if it is still as it was written, and with the folders that this leaves empty."""
    file = folder / name
    with suppress(OSError):
        is_inside = file.resolve().is_relative_to(folder.resolve())
        if is_inside and _hash(file.read_bytes()) == sha256:
            file.unlink()
            for parent in Path(name).parents[:-1]:
                (folder / parent).rmdir()
