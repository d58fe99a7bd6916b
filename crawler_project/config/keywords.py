"""Turns the keywords of `crawl()` into a command. A value takes effect, or is refused by name."""

import inspect
import json
import os
import re
from collections.abc import Iterable, Mapping
from enum import Enum
from numbers import Number
from typing import Any

from crawler_project.config.arguments import as_text, flag_of
from crawler_project.errors import UsageError

_FLAGS_ALONE = ("order", "delay", "user_agent")
_LIFTED_BY_NONE = ("max_pages", "max_depth")


def command_for(arguments: dict[str, Any], settings: dict[str, Any]) -> list[str]:
    words = ["crawl"]
    spider = arguments.pop("spider", None)
    if isinstance(spider, type):
        spider = _name_of(spider, settings)
    if spider:
        words.append(str(spider))
    for name, value in arguments.items():
        if value is None and name in _LIFTED_BY_NONE:
            value = "none"
        if value is not None:
            text = as_text(name, value if _is_of_fields(name, value) else _plain(name, value))
            words += (
                [f"{flag_of(name)}={text}"] if name in _FLAGS_ALONE else ["-a", f"{name}={text}"]
            )
    for name, value in settings.items():
        words += ["-s", f"{name}={_setting_text(name, value)}"]
    return words


def _is_of_fields(name: str, value: object) -> bool:
    return name == "field" and isinstance(value, Mapping)


def _name_of(spider: type, settings: dict[str, Any]) -> str:
    """This also has the crawl's process look for spiders in the class's module."""
    name = vars(spider).get("name")
    if not isinstance(name, str):
        raise UsageError(f"spider={spider.__name__} is no spider with a name of its own.")
    _import_path("spider", spider)
    if "." in spider.__module__:
        settings["SPIDER_MODULES"] = [spider.__module__]
    else:  # by which `resume` finds it from any folder
        settings["SPIDER_FILE"] = os.path.abspath(inspect.getfile(spider))
    return name


def _import_path(name: str, code: Any) -> str:
    if code.__module__ == "__main__" or not code.__qualname__.isidentifier():
        raise UsageError(
            f"{name}: the crawl runs in a process of its own, which cannot import "
            f"{code.__qualname__}. Put it at the top of a module, and import it from there."
        )
    return f"{code.__module__}.{code.__qualname__}"


def _plain(name: str, value: Any) -> Any:
    """This gives text, a number, a compiled pattern or a list of those."""
    if isinstance(value, Enum):
        return _plain(name, value.value)
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, str | Number | re.Pattern):
        return value
    if isinstance(value, set | frozenset):  # in a fixed order, since the first seed names the crawl
        return sorted((_plain(name, member) for member in value), key=str)
    if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray | Mapping):
        return [_plain(name, member) for member in value]
    raise UsageError(f"{name} cannot be given as {type(value).__name__}.")


def _setting_text(name: str, value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, Mapping):
        return json.dumps(_for_json(name, value))
    plain = _for_json(name, value)
    if not isinstance(plain, list):
        return str(plain)
    members = [str(member) for member in plain]
    if any("," in member for member in members):
        raise UsageError(f"A member of the setting {name} cannot hold a comma.")
    return ",".join(members)


def _for_json(name: str, value: Any) -> Any:
    if value is None:
        return None
    if callable(value) and hasattr(value, "__qualname__"):
        return _import_path(name, value)
    if isinstance(value, Mapping):
        return {str(_for_json(name, key)): _for_json(name, each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_for_json(name, member) for member in value]
    plain = _plain(name, value)
    if isinstance(plain, list):
        return _for_json(name, plain)
    return plain if isinstance(plain, int | float) else as_text(name, plain)
