"""The tantivy index's fields. Text is analysed in Python, so tantivy only splits at spaces."""

from enum import IntEnum
from pathlib import Path

import tantivy


class Standing(IntEnum):
    ORIGINAL = 0
    FIRST_ON_HOST = 1  # a copy, which shows only under site:
    COPY = 2  # not in the index


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_unsigned_field("id", indexed=True, fast=True)
    builder.add_unsigned_field("standing", indexed=True)
    builder.add_bytes_field("stored", stored=True)
    builder.add_text_field("body", tokenizer_name="whitespace")
    for name in "extras", "title", "headings", "anchors":
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    for name in "forms", "names", "sites":
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("address", tokenizer_name="raw", index_option="basic")
    return builder.build()


SCHEMA = _schema()


def open_index(folder: Path) -> tantivy.Index:
    index = tantivy.Index(SCHEMA, str(folder))
    index.config_reader("manual")
    return index
