"""What a run has been asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crawler_project.config.arguments import Arguments
from crawler_project.config.identity import SAMPLE, Identity
from crawler_project.config.logins import Logins, read_logins
from crawler_project.config.parameters import arguments_of
from crawler_project.config.seeds import is_checkout, project_folder
from crawler_project.errors import UsageError
from crawler_project.frontier.admission import Admission
from crawler_project.orders import Order
from crawler_project.orders.judges import Judge
from crawler_project.page.patterns import Pattern
from crawler_project.urls.address import is_store_url
from crawler_project.urls.scope import SCOPES, Scope
from crawler_project.urls.seeds import Seed

COMMON_ARGUMENTS = arguments_of(None)


@dataclass
class Strategy:
    """What sets one spider apart from another."""

    order: Order
    judge: Judge = field(default_factory=Judge)
    identity: dict[str, str] = field(default_factory=dict)
    max_pages: int = 1000
    max_depth: int | None = None
    examples: list[Seed] = field(default_factory=list)  # of pages that are wanted


@dataclass
class Config:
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
    logins: Logins


def read_config(
    spider: str,
    strategy: Strategy,
    given: Arguments,
    settings: Mapping[str, Any],
    seeds: list[Seed],
    domains: Sequence[str],
) -> Config:
    scope = given.choice("scope", SCOPES, "host") or "host"
    identity = Identity(spider, seeds[0].url if seeds else SAMPLE, scope, **strategy.identity)
    allow, deny = (
        Pattern(name, text, settings["PATTERN_TIMEOUT"]) if (text := given.text(name)) else None
        for name in ("allow", "deny")
    )
    max_pages = settings["CLOSESPIDER_PAGECOUNT"] or strategy.max_pages
    max_depth = settings["DEPTH_LIMIT"] or strategy.max_depth
    out = given.text("out")
    return Config(
        identity=identity,
        strategy=strategy,
        seeds=seeds,
        out=Path(out).expanduser() if out else _output_dir(settings) / identity.name,
        max_pages=given.limit("max_pages", max_pages, least=1),
        admission=Admission(
            Scope("any" if domains and not given.text("scope") else scope, domains),
            given.limit("max_depth", max_depth, least=0),
            allow,
            deny,
            given.flag("images"),
            settings["URLLENGTH_LIMIT"],
            settings["URL_MAX_SEGMENTS"],
            settings["ROBOTS_META_OBEY"],
        ),
        sitemaps=given.flag("sitemaps"),
        refresh=given.flag("refresh"),
        render=given.choice("render", ("splash", "browser"), None),
        store=_store(given, has_seeds=bool(seeds)),
        name=given.text("name") or identity.name,
        logins=read_logins(given, settings, seeds),
    )


def _store(given: Arguments, *, has_seeds: bool) -> str | None:
    store = given.text("store")
    if store is None and given.text("name"):
        raise UsageError("name chooses a crawl in a store. Add store=, or name a folder with out=.")
    if store and not is_store_url(store):
        raise UsageError("store must be a URL such as postgresql://user@host/database.")
    if store and not has_seeds:
        raise UsageError("The sample site cannot be shared through a store. Give a seed.")
    return store


def _output_dir(settings: Mapping[str, Any]) -> Path:
    project = project_folder()
    elsewhere = project and is_checkout(project) and project != Path.cwd()
    return (project if project and elsewhere else Path()) / Path(
        settings["OUTPUT_DIR"]
    ).expanduser()
