"""What kind of thing a body is, whatever its server calls it."""

import re

HTML = frozenset({"text/html", "application/xhtml+xml"})
CSS = "text/css"
PDF = "application/pdf"
BINARY = "application/octet-stream"

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_OPEN_XML, _OPEN_DOCUMENT = (
    f"application/vnd.{name}" for name in ("openxmlformats-officedocument", "oasis.opendocument")
)
OFFICE = {
    f"{_OPEN_XML}.wordprocessingml.document": "docx",
    f"{_OPEN_XML}.presentationml.presentation": "pptx",
    f"{_OPEN_XML}.spreadsheetml.sheet": "xlsx",
    f"{_OPEN_DOCUMENT}.text": "odt",
    f"{_OPEN_DOCUMENT}.presentation": "odp",
    f"{_OPEN_DOCUMENT}.spreadsheet": "ods",
}

_PARTS = (b"word/document", b"ppt/presentation.xml", b"xl/workbook.xml")
_MISLABELS = (
    "application/zip",
    "application/x-zip-compressed",
    "application/msword",
    "application/vnd.ms-",
)
_UNINFORMATIVE = {BINARY, "unknown/unknown", "application/unknown", "binary/octet-stream", ""}
_FOR_DOWNLOAD = re.compile(r"download|attachment|/(?:x-)?(?:binary|file|save)$|x-octet")
_PDF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,100}%PDF-")  # a script may print a blank first
_CODE_FOR_BROWSERS = {CSS, "text/javascript"}
_TYPE = re.compile(r"(?:^|,)\s*([\w.+-]+/[\w.+-]+)\s*(?=[;,]|$|\s)", re.ASCII)
_SIGNATURES = {
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    b"PK\x03\x04": "application/zip",
    b"\x1f\x8b\x08": "application/gzip",
}
_MAGIC = tuple(_SIGNATURES)
_HTML_START = re.compile(
    rb"\s*<(?:!--|(?:!doctype\s+html|html|head|script|iframe|h1|div|font|table|a|style|title|b|"
    rb"body|br|p|meta|frameset)[\s>])",
    re.IGNORECASE,
)
_XHTML_ROOT = re.compile(rb"<html[^>]*http://www\.w3\.org/1999/xhtml")
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")


def media_type(content_type: str, body: bytes) -> str:
    """The label if it is believable, else what the first bytes show (after MIME Sniffing)."""
    labels = _TYPE.findall(content_type)
    label: str = labels[-1].lower() if labels else ""
    is_for_download = bool(_FOR_DOWNLOAD.search(label))
    says_nothing = is_for_download or label in _UNINFORMATIVE
    if signed := _by_signature(label, body, says_nothing=says_nothing):
        return signed
    if label in ("text/xml", "application/xml") and _XHTML_ROOT.search(body, 0, 1024):
        return "application/xhtml+xml"
    if not says_nothing:
        return label
    return _sniffed(label, body) or (label if is_for_download else BINARY)


def _by_signature(label: str, body: bytes, *, says_nothing: bool) -> str | None:
    if _PDF_START.match(body):
        return PDF
    is_doubtful = says_nothing or label in ("text/html", "text/plain")
    office = _office_type(body) if is_doubtful or label.startswith(_MISLABELS) else None
    if office or not (is_doubtful and body.startswith(_MAGIC)):
        return office
    return next(kind for magic, kind in _SIGNATURES.items() if body.startswith(magic))


def _office_type(body: bytes) -> str | None:
    """An OpenDocument file has its type at its start, and a zip's names are at its end."""
    if not body.startswith(b"PK\x03\x04"):
        return None
    declared = (kind for kind in OFFICE if kind.encode() in body[:200])
    parts = zip(OFFICE, _PARTS, strict=False)
    return next(declared, None) or next((k for k, part in parts if part in body[-200_000:]), None)


def _sniffed(label: str, body: bytes) -> str | None:
    start = body[:1024].removeprefix(b"\xef\xbb\xbf")
    if start.startswith((b"\xff\xfe", b"\xfe\xff")):
        start = start.decode("utf-16", "ignore").encode()
    if _HTML_START.match(start) or _XHTML_ROOT.search(start):
        return "text/html"
    if start.lstrip().startswith(b"<?xml"):
        return "text/xml"
    return None if label == BINARY or _CONTROL_BYTES.search(start) else "text/plain"


def is_markup(kind: str) -> bool:
    return kind in HTML or kind.endswith(("/xml", "+xml"))


def is_script(kind: str) -> bool:
    return kind.endswith(("javascript", "ecmascript"))


def is_text(kind: str) -> bool:
    return kind.startswith("text/") or is_markup(kind) or kind.endswith(("json", "javascript"))


def is_plain_text(kind: str) -> bool:
    """Text that is meant to be read as it stands."""
    return kind.startswith("text/") and not is_markup(kind) and kind not in _CODE_FOR_BROWSERS


def has_text(kind: str) -> bool:
    return kind in HTML or kind == PDF or kind in OFFICE or is_plain_text(kind)
