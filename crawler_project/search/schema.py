"""The fields of the two tantivy indexes, one of pages and one of their sections.

Text is analysed in Python, so tantivy only splits at spaces.
"""

from collections.abc import Callable, Iterable
from enum import IntEnum
from pathlib import Path
from typing import Any

import tantivy
from tantivy import Occur, Query

PAGES, SECTIONS = "pages", "sections"
VECTORS = "vectors"  # their folder outlives a rebuild, since they are slow to make
FURNITURE = "furniture"  # the field for menus, footers and the like

Progress = Callable[[str, Iterable[Any], int, str], Iterable[Any]]  # doing, items, count, unit


class Standing(IntEnum):
    ORIGINAL = 0
    FIRST_ON_HOST = 1  # a copy, which shows only under site:
    COPY = 2  # not in the index
    VARIANT = 3  # a copy with other furniture, by which alone it is found


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in "id", "key":  # the page's id; a hash of its URL, or of the section's text
        builder.add_unsigned_field(name, indexed=True, fast=True)
    builder.add_unsigned_field("standing", indexed=True)
    builder.add_unsigned_field("number", indexed=True, fast=True)  # a section's place in its page
    builder.add_float_field("weight", fast=True)
    builder.add_bytes_field("stored", stored=True)
    for name in "body", FURNITURE:
        builder.add_text_field(name, tokenizer_name="whitespace")
    for name in "extras", "title", "headings", "anchors":
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="freq")
    for name in "forms", "names", "short_names", "sites":
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("address", tokenizer_name="raw", index_option="basic")
    return builder.build()


SCHEMA = _schema()


def open_index(folder: Path) -> tantivy.Index:
    folder.mkdir(exist_ok=True)
    index = tantivy.Index(SCHEMA, str(folder))
    index.config_reader("manual")
    return index


def term(field: str, value: str | int) -> Query:
    return Query.term_query(SCHEMA, field, value, "freq")


def among(field: str, values: Iterable[int]) -> Query:
    return Query.term_set_query(SCHEMA, field, list(values))


def phrase(terms: list[str], field: str = "body") -> Query:
    if len(terms) == 1:
        return term(field, terms[0])
    return Query.phrase_query(SCHEMA, field, list(terms))


def any_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def all_of(queries: Iterable[Query]) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries] or [_EVERYTHING])


def scored(required: Query, scoring: Query) -> Query:
    """What matches `required`, with the score of `scoring` alone."""
    must = Query.const_score_query(required, 0.0)
    return Query.boolean_query([(Occur.Must, must), (Occur.Should, scoring)])


_EVERYTHING = Occur.Must, Query.all_query()
