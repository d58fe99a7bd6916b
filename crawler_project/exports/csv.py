import csv
import json
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from crawler_project.exports.source import Source, whole_file
from crawler_project.model import METADATA, StoredPage
from crawler_project.page.plain_text import spreadsheet_cell

MAX_CELL = 32_000  # Excel's limit


def export(source: Source, path: Path) -> int:
    own = {name: None for page in source.store.pages.saved() for name in page.reading.fields}
    own |= dict.fromkeys(source.selectors.fields)
    text_column = "main_text" if "text" in own else "text"
    columns = [*METADATA, *own, text_column] if source.wants_text else [*METADATA, *own]
    count = 0
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    with whole_file(path) as file, TextIOWrapper(file, "utf-8-sig", "replace", newline="") as text:
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_cell, columns))
        for page in source.pages():
            line = _line(source, page, text_column)
            writer.writerow(_cell(line.get(name)) for name in columns)
            count += 1
    return count


def _line(source: Source, page: StoredPage, text_column: str) -> dict[str, Any]:
    line = source.metadata(page)
    article = source.article(page, markdown=False) if source.wants_text else None
    if article:
        line[text_column] = article.text
    too_long = next((name for name, value in line.items() if len(str(value)) > MAX_CELL), None)
    if too_long:
        source.remarks.append(
            f"Cut the {too_long} of {page.url} at {MAX_CELL:,} characters, to fit it in a cell."
        )
    return line


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    return spreadsheet_cell(value[:MAX_CELL] if isinstance(value, str) else value)
