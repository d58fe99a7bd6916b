"""Reads a date as pages write it. One that could mean two days, such as 03/04/2024, is no date."""

import re
from contextlib import suppress
from datetime import date, datetime
from email.utils import parsedate_to_datetime

EARLIEST, LATEST = 1000, 2200  # years outside these are placeholders

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|"
    r"sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4})"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?"
_FORMS = [
    re.compile(rf"{_WEEKDAY}{form}(?!\d)", re.IGNORECASE)
    for form in (
        rf"{_YEAR}\s*[-/.年]\s*(?P<month>\d\d?)\s*[-/.月]\s*{_DAY}",
        r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)$",
        rf"{_MONTH}\s+{_DAY},?\s+{_YEAR}",
        rf"{_DAY}[\s-]+(?:of\s+)?{_MONTH},?[\s-]+{_YEAR}",
        rf"(?P<day>1[3-9]|[23]\d)[-/.](?P<month>\d\d?)[-/.]{_YEAR}",
        rf"(?P<month>\d\d?)[-/.](?P<day>1[3-9]|[23]\d)[-/.]{_YEAR}",
    )
]
_WITH_A_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d")
_AS_IN_MAIL = re.compile(r"\w{3}, \d\d? \w{3} \d{4} \d\d:")


def iso_date(text: str) -> str | None:
    """This reads the date that the text begins with."""
    text = text.strip()
    found = _with_its_time(text) or _day_in(text)
    is_real = found and EARLIEST <= found.year <= LATEST and str(found)[:10] != "1970-01-01"
    return found.isoformat() if found and is_real else None


def _with_its_time(text: str) -> datetime | None:
    with suppress(ValueError):
        if _WITH_A_TIME.match(text):
            return datetime.fromisoformat(text)
        if _AS_IN_MAIL.match(text):
            return parsedate_to_datetime(text)
    return None


def _day_in(text: str) -> date | None:
    match = next(filter(None, (form.match(text) for form in _FORMS)), None)
    if match is None:
        return None
    name = match["month"].lower()
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3]) + 1
    with suppress(ValueError):
        return date(int(match["year"]), month, int(match["day"]))
    return None
