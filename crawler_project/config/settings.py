"""Checks the settings once, so that a wrong one is named before the crawl starts."""

import logging
import math
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any

from scrapy.settings import BaseSettings, default_settings

from crawler_project import settings as defaults
from crawler_project.errors import UsageError

LARGEST = 10**18  # which fits the databases' integers

_SCRAPYS_OWN = {
    "CLOSESPIDER_PAGECOUNT": 0,
    "DEPTH_LIMIT": 0,
    "DEPTH_PRIORITY": 0.0,
    "RETRY_ENABLED": True,
    "COOKIES_ENABLED": True,
    "DOWNLOAD_TIMEOUT": 0.0,
    "DOWNLOAD_DELAY_JITTER": 0.0,
    "DOWNLOAD_SLOTS": {},
}
_SIGNED = ("DEPTH_PRIORITY", "IMPORTANCE_")
_POSITIVE = (
    "CONCURRENT_REQUESTS_PER_DOMAIN",
    "PAGE_MAX_",
    "PATTERN_TIMEOUT",
    "PROGRESS_",
    "RENDER_T",
)


def checked_settings(settings: BaseSettings) -> dict[str, Any]:
    """Every setting by name, with those that Dowser reads converted to their defaults' types."""
    values = {str(name): settings[name] for name in settings}
    for name, default in (vars(defaults) | _SCRAPYS_OWN).items():
        if name.isupper() and name != "SEEDS":
            values[name] = _converted(settings, name, default)
    for rule, points in values["IMPORTANCE_LOCATION_RULES"].items():
        try:
            re.compile(rule), float(points)
        except (re.error, TypeError, ValueError) as error:
            raise UsageError(f"IMPORTANCE_LOCATION_RULES: {rule!r} is wrong: {error}") from None
    level = settings["LOG_LEVEL"]
    if not isinstance(level, int) and level not in logging.getLevelNamesMapping():
        raise UsageError(f"The log level {level!r} is not DEBUG, INFO, WARNING or ERROR.")
    return values


def misspelt(names: Iterable[str]) -> Iterator[str]:
    """A name that nobody knows may be for the user's own code, so it is only remarked on."""
    known = [name for name in (*vars(default_settings), *vars(defaults)) if name.isupper()]
    for name in set(names).difference(known):
        for close in get_close_matches(name.upper(), known, n=1, cutoff=0.8):
            yield f"Neither Dowser nor Scrapy has a setting {name}. Did you mean {close}?"


def _converted(settings: BaseSettings, name: str, default: object) -> Any:
    wanted = "valid"
    try:
        if isinstance(default, bool):
            wanted = "True or False"
            return settings.getbool(name)
        if isinstance(default, int | float):
            return _number(settings, name, whole=isinstance(default, int))
        if isinstance(default, list):
            return settings.getlist(name)
        if isinstance(default, dict):
            wanted = 'a JSON object, such as {"name": "value"}'
            return settings.getdict(name)
    except (ValueError, TypeError):
        raise UsageError(f"The setting {name} is not {wanted}.") from None
    return settings[name]


def _number(settings: BaseSettings, name: str, *, whole: bool) -> float:
    signed, positive = name.startswith(_SIGNED), name.startswith(_POSITIVE)
    try:
        number = settings.getint(name) if whole else settings.getfloat(name)
    except (ValueError, TypeError):
        number = math.nan
    if abs(number) > LARGEST:
        raise UsageError(f"The setting {name} is too large: at most {LARGEST:.0e}.")
    if math.isfinite(number) and (signed or number > 0 or (number == 0 and not positive)):
        return number
    bound = "" if signed else " above 0" if positive else " from 0 up"
    noun = "whole number" if whole else "number"
    raise UsageError(f"The setting {name}={settings[name]!r} is not a {noun}{bound}.")
