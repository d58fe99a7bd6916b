"""Says the site's text in the browser's language, from the gettext catalogues in `locale/`."""

import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import polib

from crawler_project.messages import Message

CATALOGUES = ("zh-Hans", "zh-Hant")


def choose_language(preferred: Iterable[str]) -> str:
    for subtags in (re.split("[-_]", tag.lower()) for tag in preferred):
        if subtags[0] == "zh":
            is_traditional = {"hant", "tw", "hk", "mo"} & {*subtags} and "hans" not in subtags
            return "zh-Hant" if is_traditional else "zh-Hans"
        if subtags[0] == "en":
            break
    return "en"


@cache
def catalogue(language: str) -> dict[str, str]:
    text = (files(__package__) / "locale" / f"{language}.po").read_text("utf-8")
    return {entry.msgid: entry.msgstr for entry in polib.pofile(text)}


def translate(language: str, text: str, **values: object) -> str:
    if isinstance(text, Message):
        values, text = text.values, text.template
    if language != "en":
        values = {
            k: translate(language, v) if isinstance(v, Message) else v for k, v in values.items()
        }
        text = catalogue(language).get(text, text)
    return text.format(**values) if values else text
