"""A line for each crawl in a folder of crawls."""

from contextlib import closing
from pathlib import Path
from typing import Any

from crawler_project.errors import DowserError
from crawler_project.store.folder import Folder


def describe_crawl(path: Path) -> dict[str, Any]:
    folder = Folder(path)
    try:
        is_running = folder.in_use()
        with closing(folder.read()) as store:
            notes = store.notes
            return {
                "name": path.name,
                "seed": notes.identity.get("seed"),
                "saved": store.pages.count(),
                "state": notes.stopped or ("running" if is_running else "killed"),
                "fetched_at": store.queries.latest_fetch(),
            }
    except DowserError:
        return {"name": path.name, "seed": None, "saved": 0, "state": "damaged", "fetched_at": None}
