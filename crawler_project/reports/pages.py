"""A saved page as Python programs get it. Each part is read when it is first asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from crawler_project.model import Headers
from crawler_project.page.article import Article, readable
from crawler_project.page.document import Document
from crawler_project.page.metadata import Metadata, read_metadata
from crawler_project.page.sections import Section
from crawler_project.page.selectors import Selectors


def _stated(name: str) -> Any:
    """A field of the user's with that name goes before what the page says."""
    return property(lambda page: page.fields.get(name, getattr(page._statements, name)))


@dataclass(frozen=True)
class Page:
    url: str
    title: str
    path: Path = field(repr=False)
    metadata: dict[str, Any] = field(repr=False)  # its line in pages.jsonl
    fields: dict[str, Any] = field(repr=False)  # those of that line that the user has added
    headers: Headers = field(repr=False)
    _selectors: Selectors = field(repr=False, compare=False)
    _document_of: Callable[[bytes], Document] = field(repr=False, compare=False)
    _read_body: Callable[[], bytes] = field(repr=False, compare=False)
    _find_original: Callable[[], str | None] = field(repr=False, compare=False)

    language = _stated("language")
    published = _stated("published")
    modified = _stated("modified")
    author = _stated("author")
    description = _stated("description")
    structured = _stated("structured")

    def __getattr__(self, name: str) -> Any:
        """Each field of its line is an attribute too."""
        try:
            return vars(self)["metadata"][name]
        except KeyError:
            raise AttributeError(f"A page has no {name!r}.") from None

    @property
    def body(self) -> bytes:
        """This raises `DowserError` if its file is lost or damaged."""
        return self._read_body()

    @property
    def text(self) -> str:
        """This is the main text. It is empty for an image, or a file that cannot be read."""
        return self._read(markdown=False).text

    @property
    def markdown(self) -> str:
        return self._article.markdown

    @property
    def sections(self) -> list[Section]:
        """Each has `headings`, `heading`, `anchor`, `text` and `markdown`."""
        return self._article.sections

    @property
    def duplicate_of(self) -> str | None:
        return self._find_original()

    @cached_property
    def _statements(self) -> Metadata:
        return read_metadata(self._document_of(self.body))

    @cached_property
    def _article(self) -> Article:
        return self._read(markdown=True)

    def _read(self, *, markdown: bool) -> Article:
        document = self._document_of(self.body)
        return readable(document, self._selectors, markdown=markdown) or Article(self.url)
