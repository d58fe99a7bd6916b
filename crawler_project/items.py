"""The item that stands for a saved page, and its form in a CSV feed."""

import json
from io import BytesIO
from tempfile import TemporaryFile
from typing import Any

from itemadapter import ItemAdapter
from scrapy.exporters import CsvItemExporter

from crawler_project.page.plain_text import spreadsheet_cell


class PageItem(dict[str, Any]):
    """A page's line in pages.jsonl. A spider or a pipeline may add fields of its own."""


class SafeCsvExporter(CsvItemExporter):
    """Its columns are the fields of all items, and no crawled text becomes a formula.

    Rows are written as they come, and once more at the end if a later item brought a new field.
    Where that cannot be done, as in a pipe, they all wait for the end.
    """

    def __init__(self, file: BytesIO, **options: Any) -> None:
        super().__init__(file, **options)
        self._start = file.tell() if file.seekable() else None
        self._columns: dict[str, None] = {}
        self._written_columns = 0
        self._rows = TemporaryFile("w+", encoding="ascii")  # noqa: SIM115

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return spreadsheet_cell(super().serialize_field(field, name, value))

    def export_item(self, item: Any) -> None:
        if self.fields_to_export:
            super().export_item(item)
            return
        self._columns |= dict.fromkeys(ItemAdapter(item).field_names())
        row = {name: self._cell(value) for name, value in self.get_serialized_fields(item)}
        print(json.dumps(row), file=self._rows)
        if self._start is not None:
            if not self._written_columns:
                self._write_header()
            self._write_row(row)

    def finish_exporting(self) -> None:
        with self._rows:
            if len(self._columns) > self._written_columns:
                self._write_all()
        super().finish_exporting()

    def _write_all(self) -> None:
        if self._start is not None:
            self.stream.seek(self._start)
            self.stream.truncate()
        self._write_header()
        self._rows.seek(0)
        for line in self._rows:
            self._write_row(json.loads(line))

    def _write_header(self) -> None:
        self._written_columns = len(self._columns)
        if self.include_headers_line:
            self.csv_writer.writerow(self._columns)

    def _write_row(self, row: dict[str, Any]) -> None:
        self.csv_writer.writerow(row.get(name) for name in self._columns)

    def _cell(self, value: object) -> object:
        """A CSV writer shows any other value as its text."""
        if isinstance(value, bytes):
            return value.decode(self.encoding or "utf-8")
        return value if value is None or isinstance(value, int | float) else str(value)
