"""Tells whether a crawl's index is up to date, and has it updated if not."""

import shutil
from contextlib import closing
from pathlib import Path

from filelock import FileLock

from crawler_project.errors import disk_errors
from crawler_project.search.manifest import MANIFEST, Manifest
from crawler_project.search.schema import PAGES, SECTIONS, Progress
from crawler_project.store.folder import INDEX_MARK, Folder


def crawl_version(folder: Folder) -> tuple[str | None, int]:
    with closing(folder.read()) as store:
        return store.notes.uuid, store.notes.revision


def update_index(folder: Folder, progress: Progress | None = None) -> Manifest:
    version = crawl_version(folder)
    manifest = Manifest.load(folder.index)
    if manifest and (manifest.crawl, manifest.revision) == version:
        return manifest
    from crawler_project.search.indexer import Update  # with every parser, so only when it is due

    with disk_errors(folder.index), FileLock(folder.index.with_name(".index-lock")):
        manifest = Manifest.load(folder.index)  # another process may just have done the work
        with closing(folder.read()) as store:
            selectors = store.selectors
            parts = [selectors.select, selectors.ignore]
            if manifest is None or (manifest.crawl, manifest.selectors) != (version[0], parts):
                manifest = Manifest(crawl=version[0], selectors=parts)
                _clear(folder.index)
            if manifest.revision != store.notes.revision:
                Update(folder, store, manifest).run(progress)
        return manifest


def _clear(index: Path) -> None:
    index.mkdir(parents=True, exist_ok=True)
    (index / INDEX_MARK).touch()
    (index / MANIFEST).unlink(missing_ok=True)
    for part in index / PAGES, index / SECTIONS:
        shutil.rmtree(part, ignore_errors=True)
        part.unlink(missing_ok=True)
