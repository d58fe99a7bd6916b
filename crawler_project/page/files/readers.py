"""PDFs, office files and plain text, each as a title and the HTML of its content."""

import zipfile
from html import escape
from importlib import import_module
from io import BytesIO

from crawler_project.details import Detail, DetailedError
from crawler_project.page import media
from crawler_project.page.document import Document
from crawler_project.page.files.isolation import CrashError, IsolatedProcess

MAX_TEXT = 2_000_000  # characters
MAX_HTML = 8 * MAX_TEXT  # a sheet's markup is longer than its text
MAX_UNPACKED, MAX_PARTS = 200 << 20, 10_000
MAX_XML = 50 << 20
PATIENCE, PATIENCE_PER_MEGABYTE = 30, 5  # seconds
_READER = IsolatedProcess()
_MODULES = {"docx": "word", "pptx": "slides", "xlsx": "sheets"}  # the rest are OpenDocument


class UnreadableError(DetailedError):
    pass


def read_file(document: Document) -> tuple[str, str] | None:
    """None for a kind that has no text, such as an image."""
    kind, body = document.media_type, document.body
    if media.is_plain_text(kind):
        text = document.source()[: 2 * MAX_TEXT]  # more than is kept, so that the cut is noticed
        return "", f"<pre>\n{escape(text)}</pre>"
    if kind != media.PDF and kind not in media.OFFICE:
        return None
    patience = PATIENCE + PATIENCE_PER_MEGABYTE * len(body) / 1e6
    try:
        return _READER.call(patience, _read, kind, body)
    except CrashError:
        raise UnreadableError(Detail.READER_CRASHED.of()) from None


def _read(kind: str, body: bytes) -> tuple[str, str]:
    try:
        module = "pdf" if kind == media.PDF else _office_module(media.OFFICE[kind], body)
        title, blocks = import_module(f"crawler_project.page.files.{module}").read(body)
        html, size = [], 0
        for block in blocks:
            html.append(block)
            size += len(block)
            if size > MAX_HTML:
                break
    except (UnreadableError, MemoryError):
        raise
    except Exception as error:  # each library has its own
        raise UnreadableError(Detail.READER_FAILED.of(error=str(error)[:100])) from None
    return title or "", "".join(html)


def _office_module(extension: str, body: bytes) -> str:
    if body.startswith(media.COMPOUND_FILE):
        raise UnreadableError(Detail.ENCRYPTED.of())
    parts = zipfile.ZipFile(BytesIO(body)).infolist()
    xml = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
    if (
        len(parts) > MAX_PARTS
        or sum(part.file_size for part in parts) > MAX_UNPACKED
        or xml > MAX_XML
    ):
        raise UnreadableError(Detail.TOO_LARGE_UNPACKED.of())
    return _MODULES.get(extension, "open_document")
