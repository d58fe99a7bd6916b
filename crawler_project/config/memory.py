"""What a crawl remembers of its command, so that `resume` needs only its folder.

The folder keeps what is harmless from anyone. The user's private record keeps what may name code.
A secret is kept nowhere, and neither is a setting of which Dowser cannot tell.
"""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scrapy.settings import SETTINGS_PRIORITIES, Settings, default_settings

from crawler_project import settings as dowser_settings
from crawler_project.config.arguments import DECLARATIONS, Memory, as_text, flag_of
from crawler_project.config.private_record import PrivateRecord
from crawler_project.config.values import path
from crawler_project.errors import UsageError
from crawler_project.store.notes import Command, Notes
from crawler_project.urls.passwords import hide_passwords

LOGIN_SECRETS = {"seed", "examples", "http_pass", "HTTPAUTH_PASS", "DEFAULT_REQUEST_HEADERS"}
SECRET_SETTINGS = """
    AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN FTP_PASSWORD FTP_USER HTTPAUTH_PASS
    HTTPAUTH_USER MAIL_PASS MAIL_USER TELNETCONSOLE_PASSWORD TELNETCONSOLE_USERNAME
""".split()

_DEFAULTS = vars(default_settings) | vars(dowser_settings)
# Numbers and switches are harmless too, but for those that open a console or unpickle a cache.
_HARMLESS_TEXT = """
    DEFAULT_REQUEST_HEADERS DOWNLOAD_BIND_ADDRESS DOWNLOAD_SLOTS DOWNLOAD_TLS_MAX_VERSION
    DOWNLOAD_TLS_MIN_VERSION DOWNLOADER_CLIENT_TLS_CIPHERS EMBEDDINGS_MODEL HTTPAUTH_DOMAIN
    HTTPERROR_ALLOWED_CODES IMPORTANCE_LOCATION_RULES MULTILINGUAL_MODEL RETRY_HTTP_CODES
    ROBOTSTXT_USER_AGENT SEEDS TRACKING_PARAMETERS USER_AGENT
""".split()
_RUNS_CODE = ("BROWSER_", "HTTPCACHE_", "REMOTE_CONTROL_", "TELNETCONSOLE_")

_NAMED_LIKE_A_SECRET = re.compile(
    r"pass(?!age)|pwd?(?![a-z])|secret|token|key(?!word)|credential|auth(?!or(?!iz))|cookie|"
    r"session|login|bearer|jwt|dsn|(?<![a-z])(?:pin|otp|sid)(?![a-z])",
    re.IGNORECASE,
)
_PLAIN_HEADER = re.compile(r"accept.*|user-agent|referer|from|dnt|cache-control", re.IGNORECASE)
_OF_ONE_RUN = ("_", "FEED", "LOG_", "PROGRESS_")
_LOGIN_IN_URL = re.compile(r"(?<![^\s,])(https?://)?[^\s/?#]*@", re.IGNORECASE)


def command_given(spider: str, arguments: Mapping[str, Any], settings: Settings) -> Command:
    """It holds all that may be remembered, and names the rest as withheld."""
    command = Command(spider=spider, arguments={}, settings={}, withheld=[])
    for name, value in arguments.items():
        if value is not None:
            _add(command, name, _argument_text(name, value), command["arguments"])
    for name, value in settings.copy_to_dict().items():
        if settings.getpriority(name) == SETTINGS_PRIORITIES["cmdline"]:
            _add(command, str(name), _typed(value), command["settings"])
    return command


def _argument_text(name: str, value: object) -> str:
    text = as_text(name, value)
    if name in DECLARATIONS and DECLARATIONS[name].parse is path:
        return str(path(name, text).absolute())
    return text


def _outlasts_a_run(name: str) -> bool:
    if name in DECLARATIONS:
        return DECLARATIONS[name].memory is not Memory.OF_ONE_RUN
    return not name.startswith(_OF_ONE_RUN)


def _add(command: Command, name: str, text: str, values: dict[str, str]) -> None:
    if not _outlasts_a_run(name):
        return
    if values is command["settings"]:
        kept = _setting_without_secrets(name, text)
    else:
        kept = without_secrets(name, text)
    if kept != text:
        command["withheld"].append(name)
    if kept is not None:
        values[name] = kept


def without_secrets(argument: str, text: str) -> str | None:
    """This gives what may be written down of an argument's value."""
    if argument in ("seed", "examples"):
        return _LOGIN_IN_URL.sub(r"\1", text)
    if argument == "store":
        return _store_without_password(text)
    if argument in DECLARATIONS:
        return None if DECLARATIONS[argument].memory is Memory.SECRET else text
    if _NAMED_LIKE_A_SECRET.search(argument) or hide_passwords(text) != text:
        return None
    return text


def _store_without_password(text: str) -> str:
    url = urlsplit(text)
    query = "&".join(part for part in url.query.split("&") if "password=" not in part)
    netloc = re.sub(r"^([^:]*):.*@", r"\1@", url.netloc)
    if (netloc, query) == (url.netloc, url.query):
        return text
    return f"{url.scheme}://{netloc}{url.path}?{query}".rstrip("?")


def _setting_without_secrets(name: str, text: str) -> str | None:
    if name == "SEEDS":
        return without_secrets("seed", text)
    if name == "DEFAULT_REQUEST_HEADERS":
        headers = json.loads(text)
        plain = {key: value for key, value in headers.items() if _PLAIN_HEADER.fullmatch(key)}
        return text if plain == headers else json.dumps(plain)
    if _may_be_secret(name) or hide_passwords(text) != text:
        return None
    return text


def _may_be_secret(setting: str) -> bool:
    return setting not in _DEFAULTS or setting in SECRET_SETTINGS


def _is_harmless(setting: str) -> bool:
    if not _outlasts_a_run(setting) or setting.startswith(_RUNS_CODE):
        return False
    return setting in _HARMLESS_TEXT or isinstance(_DEFAULTS.get(setting), int | float)


def split_off_private(command: Command, record: PrivateRecord) -> Command:
    """This puts the private part in the record, and returns the part for the folder."""
    arguments, settings = command["arguments"], command["settings"]
    public = Command(
        spider=command["spider"],
        arguments={name: text for name, text in arguments.items() if name in DECLARATIONS},
        settings={name: text for name, text in settings.items() if _is_harmless(name)},
        withheld=[],
    )
    own_arguments = {name: text for name, text in arguments.items() if name not in DECLARATIONS}
    code = {name: text for name, text in settings.items() if not _is_harmless(name)}
    public["withheld"] = sorted({*command["withheld"], *own_arguments, *code})
    if "store" in arguments:
        own_arguments["store"] = arguments["store"]
    record.keep(own_arguments, code)
    return public


def recalled(notes: Notes, *, names_store: bool) -> tuple[Command, list[str]]:
    """This gives the command to go on with, and what the user should know of it."""
    stored, record = notes.command, PrivateRecord(notes.uuid)
    if stored is None:
        raise UsageError("This crawl was stopped before it began. Run its command again.")
    if "store" in stored["arguments"] and not names_store:
        _check_store(stored["arguments"]["store"], record)
    command = _joined(stored, record)
    remarks = [stored["remark"]] if "remark" in stored else []
    seeds_file = command["arguments"].get("seeds_file")
    if seeds_file and not Path(seeds_file).is_file():
        del command["arguments"]["seeds_file"]
        remarks.append(f"{seeds_file} is gone, so this goes on with the seeds that the crawl has.")
    return command, remarks


def _joined(stored: Command, record: PrivateRecord) -> Command:
    """The folder may be a stranger's, so only what is harmless is taken from it."""
    arguments = {name: text for name, text in stored["arguments"].items() if _outlasts_a_run(name)}
    private = {name: text for name, text in record.arguments.items() if name != "store"}
    harmless = {name: text for name, text in stored["settings"].items() if _is_harmless(name)}
    withheld = {*stored["withheld"], *(stored["settings"].keys() - harmless.keys())}
    return Command(
        spider=stored["spider"],
        arguments=arguments | private,
        settings=harmless | record.settings,
        withheld=sorted(withheld - private.keys() - record.settings.keys()),
    )


def _check_store(url: str, record: PrivateRecord) -> None:
    if "PGPASSWORD" in os.environ and url != record.arguments.get("store"):
        raise UsageError(
            f"This folder names the database {url}, and nothing here shows that you gave it. "
            "To send it your PGPASSWORD, name it with --store."
        )


def lacking(name: str) -> str:
    """This tells the user of a value that the crawl had, and that this run has not."""
    if not name.isupper():
        cause, how = "may hold a secret, so it is not remembered", f"{flag_of(name)} …"
    elif _may_be_secret(name) or _is_harmless(name):
        cause, how = "may hold a secret, so it is not remembered", f"-s {name}=…"
    else:
        cause, how = "may name code or hold a secret, so it is not taken up", f"-s {name}=…"
    return f"{name} {cause}. If the crawl still needs it, add {how}"


def _typed(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    return value if isinstance(value, str) else json.dumps(value, default=str)
