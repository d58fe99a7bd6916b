"""A sheet's cells, at a cost that follows its text and not its extent."""

from collections.abc import Iterable

MAX_ROWS, MAX_COLUMNS = 20_000, 100


def compact(rows: Iterable[list[str]]) -> list[list[str]]:
    """This drops the empty rows, and the empty cells at the end of each."""
    kept = []
    for row in rows:
        end = len(row)
        while end and not row[end - 1]:
            end -= 1
        if end:
            kept.append(row[:end])
    return kept
