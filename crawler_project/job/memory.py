"""What a crawl remembers of its command, so that `resume` needs only its folder."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scrapy.settings import SETTINGS_PRIORITIES, Settings

from crawler_project.frontier.rules import GUARD_SETTINGS
from crawler_project.job.identity import SAMPLE
from crawler_project.job.parameters import as_text, flag_of
from crawler_project.store.notes import Command, Notes
from crawler_project.urls.address import hide_passwords

LOGIN_SECRETS = {"seed", "examples", "http_pass", "HTTPAUTH_PASS", "DEFAULT_REQUEST_HEADERS"}
_SECRET = re.compile(
    r"pass(?!age)|secret|token|key(?!word)|credential|(?:http|auth|splash)_user|dsn", re.I
)
_PLAIN_HEADER = re.compile(r"accept.*|user-agent|referer|from|dnt|cache-control", re.IGNORECASE)
_OF_ONE_RUN = re.compile(r"refresh$|out$|_|FEED|LOG_|PROGRESS_")
_LOGIN_IN_URL = re.compile(r"(?<![^\s,])(https?://)?[^\s/?#]*@", re.IGNORECASE)
_IS_A_COPY = " It is a copy from PostgreSQL. Without --store it goes on here, by itself."


def remembered(spider: str, arguments: Mapping[str, Any], settings: Settings) -> Command:
    command = Command(spider=spider, arguments={}, settings={}, withheld=[])
    for name, value in arguments.items():
        if value is None or _OF_ONE_RUN.match(name):
            continue
        text = as_text(name, value)
        if name.endswith("_file"):
            text = str(Path(text).expanduser().absolute())
        if (kept := without_secrets(name, text)) != text:
            command["withheld"].append(name)
        if kept is not None:
            command["arguments"][name] = kept
    for name, value in settings.copy_to_dict().items():
        is_given = settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]
        if is_given and not _OF_ONE_RUN.match(name := str(name)):
            text = _typed(value)
            if (kept := without_secrets(name, text)) != text:
                command["withheld"].append(name)
            if kept is not None:
                command["settings"][name] = kept
    return command


def without_secrets(name: str, text: str) -> str | None:
    """What of a value may be written down."""
    if name in ("seed", "examples", "SEEDS"):
        return _LOGIN_IN_URL.sub(r"\1", text)
    if name == "store":
        url = urlsplit(text)
        query = "&".join(part for part in url.query.split("&") if "password=" not in part)
        kept = url._replace(netloc=re.sub(r"^([^:]*):.*@", r"\1@", url.netloc), query=query)
        return (
            text if kept == url else f"{url.scheme}://{kept.netloc}{url.path}?{query}".rstrip("?")
        )
    if name.endswith("HEADERS"):
        headers = json.loads(text)
        plain = {key: value for key, value in headers.items() if _PLAIN_HEADER.fullmatch(key)}
        return text if plain == headers else json.dumps(plain)
    is_secret = _SECRET.search(name) or (name.isupper() and hide_passwords(text) != text)
    return None if is_secret else text


def recalled(notes: Notes) -> tuple[Command, list[str]]:
    """The command, and what the user should know of it."""
    if not (command := notes.command):
        return _from_format_1(notes)
    remarks = []
    if (file := command["arguments"].get("seeds_file")) and not Path(file).is_file():
        del command["arguments"]["seeds_file"]
        remarks.append(f"{file} is gone, so this goes on with the seeds that the crawl has.")
    return command, remarks


def lacking(name: str) -> str:
    how = f"-s {name}=…" if name.isupper() else f"{flag_of(name)} …"
    return f"The secret in {name} is not remembered. If the crawl still needs it, add {how}"


def _from_format_1(notes: Notes) -> tuple[Command, list[str]]:
    given = {name: value for name, value in notes.identity.items() if value and value != SAMPLE}
    given["max_pages"] = notes.max_pages or "none"
    settings = dict(notes.order_settings)
    if notes.rules:
        depth, allow, deny, images, *limits = notes.rules["admission"]
        given |= {
            "max_depth": "none" if depth is None else depth,
            "allow": allow,
            "deny": deny,
            "images": images,
        }
        names = "URLLENGTH_LIMIT", "URL_MAX_SEGMENTS", "DEPTH_PRIORITY"
        settings |= dict(zip(names, limits, strict=False))
        settings |= dict(zip(GUARD_SETTINGS, notes.rules["guards"], strict=False))
    command = Command(
        spider=given.pop("spider", "ranked"),
        arguments={name: str(value) for name, value in given.items() if value is not None},
        settings={name: _typed(value) for name, value in settings.items()},
        withheld=[],
    )
    return command, [
        "This crawl is from an older Dowser. Its folder knows its order, scope, budget, limits "
        "and guards. For the rest it takes the defaults: a delay of 1 second, no sitemaps, no "
        "rendering, no login and no other settings. Add any of those that it had."
        + (_IS_A_COPY if notes.copy_of else "")
    ]


def _typed(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value, default=str)
