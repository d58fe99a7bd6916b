"""Opens a search engine, showing the progress of any indexing."""

import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from crawler_project.details import sentence
from crawler_project.search.engine import Engine
from crawler_project.terminal.printing import plural, say
from crawler_project.terminal.progress import progress

UNREADABLE_SHOWN = 10


def open_engine(
    path: Path, model: str, settings: Mapping[str, Any], *, waits: bool = True
) -> Engine:
    """Unless it `waits` for the vectors, the caller is to have the engine followed."""
    worked = set()

    def show(doing: str, items: Iterable[Any], count: int, unit: str) -> Iterable[Any]:
        worked.add(unit)
        if not sys.stderr.isatty():
            say(f"{doing} {plural(count, unit)}", sys.stderr)
        return progress(doing, items, count, f"{unit}s")

    engine = Engine(path, show)  # a wrong path is refused before any download
    problems = [
        pair for index in engine.crawls.values() for pair in index.manifest.unreadable.items()
    ]
    if worked and problems:
        say(f"{plural(len(problems), 'page')} could not be read:", sys.stderr)
        for url, problem in problems[:UNREADABLE_SHOWN]:
            say(f"  {url}: {sentence(problem)}", sys.stderr)
    if model == "words":
        return engine
    from crawler_project.embeddings.encoder import load_encoder

    engine.encoder = load_encoder(model, settings, min(os.cpu_count() or 1, 8))
    if waits:
        engine.embed(show)
    return engine
