"""What every export reads from, and how it writes a file."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import IO

from crawler_project.errors import UsageError
from crawler_project.model import StoredPage
from crawler_project.store.folder import DamagedFileError, Folder, replacing
from crawler_project.store.store import Store


class Source:
    def __init__(self, folder: Folder, store: Store) -> None:
        self.folder, self.store = folder, store
        self.skipped: list[str] = []

    def bodies(self) -> Iterator[tuple[StoredPage, bytes]]:
        for page in self.store.pages.saved():
            try:
                body = self.folder.body_of(page.record)
            except DamagedFileError as error:
                self.skipped.append(f"{page.url}: {error}")
            else:
                yield page, body

    def check_target(self, path: Path) -> None:
        own = (
            self.folder.database,
            self.folder.listing,
            self.folder.index,
            self.folder.path / "pages",
        )
        if any(path.resolve().is_relative_to(part.resolve()) for part in own):
            raise UsageError(f"--to {path} is part of the crawl itself. Choose another place.")


def whole_file(path: Path) -> AbstractContextManager[IO[bytes]]:
    """An export that fails leaves any earlier one as it was."""
    if path.is_dir():
        raise UsageError(f"--to {path} is a folder, and this format is one file.")
    if path.exists() and not path.is_file():  # such as /dev/stdout
        return path.open("wb")
    path.parent.mkdir(parents=True, exist_ok=True)
    return replacing(path, path.with_name(f".{path.name}.partial"))
