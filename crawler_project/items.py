"""The item that stands for a saved page, and its safe form in a CSV feed."""

from typing import Any

from scrapy.exporters import CsvItemExporter

from crawler_project.content.plain_text import spreadsheet_cell


class PageItem(dict[str, Any]):
    """A page's line in pages.jsonl. A spider or a pipeline may add fields of its own."""


class SafeCsvExporter(CsvItemExporter):
    """For `-o items.csv`: a page's title must not become a formula."""

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return spreadsheet_cell(super().serialize_field(field, name, value))
