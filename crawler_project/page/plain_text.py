"""Keeps crawled text from being acted on by what shows it."""

import json
import re
from typing import Any

_TERMINAL_CODES = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
_FORMULA = re.compile(r"[\t\r]|\s*[=+@＝＋－＠-]")
_to_json = json.JSONEncoder(ensure_ascii=False, default=str).encode
_LINE_BREAKS = re.compile("[\\x7f-\\x9f\\u2028\\u2029]")


def terminal_text(text: str) -> str:
    return _TERMINAL_CODES.sub("\ufffd", text)


def spreadsheet_cell(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def json_line(value: object) -> bytes:
    """Chinese stays readable, while what a terminal or a line splitter acts on is escaped."""
    text = _to_json(value)
    text = _LINE_BREAKS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
    return text.encode(errors="replace") + b"\n"
