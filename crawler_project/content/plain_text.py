"""Keeps crawled text from being acted on by what shows it."""

import re
from typing import Any

_TERMINAL_CODES = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_FORMULA = re.compile(r"[\t\r]|\s*[=+@＝＋－＠-]")


def terminal_text(text: str) -> str:
    return _TERMINAL_CODES.sub("\ufffd", text)


def spreadsheet_cell(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
