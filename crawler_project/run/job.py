"""What a run has been asked to do."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scrapy.utils.conf import closest_scrapy_cfg

from crawler_project.content.patterns import Pattern
from crawler_project.content.plain_text import terminal_text
from crawler_project.errors import UsageError
from crawler_project.frontier.admission import SCOPES, Admission, Scope
from crawler_project.orders import Order
from crawler_project.orders.judges import Judge
from crawler_project.run.arguments import Arguments
from crawler_project.store.identity import SAMPLE, Identity
from crawler_project.urls.seeds import Seed, seeds_from_file, seeds_from_text

COMMON_ARGUMENTS = (
    *("seed", "seeds_file", "out", "max_pages", "max_depth", "scope", "allow", "deny", "images"),
    *("sitemaps", "refresh", "render", "store", "name"),
    *("http_user", "http_pass", "http_auth_domain"),
)
MAX_SEEDS_FILE = 100 << 20
COMPLAINTS_SHOWN = 20


@dataclass
class Strategy:
    """What sets one spider apart from another."""

    order: Order
    judge: Judge = field(default_factory=Judge)
    identity: dict[str, str] = field(default_factory=dict)
    max_pages: int = 1000
    max_depth: int | None = None


@dataclass
class Job:
    identity: Identity
    strategy: Strategy
    seeds: list[Seed]  # empty for the sample site
    out: Path
    max_pages: int | None
    admission: Admission
    sitemaps: bool
    refresh: bool
    render: str | None
    store: str | None
    name: str


def read_job(spider: str, strategy: Strategy, given: Arguments, settings: Mapping[str, Any]) -> Job:
    seeds = _seeds(given, settings)
    scope = given.choice("scope", SCOPES, "host") or "host"
    identity = Identity(spider, seeds[0].url if seeds else SAMPLE, scope, **strategy.identity)
    allow, deny = (
        Pattern(name, text, settings["PATTERN_TIMEOUT"]) if (text := given.text(name)) else None
        for name in ("allow", "deny")
    )
    max_pages = settings["CLOSESPIDER_PAGECOUNT"] or strategy.max_pages
    max_depth = settings["DEPTH_LIMIT"] or strategy.max_depth
    out = given.text("out")
    return Job(
        identity=identity,
        strategy=strategy,
        seeds=seeds,
        out=Path(out).expanduser() if out else _output_dir(settings) / identity.name,
        max_pages=given.limit("max_pages", max_pages, least=1),
        admission=Admission(
            Scope(scope),
            given.limit("max_depth", max_depth, least=0),
            allow,
            deny,
            given.flag("images"),
            settings["URLLENGTH_LIMIT"],
            settings["URL_MAX_SEGMENTS"],
        ),
        sitemaps=given.flag("sitemaps"),
        refresh=given.flag("refresh"),
        render=given.choice("render", ("splash", "browser"), None),
        store=_store(given, has_seeds=bool(seeds)),
        name=given.text("name") or identity.name,
    )


def is_store_url(text: str) -> bool:
    return bool(re.match(r"postgres(?:ql)?://", text))


def _store(given: Arguments, *, has_seeds: bool) -> str | None:
    store = given.text("store")
    if store is None and given.text("name"):
        raise UsageError("name chooses a crawl in a store. Add store=, or name a folder with out=.")
    if store and not is_store_url(store):
        raise UsageError("store must be a URL such as postgresql://user@host/database.")
    if store and not has_seeds:
        raise UsageError("The sample site cannot be shared through a store. Give a seed.")
    return store


def _project_dir() -> Path | None:
    config = closest_scrapy_cfg()
    return Path(config).parent if config else None


def _is_checkout(folder: Path | None) -> bool:
    return folder is not None and (folder / "crawler_project").is_dir()


def _output_dir(settings: Mapping[str, Any]) -> Path:
    project = _project_dir()
    elsewhere = project and _is_checkout(project) and project != Path.cwd()
    return (project if project and elsewhere else Path()) / Path(
        settings["OUTPUT_DIR"]
    ).expanduser()


def _seeds(given: Arguments, settings: Mapping[str, Any]) -> list[Seed]:
    typed, file = given.text("seed"), given.text("seeds_file")
    seeds = seeds_from_text(typed, "seed") if typed else []
    if file:
        seeds += _read_seeds(Path(file).expanduser(), required=True)
    if not seeds and (setting := settings["SEEDS"]):
        seeds = seeds_from_text(setting if isinstance(setting, str) else " ".join(setting), "SEEDS")
    project = _project_dir()
    if not seeds and project and (project / "seeds.txt").exists():
        seeds = _read_seeds(project / "seeds.txt", required=False)
    if not seeds and not _is_checkout(project):
        raise UsageError("There is no seed. Give one, as in -a seed=https://example.org/")
    return seeds


def _read_seeds(path: Path, *, required: bool) -> list[Seed]:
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
        print(terminal_text(f"{complaint}; skipped."), file=sys.stderr)
    return seeds
