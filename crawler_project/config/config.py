"""What a run has been asked to do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from crawler_project.config.arguments import Arguments, arguments_of
from crawler_project.config.identity import CHECK, SAMPLE, Identity
from crawler_project.config.logins import Logins, read_logins
from crawler_project.config.seeds import is_checkout, project_folder
from crawler_project.config.values import UNLIMITED
from crawler_project.errors import UsageError
from crawler_project.frontier.admission import Admission
from crawler_project.orders import Order
from crawler_project.orders.judges import Judge
from crawler_project.page.patterns import Pattern
from crawler_project.reasons import NoBrowser
from crawler_project.urls.scope import Scope
from crawler_project.urls.seeds import Seed

COMMON_ARGUMENTS = arguments_of(None)
PAGES_OF_A_CHECK = 100_000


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
    """It holds the arguments, and what the settings, the spider and files make of them."""

    arguments: Arguments
    identity: Identity
    strategy: Strategy
    seeds: list[Seed]  # empty for the sample site
    out: Path
    name: str
    max_pages: int | None
    admission: Admission
    logins: Logins
    no_browser: NoBrowser | None = None  # why it cannot render

    @property
    def render(self) -> str:
        return self.arguments.render or "auto"


def read_config(
    spider: str,
    strategy: Strategy,
    given: Arguments,
    settings: Mapping[str, Any],
    seeds: list[Seed],
    domains: Sequence[str],
) -> Config:
    _check_store(given, has_seeds=bool(seeds))
    first_seed = seeds[0].url if seeds else SAMPLE
    if given.check:
        spider, strategy.max_pages = CHECK, PAGES_OF_A_CHECK
    identity = Identity(spider, first_seed, given.scope or "host", **strategy.identity)
    return Config(
        arguments=given,
        identity=identity,
        strategy=strategy,
        seeds=seeds,
        out=given.out or _output_dir(settings) / identity.name,
        name=given.name or identity.name,
        max_pages=_limit(given.max_pages, settings["CLOSESPIDER_PAGECOUNT"] or strategy.max_pages),
        admission=_admission(given, strategy, settings, domains),
        logins=read_logins(given, settings, seeds),
    )


def _limit(given: int | None, default: int | None) -> int | None:
    if given is None:
        return default
    return None if given == UNLIMITED else given


def _admission(
    given: Arguments, strategy: Strategy, settings: Mapping[str, Any], domains: Sequence[str]
) -> Admission:
    timeout = settings["PATTERN_TIMEOUT"]
    return Admission(
        scope=Scope(given.scope or ("any" if domains else "host"), domains),
        max_depth=_limit(given.max_depth, settings["DEPTH_LIMIT"] or strategy.max_depth),
        allow=Pattern("allow", given.allow, timeout) if given.allow else None,
        deny=Pattern("deny", given.deny, timeout) if given.deny else None,
        images=given.images,
        max_length=settings["URLLENGTH_LIMIT"],
        max_segments=settings["URL_MAX_SEGMENTS"],
        obeys_nofollow=settings["ROBOTS_META_OBEY"],
        outside=not given.no_outside,
    )


def _check_store(given: Arguments, *, has_seeds: bool) -> None:
    if given.name and not given.store:
        raise UsageError("name chooses a crawl in a store. Add store=, or name a folder with out=.")
    if given.store and not has_seeds:
        raise UsageError("The sample site cannot be shared through a store. Give a seed.")


def _output_dir(settings: Mapping[str, Any]) -> Path:
    folder = Path(settings["OUTPUT_DIR"]).expanduser()
    project = project_folder()
    if project and is_checkout(project) and project != Path.cwd():
        return project / folder
    return folder
