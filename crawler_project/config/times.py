"""Spans of time and moments, as people type them."""

import re
from datetime import UTC, datetime, timedelta

from crawler_project.errors import UsageError
from crawler_project.messages import _

_SPAN = re.compile(r"(\d{1,6}(?:\.\d+)?)\s*([smhdw])", re.IGNORECASE)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 7 * 86_400}


def parse_span(text: str) -> timedelta | None:
    match = _SPAN.fullmatch(text.strip())
    return timedelta(seconds=float(match[1]) * _SECONDS[match[2].lower()]) if match else None


def parse_moment(text: str) -> str:
    """This gives the form that is stored. With no zone it is in UTC, as Dowser's times are."""
    span = parse_span(text)
    try:
        moment = (
            datetime.now(UTC) - span if span is not None else datetime.fromisoformat(text.strip())
        )
        return (
            moment.replace(tzinfo=moment.tzinfo or UTC)
            .astimezone(UTC)
            .isoformat(timespec="milliseconds")
        )
    except (ValueError, OverflowError):
        raise UsageError(
            _(
                "“{text}” is no date, time or age. Try 2025-01-31, 2025-01-31T09:00 or 7d.",
                text=text[:100],
            )
        ) from None
