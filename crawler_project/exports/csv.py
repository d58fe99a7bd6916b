import csv
import json
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from crawler_project.exports.source import Source, whole_file
from crawler_project.model import METADATA
from crawler_project.page.plain_text import spreadsheet_cell

MAX_CELL = 32_000  # Excel's limit


def export(source: Source, path: Path) -> int:
    own = {name: None for page in source.store.pages.saved() for name in page.record.fields}
    text_column = "main_text" if "text" in own else "text"
    columns = [*METADATA, *own, *[text_column] * source.wants_text]
    count = 0
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    with whole_file(path) as file, TextIOWrapper(file, "utf-8-sig", "replace", newline="") as text:
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(_cell, columns))
        for page in source.pages():
            line = page.metadata()
            if source.wants_text and (article := source.article(page, markdown=False)):
                line[text_column] = article.text
            if long := [name for name in columns if len(str(line.get(name))) > MAX_CELL]:
                source.skipped[page.url] = (
                    f"its {long[0]} past {MAX_CELL:,} characters, which a cell cannot hold"
                )
            writer.writerow(_cell(line.get(name)) for name in columns)
            count += 1
    return count


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    return spreadsheet_cell(value[:MAX_CELL] if isinstance(value, str) else value)
