"""Finds the crawls in a folder, and says what is wrong with a path that is none."""

import os
from difflib import get_close_matches
from pathlib import Path

DATABASE = "crawl.db"
NEAR_SHOWN = 5


def is_a_crawl(path: Path) -> bool:
    return os.path.isfile(path / DATABASE)


def crawls_in(path: Path) -> list[Path]:
    if not os.path.isdir(path) or is_a_crawl(path):
        return []
    return sorted(database.parent for database in path.glob(f"*/{DATABASE}"))


def _what_it_is(path: Path) -> str:
    if os.path.isdir(path):
        return f"{path} is not a crawl's folder: it has no {DATABASE}."
    if os.path.exists(path):
        return f"{path} is a file, and not a crawl's folder."
    return f"There is no folder {path}. A crawl's folder is the first argument."


def why_it_is_no_crawl(path: Path) -> str:
    inside = crawls_in(path)
    if inside:
        return f"{path} is a folder of crawls. Name one of them: {_listed(inside)}"
    above = next(filter(is_a_crawl, path.parents), None) if os.path.exists(path) else None
    if above:
        return f"{path} is not a crawl's folder, but a part of {above}. Give that."
    problem = _what_it_is(path)
    places = dict.fromkeys([path.parent, Path("output"), Path()])
    near = list(dict.fromkeys(crawl for place in places for crawl in crawls_in(place)))
    close = get_close_matches(path.name, [crawl.name for crawl in near], n=1)
    if close:
        return f"{problem} Did you mean {next(each for each in near if each.name == close[0])}?"
    return f"{problem} These crawls are near: {_listed(near)}" if near else problem


def _listed(paths: list[Path]) -> str:
    return ", ".join(map(str, paths[:NEAR_SHOWN])) + ", …" * (len(paths) > NEAR_SHOWN)
