"""Runs a spider's `extract`: on a page that has just come, or again on those that are kept."""

import inspect
import logging
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from crawler_project.errors import UsageError, UserCode
from crawler_project.model import METADATA, BodyReader, StoredPage
from crawler_project.page import media
from crawler_project.page.charsets import python_codec
from crawler_project.run.attempt import scrapy_headers
from crawler_project.store.store import Store
from crawler_project.urls.filenames import short_hash

logger = logging.getLogger(__name__)

Extract = Callable[[Response], Mapping[str, Any]]


class Extraction:
    def __init__(self, store: Store, extract: Extract | None) -> None:
        """`extract` is None if the spider has none of its own."""
        self._store, self._extract = store, extract
        self._remarked: set[str] = set()

    def add_fields(self, page: StoredPage, response: Response) -> None:
        if self._extract is None:
            return
        with UserCode(self._extract.__qualname__):
            returned = self._extract(response) or {}
            if not isinstance(returned, Mapping):
                raise TypeError(f"extract must return a dict, and gave a {type(returned).__name__}")
        fields = dict(returned)
        for name in sorted(fields.keys() & METADATA):
            del fields[name]
            if name not in self._remarked:
                self._remarked.add(name)
                logger.warning("extract's field %r is dropped: Dowser has one of that name.", name)
        page.reading.fields = fields | page.reading.fields
        known = self._store.notes.extracted
        if not fields.keys() <= set(known):
            self._store.note(extracted=list(dict.fromkeys([*known, *fields])))

    def note_its_code(self) -> None:
        notes, code = self._store.notes, self._code()
        if notes.extract_code is None or not self._store.pages.count():
            self._store.note(extract_code=code)
        elif code and code != notes.extract_code:
            logger.warning(
                "The spider's file has changed, and the saved pages have their old fields. "
                "To renew them with no fetch, resume with --extract-again."
            )

    def _code(self) -> str:
        file = Path(inspect.getfile(inspect.unwrap(self._extract))) if self._extract else None
        return short_hash(file.read_text("latin-1")) if file and file.is_file() else ""

    def again(self, body_of: BodyReader) -> None:
        """Fields that a pipeline or `--field` has added stay."""
        store = self._store
        if self._extract is None:
            raise UsageError("extract_again needs a spider of your own that has an extract.")
        with store.edit():
            old, chosen = set(store.notes.extracted), store.notes.selectors.get("fields", {})
            for page in filter(None, map(store.pages.latest, store.pages.ids())):
                body = body_of(page) if page.reading.content_type in media.HTML else None
                if body is not None:
                    before = page.reading.fields
                    page.reading.fields = {name: before[name] for name in chosen if name in before}
                    self.add_fields(page, _response_of(page, body))
                    for name in [name for name in before if name not in old]:
                        page.reading.fields.setdefault(name, before[name])
                    store.versions.replace(page.id, page.fetch.number, page.fetch, page.reading)
            store.note(listing=None, extract_code=self._code())
            store.count("revision")


def _response_of(page: StoredPage, body: bytes) -> Response:
    request = Request(page.url, meta={"depth": page.depth})
    encoding = python_codec(page.reading.charset or "utf-8")
    headers = scrapy_headers(page.fetch.headers)
    return HtmlResponse(
        page.url, page.fetch.status, headers, body, encoding=encoding, request=request
    )
