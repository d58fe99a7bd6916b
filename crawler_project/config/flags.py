"""A crawl's flags, and how they turn into a spider with its arguments."""

import re
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from crawler_project.config.arguments import NO, YES, suggestion
from crawler_project.config.parameters import PARAMETERS, REPEATABLE, as_text, flag_of
from crawler_project.config.seeds import refuse_local_files, seeds_from_text
from crawler_project.errors import UsageError
from crawler_project.urls.passwords import hide_login, hide_passwords
from crawler_project.urls.seeds import parse_seed

_FEED = re.compile(r"[.:](?:json|jsonl|jl|jsonlines|csv|xml|marshal|pickle)$")
_SWITCHES = [flag_of(name) for name, parameter in PARAMETERS.items() if not parameter.value]


class _Flag(NamedTuple):
    name: str
    value: str


def add_flags(parser: ArgumentParser, *, without: Collection[str] = ()) -> None:
    """After Scrapy's own, which are then listed last."""
    taken = parser._option_string_actions
    theirs = {flag: action for flag, action in taken.items() if flag.startswith("--")}
    group = parser.add_argument_group("The crawl (each --some-name is also -a some_name=VALUE)")
    parser._action_groups.insert(0, parser._action_groups.pop())
    order = "bfs, dfs, or any name that --by takes" if "order" not in without else SUPPRESS
    group.add_argument("--order", metavar="NAME", help=order)
    group.add_argument(
        "--delay",
        metavar="SECONDS",
        help="between requests to a host (1); the setting DOWNLOAD_DELAY",
    )
    for name, (value, text, _) in PARAMETERS.items():
        shown = SUPPRESS if name in without else text
        optional: Any = None if value else "?"
        group.add_argument(
            flag_of(name),
            dest="spargs",  # among the -a pairs, so that the last one typed wins
            type=partial(_Flag, name),
            metavar=value or "true|false",
            nargs=optional,
            help=shown,
            action="append",
        )
    for flag, action in theirs.items():  # what was short for one of Scrapy's flags still is
        for short in (flag[:end] for end in range(3, len(flag))):
            if sum(other.startswith(short) for other in theirs) == 1:
                taken.setdefault(short, action)
    parse = parser.parse_known_args
    parser.parse_known_args = lambda args: parse(_with_switches_set(args))  # type: ignore[method-assign, assignment]


def _with_switches_set(words: Sequence[str]) -> list[str]:
    """In `--images URL`, the URL is not the switch's value."""
    return [
        f"{word}=true" if _is_switch(word) and following.lower() not in YES + NO else word
        for word, following in zip(words, [*words[1:], ""], strict=False)
    ]


def _is_switch(word: str) -> bool:
    return len(word) > 4 and any(switch.startswith(word) for switch in _SWITCHES)


def move_flags(options: Namespace) -> None:
    """Into the forms that Scrapy reads."""
    given, options.spargs = options.spargs, []
    repeated: dict[str, list[str]] = {}
    for entry in given:
        match entry:
            case _Flag("out", path) if _FEED.search(path) and not Path(path).is_dir():
                options.output = [*(options.output or ()), path]  # --out was short for --output
            case _Flag(name, value):
                repeated[name] = [*repeated.get(name, []) * (name in REPEATABLE), value]
                options.spargs.append(f"{name}={as_text(name, repeated[name])}")
            case _:
                options.spargs.append(entry)
    if options.delay is not None:
        options.set.append(f"DOWNLOAD_DELAY={options.delay}")


def take_unknown_flags(
    words: list[str], own: Collection[str], known: Collection[str]
) -> dict[str, str]:
    """Removes the flags of a spider's `own` arguments from `words`, and refuses any other."""
    found, flags = {}, {flag_of(name): name for name in own}
    while word := next((word for word in words if word.startswith("-")), None):
        flag, equals, value = word.partition("=")
        if flag not in flags:
            raise UsageError(
                f"There is no flag {hide_passwords(flag)}.{suggestion(flag, [*known, *flags])}"
            )
        words.pop(place := words.index(word))
        if not equals:
            value = (
                words.pop(place) if words[place:] and not words[place].startswith("--") else "true"
            )
        found[flags[flag]] = value
    return found


def choose_spider(
    words: list[str], order: str | None, arguments: dict[str, str], spiders: Collection[str]
) -> str:
    """Adds the seeds among `words`, and the order, to `arguments`."""
    named = words[0] if words and words[0] in spiders else None
    refuse_local_files(words[bool(named) :])
    if not named and words and not all(map(parse_seed, words[0].split() or [""])):
        if "://" in words[0]:
            seeds_from_text(" ".join(words), "seed")  # which names what is wrong with it
        raise UsageError(
            f"There is no spider named {hide_login(words[0])!r}, and that is not a URL."
            f"{suggestion(words[0], spiders)} The spiders are: {', '.join(sorted(spiders))}."
        )
    if seeds := words[bool(named) :]:
        arguments["seed"] = " ".join([*seeds, *filter(None, [arguments.get("seed")])])
    is_focused = any(
        PARAMETERS[name].spider == "focused" for name in arguments.keys() & PARAMETERS.keys()
    )
    if not (named or is_focused or arguments.keys() & {"seed", "seeds_file"}):
        raise UsageError("Give a URL to start from, or name a spider.")
    if order and (is_focused or "by" in arguments):
        raise UsageError("Choose one of --order, --by, --topic and --pattern: each sets the order.")
    spider = (order or "").lower() if (order or "").lower() in ("bfs", "dfs") else "ranked"
    if order and spider == "ranked":
        arguments["by"] = order
    elif order and named not in (None, spider):
        raise UsageError(f"--order {order} does not go with the spider {named}.")
    return named or ("focused" if is_focused else spider)
