"""Reads an Excel file, with each cell as Excel shows it."""

import warnings
from collections.abc import Iterator
from io import BytesIO
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.styles.numbers import BUILTIN_FORMATS

from crawler_project.page.files.grids import MAX_COLUMNS, MAX_ROWS, compact
from crawler_project.page.files.markup import Contents, table, tag
from crawler_project.page.files.number_formats import shown

# The built-in formats that depend on the language are those of Excel in Chinese.
_CHINESE_FORMATS = {
    'yyyy"年"m"月"': (27, 36, 50, 52, 57),
    'm"月"d"日"': (28, 29, 51, 53, 54, 58),
    "yyyy-mm-dd": (30,),
    'yyyy"年"m"月"d"日"': (31,),
    'h"时"mm"分"': (32, 34, 55),
    'h"时"mm"分"ss"秒"': (33, 35, 56),
}
# openpyxl tells a date from a number by this table, which lacks those of a Chinese Excel.
BUILTIN_FORMATS.update({id_: code for code, ids in _CHINESE_FORMATS.items() for id_ in ids})


def read(body: bytes) -> Contents:
    warnings.simplefilter("ignore")  # of features that it does not read
    book = openpyxl.load_workbook(BytesIO(body), read_only=True, data_only=True, keep_links=False)
    return book.properties.title, _sheets(book)


def _sheets(book: Any) -> Iterator[str]:
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            sheet.reset_dimensions()  # many programs state them wrongly
            rows = (_texts(row) for row in sheet.iter_rows() if row)
            yield tag("h2", sheet.title) + table(compact(islice(filter(any, rows), MAX_ROWS)))


def _texts(row: tuple[Any, ...]) -> list[str]:
    cells = row[:MAX_COLUMNS]
    return ["" if cell.value is None else shown(cell.value, cell.number_format) for cell in cells]
