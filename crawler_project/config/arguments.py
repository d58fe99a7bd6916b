"""Every argument of a crawl, declared once.

A field of `Arguments` gives its `-a` form, its flag, its keyword of `crawl()`, its help, its check
and how it is remembered.
"""

import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from enum import Enum, auto
from pathlib import Path
from typing import Any

from crawler_project.config import values
from crawler_project.config.values import limit_from, one_of, suggestion
from crawler_project.embeddings import MODELS
from crawler_project.errors import UsageError
from crawler_project.page.selectors import SEPARATOR, parse_fields, parse_selectors
from crawler_project.urls.scope import SCOPES

RESUMED = "_resumed"  # `resume` passes it on: the folder named the spider, and not the user


class Repeated(Enum):
    """This says what it means when an argument is given several times."""

    LAST_WINS = auto()
    ADDS_UP = auto()
    ANY_MAY_MATCH = auto()
    LISTED = auto()  # one on each line
    NAMED = auto()  # so too, and `resume` keeps those of other names


class Memory(Enum):
    """This says what `resume` knows of an argument."""

    KEPT = auto()
    OF_ONE_RUN = auto()
    SECRET = auto()


@dataclass(frozen=True)
class Declaration:
    placeholder: str | None  # what it takes, or None if it is true or false
    help: str
    parse: Callable[[str, str], Any] = values.text
    spider: str | None = None  # the only one that takes it
    repeated: Repeated = Repeated.LAST_WINS
    memory: Memory = Memory.KEPT


def _argument(placeholder: str, help: str, **about: Any) -> Any:
    return field(default=None, metadata={"declaration": Declaration(placeholder, help, **about)})


def _switch(help: str, **about: Any) -> Any:
    declaration = Declaration(None, help, values.switch, **about)
    return field(default=False, metadata={"declaration": declaration})


@dataclass(frozen=True, repr=False)
class Arguments:
    """These are the values that were given. None means that the default applies."""

    topic: str | None = _argument(
        "WORDS", "save only pages about this, and head for them", spider="focused"
    )
    examples: str | None = _argument(
        "URLS",
        "pages that are on topic, with --topic or without",
        spider="focused",
        repeated=Repeated.ADDS_UP,
    )
    min_relevance: float | None = _argument(
        "X", "from 0 to 1: how relevant a page must be (0.5)", parse=values.share, spider="focused"
    )
    model: str | None = _argument(
        "NAME",
        "for a topic: words (the default), embeddings or multilingual",
        parse=one_of(MODELS),
        spider="focused",
    )
    pattern: str | None = _argument(
        "REGEX",
        "save and follow only pages whose text matches",
        spider="focused",
        repeated=Repeated.ANY_MAY_MATCH,
    )
    by: str | None = _argument(
        "NAME",
        "importance (the default), backlinks, pagerank, opic, big-sites or your own",
        spider="ranked",
    )
    seed: str | None = _argument(
        "URL", "where to start; several are parted by spaces", repeated=Repeated.ADDS_UP
    )
    seeds_file: Path | None = _argument(
        "FILE", "a text or CSV file with a URL on each line", parse=values.path
    )
    out: Path | None = _argument(
        "DIR",
        "the crawl's folder (one in output/, named for the crawl)",
        parse=values.path,
        memory=Memory.OF_ONE_RUN,
    )
    max_pages: int | None = _argument(
        "N", "the budget over all runs, or none (1,000; 100 when focused)", parse=limit_from(1)
    )
    max_depth: int | None = _argument(
        "N", "the most links from a seed, or none (none; 5 with a pattern)", parse=limit_from(0)
    )
    scope: str | None = _argument(
        "NAME", "prefix, host (the default), domain or any", parse=one_of(SCOPES)
    )
    allow: str | None = _argument(
        "REGEX", "follow only URLs that match", repeated=Repeated.ANY_MAY_MATCH
    )
    deny: str | None = _argument(
        "REGEX", "follow no URL that matches", repeated=Repeated.ANY_MAY_MATCH
    )
    images: bool = _switch("save images too")
    assets: bool = _switch("also save the style sheets, scripts, images and fonts of each page")
    check: bool = _switch("check all that the pages refer to, as the command check does")
    accept: list[int] | None = _argument(
        "STATUS,...",
        "in a check, count these statuses as fine",
        parse=values.statuses,
        repeated=Repeated.ADDS_UP,
    )
    no_outside: bool = _switch("ask other sites for nothing: no asset, and no link to be checked")
    sitemaps: bool = _switch("also queue what the site's sitemaps list")
    refresh: bool = _switch(
        "revisit the saved pages, and fetch what is new", memory=Memory.OF_ONE_RUN
    )
    select: list[str] | None = _argument(
        "CSS",
        "where it matches, that is a page's main text",
        parse=parse_selectors,
        repeated=Repeated.LISTED,
    )
    ignore: list[str] | None = _argument(
        "CSS",
        "leave this out of the text, of search and of changes",
        parse=parse_selectors,
        repeated=Repeated.LISTED,
    )
    field: dict[str, str] | None = _argument(
        "NAME=CSS",
        "add a field to each page: the text of the first match, or its ::attr(name)",
        parse=parse_fields,
        repeated=Repeated.NAMED,
    )
    extract_again: bool = _switch(
        "run your spider's extract on the saved pages, and fetch nothing", memory=Memory.OF_ONE_RUN
    )
    everything: bool = _switch("also fetch the URLs that look like junk", memory=Memory.OF_ONE_RUN)
    render: str | None = _argument(
        "NAME",
        "run JavaScript: auto (the default: where it is needed), off, browser or splash",
        parse=one_of(("auto", "off", "browser", "splash")),
    )
    store: str | None = _argument(
        "URL", "a postgresql:// database that several machines share", parse=values.store_url
    )
    name: str | None = _argument("NAME", "the crawl's name in that database")
    http_user: str | None = _argument("USER", "for HTTP authentication", memory=Memory.SECRET)
    http_pass: str | None = _argument(
        "PASSWORD", "that user's password", parse=values.anything, memory=Memory.SECRET
    )
    http_auth_domain: str | None = _argument(
        "DOMAIN", "where else than to the seeds' hosts it is sent"
    )
    cookies_file: Path | None = _argument(
        "FILE", "a cookies.txt from a browser that has logged in", parse=values.path
    )


DECLARATIONS: dict[str, Declaration] = {
    each.name: each.metadata["declaration"] for each in fields(Arguments)
}


def arguments_of(spider: str | None) -> tuple[str, ...]:
    """With None, this names those that every spider takes."""
    return tuple(name for name, declared in DECLARATIONS.items() if declared.spider == spider)


def check_names(given: Collection[str], known: Collection[str], spider: str) -> None:
    for name in given:
        if name not in known and name in arguments_of("focused"):
            raise UsageError(
                f"{name} needs the spider focused or a subclass of FocusedSpider, and not {spider}."
            )
        if name not in known and not name.startswith("_"):  # scrapyd adds _job
            raise UsageError(
                f"{spider} has no argument named {name!r}.{suggestion(name, known)} "
                f"It takes: {', '.join(known)}."
            )


def parse_arguments(given: Mapping[str, object]) -> Arguments:
    """Flags, `-a`, a spider's attributes and the keywords of `crawl()` all end here."""
    typed = {name: as_text(name, value) for name, value in given.items() if value is not None}
    return Arguments(**{name: DECLARATIONS[name].parse(name, typed[name]) for name in typed})


def as_text(name: str, value: object) -> str:
    """This gives an argument as it would be typed."""
    if isinstance(value, re.Pattern):
        return _with_its_flags(value)
    if isinstance(value, Mapping) and is_listed(name):
        value = [f"{key}={each}" for key, each in value.items()]
    if not isinstance(value, list | tuple):
        return str(value)
    parts = [as_text(name, part) for part in value]
    are_patterns = name in DECLARATIONS and DECLARATIONS[name].repeated is Repeated.ANY_MAY_MATCH
    if are_patterns and len(parts) > 1:
        return "|".join(f"(?:{part})" for part in parts)
    return (SEPARATOR if is_listed(name) else " ").join(parts)


def is_listed(name: str) -> bool:
    return name in DECLARATIONS and DECLARATIONS[name].repeated in (Repeated.LISTED, Repeated.NAMED)


def _with_its_flags(pattern: re.Pattern[Any]) -> str:
    flags = {"a": re.ASCII, "i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}
    letters = "".join(letter for letter, flag in flags.items() if pattern.flags & flag)
    source = os.fsdecode(pattern.pattern)
    if "x" in letters:
        source += "\n"  # which ends a comment on its last line
    return f"(?{letters}){source}" if letters else source


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")
