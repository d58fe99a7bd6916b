"""A crawl's flags, and how they turn into a spider with its arguments."""

import re
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from crawler_project.config.arguments import (
    DECLARATIONS,
    Repeated,
    arguments_of,
    as_text,
    flag_of,
    is_listed,
)
from crawler_project.config.seeds import refuse_local_files, seeds_from_text
from crawler_project.config.values import NO, YES, suggestion
from crawler_project.errors import UsageError
from crawler_project.store.finding import is_a_crawl
from crawler_project.urls.passwords import hide_login, hide_passwords
from crawler_project.urls.seeds import parse_seed

_FEED = re.compile(r"[.:](?:json|jsonl|jl|jsonlines|csv|xml|marshal|pickle)$")
_SWITCHES = [flag_of(name) for name, each in DECLARATIONS.items() if not each.placeholder]
_GROUPS = {
    "Limits": "seed seeds_file max_pages max_depth scope allow deny sitemaps everything no_outside",
    "Order": "order by",
    "Topics": "topic examples min_relevance model pattern",
    "Contents": "images assets render select ignore field extract_again refresh check accept",
    "Politeness": "delay",
    "Logins": "cookies_file http_user http_pass http_auth_domain",
    "Output": "out store name",
}
LEAST_ADAPTIVE_DELAY = 0.1  # seconds


class _Flag(NamedTuple):
    name: str
    value: str


def add_flags(parser: ArgumentParser, *, without: Collection[str] = ()) -> None:
    parser.allow_abbrev = False  # or --user-agent would swallow a spider's own --user
    groups: dict[str, Any] = {}
    for title, names in _GROUPS.items():
        groups |= dict.fromkeys(names.split(), parser.add_argument_group(title))
    order = SUPPRESS if "order" in without else "bfs, dfs, or any name that --by takes"
    groups["order"].add_argument("--order", metavar="NAME", help=order)
    groups["delay"].add_argument(
        "--delay", metavar="SECONDS", help="between requests to a host (1), or auto to follow it"
    )
    groups["delay"].add_argument("--user-agent", metavar="TEXT", help="what it calls itself")
    groups["out"].add_argument("-q", "--quiet", action="store_true", help="print only errors")
    for name, declared in DECLARATIONS.items():
        optional: Any = None if declared.placeholder else "?"
        groups[name].add_argument(
            flag_of(name),
            dest="spargs",  # among the -a pairs, so that the last one typed wins
            type=partial(_Flag, name),
            metavar=declared.placeholder or "true|false",
            nargs=optional,
            help=SUPPRESS if name in without else declared.help,
            action="append",
            default=[],
        )
    parse = parser.parse_known_args
    parser.parse_known_args = lambda args: parse(_with_switches_set(args))  # type: ignore[method-assign, assignment]


def _with_switches_set(words: Sequence[str]) -> list[str]:
    """In `--images URL`, the URL is not the switch's value."""
    return [
        f"{word}=true" if word in _SWITCHES and following.lower() not in YES + NO else word
        for word, following in zip(words, [*words[1:], ""], strict=False)
    ]


def move_flags(options: Namespace) -> None:
    """This puts them into the forms that Scrapy reads."""
    given, options.spargs = options.spargs, []
    options.set += list(_settings_of(options))
    options.uses_flags = not any(isinstance(entry, str) for entry in given)
    _refuse_a_folder_as_feed(options)
    repeated: dict[str, list[str]] = {}
    for entry in map(_as_a_flag_if_listed, given):
        match entry:
            case _Flag("out", path) if _FEED.search(path) and not Path(path).is_dir():
                options.output = [*(options.output or ()), path]
            case _Flag(name, value):
                if DECLARATIONS[name].repeated is Repeated.LAST_WINS:
                    repeated.pop(name, None)
                repeated.setdefault(name, []).append(value)
                options.spargs.append(f"{name}={as_text(name, repeated[name])}")
            case _:
                options.spargs.append(entry)


def _refuse_a_folder_as_feed(options: Namespace) -> None:
    for feed in (*(options.output or ()), *(options.overwrite_output or ())):
        if feed != "-" and not re.search("[.:]", Path(feed).name):
            raise UsageError(
                f"-o is for a feed, such as items.csv. For a folder, give --out {feed}"
            )


def _settings_of(options: Namespace) -> Iterator[str]:
    prefix = "DOWNLOAD_DELAY="
    delays = [pair.removeprefix(prefix) for pair in options.set if pair.startswith(prefix)]
    delay = options.delay if options.delay is not None else next(reversed(delays), None)
    if delay is not None and delay.strip().lower() == "auto":
        yield from (f"{prefix}{LEAST_ADAPTIVE_DELAY}", "ADAPTIVE_DELAY=True")
    elif options.delay is not None:
        if re.search("[a-z]$", options.delay):
            raise UsageError("--delay takes seconds, such as 0.5, or auto.")
        yield from (f"{prefix}{delay}", "ADAPTIVE_DELAY=False")
    if options.user_agent is not None:
        if not (options.user_agent.strip() and options.user_agent.isprintable()):
            raise UsageError("--user-agent takes one line of text.")
        yield f"USER_AGENT={options.user_agent}"
    if options.quiet:
        yield from ("LOG_QUIET=True", "LOG_LEVEL=ERROR")


def _as_a_flag_if_listed(entry: str | _Flag) -> str | _Flag:
    """Scrapy would keep only the last of several `-a field=…`."""
    if isinstance(entry, str) and is_listed(entry.partition("=")[0]):
        return _Flag(*entry.partition("=")[::2])
    return entry


def take_unknown_flags(
    words: list[str], own: Collection[str], known: Callable[[], list[str]]
) -> dict[str, str]:
    """This removes the flags of a spider's `own` arguments from `words`, and refuses any other."""
    found, flags = {}, {flag_of(name): name for name in own}
    place = 0
    while place < len(words):
        if not words[place].startswith("-"):
            place += 1
            continue
        flag, equals, value = words.pop(place).partition("=")
        if flag not in flags:
            nearest = suggestion(flag, [*known(), *flags])
            raise UsageError(f"There is no flag {hide_passwords(flag)}.{nearest}")
        if not equals:
            has_a_value = place < len(words) and not words[place].startswith("--")
            value = words.pop(place) if has_a_value else "true"
        found[flags[flag]] = value
    return found


def choose_spider(
    words: list[str], order: str | None, arguments: dict[str, str], spiders: Collection[str]
) -> str:
    """This also adds the seeds among `words`, and the order, to `arguments`."""
    named = words[0] if words and words[0] in spiders else None
    seeds = words[1:] if named else words
    refuse_local_files(seeds)
    if seeds and not named:
        _check_first_word(seeds, spiders)
    if seeds:
        arguments["seed"] = " ".join(filter(None, [*seeds, arguments.get("seed")]))
    return _spider_for(named, order, arguments)


def _check_first_word(words: list[str], spiders: Collection[str]) -> None:
    if all(map(parse_seed, words[0].split() or [""])):
        return
    if "://" in words[0]:
        seeds_from_text(" ".join(words), "seed")  # which names what is wrong with it
    if is_a_crawl(Path(words[0])):
        raise UsageError(f"{words[0]} is a crawl's folder, which resume and refresh go on with.")
    files = [file.name for file in Path().glob("*.py") if file.stem == words[0]]
    raise UsageError(
        f"There is no spider named {hide_login(words[0])!r}, and that is not a URL."
        f"{suggestion(words[0], files or spiders)} The spiders are: {', '.join(sorted(spiders))}."
    )


def _spider_for(named: str | None, order: str | None, arguments: dict[str, str]) -> str:
    is_focused = bool(arguments.keys() & set(arguments_of("focused")))
    if not (named or is_focused or arguments.keys() & {"seed", "seeds_file"}):
        raise UsageError("Give a URL to start from, or name a spider.")
    if not order:
        return named or ("focused" if is_focused else "ranked")
    if is_focused or "by" in arguments:
        raise UsageError("Choose one of --order, --by, --topic and --pattern: each sets the order.")
    return _spider_with_order(named, order, arguments)


def _spider_with_order(named: str | None, order: str, arguments: dict[str, str]) -> str:
    if order.lower() not in ("bfs", "dfs"):
        arguments["by"] = order
        return named or "ranked"
    if named not in (None, order.lower()):
        raise UsageError(f"--order {order} does not go with the spider {named}.")
    return order.lower()
