"""Every argument of a crawl, once. Its `-a` form, its flag and its help all come from here."""

import os
import re
from typing import Any, NamedTuple


class Parameter(NamedTuple):
    value: str | None  # what it takes, or None if it is true or false
    help: str
    spider: str | None = None  # the only one that takes it


PARAMETERS = {
    "topic": Parameter("WORDS", "save only pages about this, and head for them", "focused"),
    "examples": Parameter("URLS", "pages that are on topic, with --topic or without", "focused"),
    "min_relevance": Parameter("X", "from 0 to 1: how relevant a page must be (0.5)", "focused"),
    "model": Parameter(
        "NAME", "for a topic: words (the default), embeddings or multilingual", "focused"
    ),
    "pattern": Parameter("REGEX", "save and follow only pages whose text matches", "focused"),
    "by": Parameter(
        "NAME",
        "importance (the default), backlinks, pagerank, opic, big-sites or your own",
        "ranked",
    ),
    "seed": Parameter("URL", "where to start; several are parted by spaces"),
    "seeds_file": Parameter("FILE", "a text or CSV file with a URL on each line"),
    "out": Parameter("DIR", "the crawl's folder (one in output/, named for the crawl)"),
    "max_pages": Parameter("N", "the budget over all runs, or none (1,000; 100 when focused)"),
    "max_depth": Parameter("N", "the most links from a seed, or none (none; 5 with a pattern)"),
    "scope": Parameter("NAME", "prefix, host (the default), domain or any"),
    "allow": Parameter("REGEX", "follow only URLs that match"),
    "deny": Parameter("REGEX", "follow no URL that matches"),
    "images": Parameter(None, "save images too"),
    "sitemaps": Parameter(None, "also queue what the site's sitemaps list"),
    "refresh": Parameter(None, "revisit the saved pages, and fetch what is new"),
    "render": Parameter("NAME", "run each page's JavaScript: browser or splash"),
    "store": Parameter("URL", "a postgresql:// database that several machines share"),
    "name": Parameter("NAME", "the crawl's name in that database"),
    "http_user": Parameter("USER", "for HTTP authentication"),
    "http_pass": Parameter("PASSWORD", "that user's password"),
    "http_auth_domain": Parameter("DOMAIN", "where else than to the seeds' hosts it is sent"),
    "cookies_file": Parameter("FILE", "a cookies.txt from a browser that has logged in"),
}

RESUMED = "_resumed"  # `resume` passes it on: the folder named the spider, and not the user
PATTERNS = ("pattern", "allow", "deny")
REPEATABLE = ("seed", "examples", *PATTERNS)


def arguments_of(spider: str | None) -> tuple[str, ...]:
    """With None, those that every spider takes."""
    return tuple(name for name, parameter in PARAMETERS.items() if parameter.spider == spider)


def as_text(name: str, value: object) -> str:
    """An argument as it would be typed. Of several patterns, any one may match."""
    if isinstance(value, re.Pattern):
        return _with_its_flags(value)
    if not isinstance(value, list | tuple):
        return str(value)
    parts = [as_text(name, part) for part in value]
    if name in PATTERNS and len(parts) > 1:
        return "|".join(f"(?:{part})" for part in parts)
    return " ".join(parts)


def _with_its_flags(pattern: re.Pattern[Any]) -> str:
    flags = {"a": re.ASCII, "i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}
    letters = "".join(letter for letter, flag in flags.items() if pattern.flags & flag)
    source = os.fsdecode(pattern.pattern)
    if "x" in letters:
        source += "\n"  # which ends a comment on its last line
    return f"(?{letters}){source}" if letters else source


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")
