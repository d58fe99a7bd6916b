"""PDFs, office files and plain text, each as a title and the HTML of its content."""

import zipfile
from collections.abc import Callable, Iterable, Iterator
from html import escape
from io import BytesIO
from itertools import chain
from typing import Any

from crawler_project.messages import _
from crawler_project.page import media
from crawler_project.page.document import Document
from crawler_project.page.files.isolation import CrashError, IsolatedProcess

MAX_TEXT = 2_000_000  # characters
MAX_UNPACKED, MAX_PARTS = 200 << 20, 10_000
MAX_XML = 50 << 20
MAX_ROWS, MAX_COLUMNS = 20_000, 100
PATIENCE, PATIENCE_PER_MEGABYTE = 30, 5  # seconds
_READER = IsolatedProcess()
_SLIDE_TITLE = './/*[@presentation:class="title"]'

Reading = tuple[str, Iterable[str]]


class UnreadableError(Exception):
    pass


def read_file(document: Document) -> tuple[str, str] | None:
    """None for a kind that has no text, such as an image."""
    kind, body = document.media_type, document.body
    if media.is_plain_text(kind):
        return "", f"<pre>\n{escape(document.source()[:MAX_TEXT])}</pre>"
    if kind != media.PDF and kind not in media.OFFICE:
        return None
    patience = PATIENCE + PATIENCE_PER_MEGABYTE * len(body) / 1e6
    try:
        return _READER.call(patience, _read, kind, body)
    except CrashError:
        raise UnreadableError(_("reading it crashed or took too long")) from None


def _read(kind: str, body: bytes) -> tuple[str, str]:
    try:
        reader = _pdf if kind == media.PDF else _office_reader(media.OFFICE[kind], body)
        title, blocks = reader(body)
        html, size = [], 0
        for block in blocks:
            html.append(block)
            size += len(block)
            if size > 2 * MAX_TEXT:
                break
    except (UnreadableError, MemoryError):
        raise
    except BaseException as error:  # each library has its own, and Rust's panic is no Exception
        raise UnreadableError(
            _("it is damaged or encrypted ({cause})", cause=str(error)[:100])
        ) from None
    return title or "", "".join(html)


def _office_reader(extension: str, body: bytes) -> Callable[[bytes], Reading]:
    if body.startswith(media.COMPOUND_FILE):
        raise UnreadableError(_("it is encrypted, or in an older format"))
    parts = zipfile.ZipFile(BytesIO(body)).infolist()
    xml = sum(part.file_size for part in parts if part.filename.endswith((".xml", ".rels")))
    if (
        len(parts) > MAX_PARTS
        or sum(part.file_size for part in parts) > MAX_UNPACKED
        or xml > MAX_XML
    ):
        raise UnreadableError(_("it is too large when unpacked"))
    return {"docx": _word, "pptx": _slides, "xlsx": _sheets, "ods": _sheets}.get(
        extension, _open_document
    )


def _tag(name: str, text: str, anchor: str = "") -> str:
    named = f' id="{escape(anchor)}"' if anchor else ""
    return f"<{name}{named}>{'<br>'.join(escape(text).splitlines())}</{name}>"


def _table(rows: Iterable[Iterable[Any]]) -> str:
    cells = ("".join(_tag("td", _cell(value)) for value in row) for row in rows)
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"


def _cell(value: Any) -> str:
    return "" if value is None else str(value).removesuffix(".0" * isinstance(value, float))


def _pdf(body: bytes) -> Reading:
    import pypdfium2

    pdf = pypdfium2.PdfDocument(body)

    def pages() -> Iterator[str]:
        for number, page in enumerate(pdf, 1):
            if text := page.get_textpage().get_text_bounded().replace("\r", "").strip():
                yield _tag("h2", f"Page {number}", f"page={number}") + _tag("p", text)
            page.close()

    return pdf.get_metadata_value("Title"), pages()


def _word(body: bytes) -> Reading:
    """python-docx's own text leaves out tracked insertions, fields and content controls."""
    import docx
    from docx.oxml import parse_xml
    from docx.table import Table
    from docx.text.paragraph import Paragraph

    def blocks(container: Any) -> Iterator[str]:
        for block in container.iterchildren("{*}p", "{*}tbl", "{*}sdt", "{*}sdtContent"):
            if block.tag.endswith("}tbl"):
                rows = Table(block, document).rows
                yield _table((_word_text(cell._tc) for cell in row.cells) for row in rows)
            elif block.tag.endswith("}p"):
                style = (getattr(Paragraph(block, document).style, "name", "") or "").lower()
                level = "1" if style == "title" else style.removeprefix("heading ")
                tag = f"h{level}" if level in list("123456") else "li" if "list" in style else "p"
                yield _tag(tag, _word_text(block))
            else:
                yield from blocks(block)

    document = docx.Document(BytesIO(body))
    parts = document.part.package.iter_parts()
    notes = (parse_xml(part.blob) for part in parts if part.content_type.endswith("notes+xml"))
    everything = chain([document.element.body], chain.from_iterable(notes))
    return document.core_properties.title, chain.from_iterable(map(blocks, everything))


def _word_text(element: Any) -> str:
    texts = (
        node.text if node.tag.endswith("}r") else "\n"
        for node in element.iter("{*}r", "{*}p")
        if next(node.iterancestors("{*}del", "{*}moveFrom", "{*}Fallback"), None) is None
    )
    return "".join(text or "" for text in texts).strip()


def _slides(body: bytes) -> Reading:
    import pptx

    def blocks(shapes: Any, title: Any) -> Iterator[str]:
        for shape in shapes:
            if hasattr(shape, "shapes"):
                yield from blocks(shape.shapes, title)
            elif getattr(shape, "has_table", False):
                yield _table((cell.text for cell in row.cells) for row in shape.table.rows)
            elif shape.has_text_frame and shape != title:
                yield from (_tag("p", paragraph.text) for paragraph in shape.text_frame.paragraphs)

    def slides(deck: Any) -> Iterator[str]:
        for number, slide in enumerate(deck.slides, 1):
            title = slide.shapes.title
            yield _tag("h2", (title and title.text) or f"Slide {number}")
            yield from blocks(slide.shapes, title)
            if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
                yield _tag("p", notes.text)

    deck = pptx.Presentation(BytesIO(body))
    return deck.core_properties.title, slides(deck)


def _sheets(body: bytes) -> Reading:
    from lxml import etree
    from python_calamine import CalamineWorkbook

    def sheets(book: Any) -> Iterator[str]:
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name).to_python(nrows=MAX_ROWS)
            yield _tag("h2", name) + _table(row[:MAX_COLUMNS] for row in rows)

    packed = zipfile.ZipFile(BytesIO(body))
    about = [
        packed.read(name) for name in ("docProps/core.xml", "meta.xml") if name in packed.namelist()
    ]
    title = etree.fromstring(about[0]).findtext(".//{*}title") if about else ""
    return title, sheets(CalamineWorkbook.from_filelike(BytesIO(body)))


def _open_document(body: bytes) -> Reading:
    import odfdo

    def blocks(parent: Any) -> Iterator[str]:
        for element in parent.children:
            if element.tag == "draw:page" and not element.get_elements(_SLIDE_TITLE):
                yield _tag("h2", f"Slide {parent.index(element) + 1}")
            if element.tag == "text:h":
                yield _tag(f"h{min(int(element.level or 1), 6)}", element.inner_text)
            elif element.get_attribute("presentation:class") == "title":
                yield _tag("h2", element.inner_text.strip())
            elif element.tag == "text:p":
                yield _tag("li" if parent.tag == "text:list-item" else "p", element.inner_text)
            elif element.tag == "table:table":
                rows = (row.children for row in element.get_elements(".//table:table-row"))
                yield _table((cell.inner_text.strip() for cell in row) for row in rows)
            elif element.tag != "text:tracked-changes":
                yield from blocks(element)

    document = odfdo.Document(BytesIO(body))
    for link in document.body.get_elements(".//text:a"):  # or its text would be Markdown
        link.tag = "text:span"
    return document.meta.title or "", blocks(document.body)
