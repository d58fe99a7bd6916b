"""Which charset a browser would pick for a body, by the HTML and Encoding standards."""

import codecs
import re

import webencodings

DETECT_WINDOW = 200_000

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16le", codecs.BOM_UTF16_BE: "utf-16be"}
# The web's charsets are supersets of the Python codecs with the same names.
_SUPERSETS = {"gbk": "gb18030", "big5": "cp950", "shift_jis": "cp932", "euc-kr": "cp949"}
_SECOND_CHANCE = {"cp950": "big5hkscs", "euc_jp": "euc_jis_2004"}
_PYTHONS_NAMES = {"cp932": "sjis", "shift_jis": "sjis", "cp949": "euc-kr", "cp874": "tis-620"}
_DECLARED_MEANS = {"utf-16le": "utf-8", "utf-16be": "utf-8", "x-user-defined": "windows-1252"}

_ATTRIBUTE = rb"""[\s/]*+([^\s/>][^\s/>=]*+)(?:\s*+=\s*+("[^"]*+"?|'[^']*+'?|[^\s>]*+))?"""
_ATTRIBUTES = re.compile(_ATTRIBUTE)
_TAGS = (
    rb"<!(?=--).*?(?:-->|\Z)"
    rb"|<meta(?=[\s/])(?P<meta>(?:%b)*+)[\s/]*+(?P<closed>>)?"
    rb"|</?[a-z][^\s>]*+(?:%b)*+"
    rb"|<[!/?][^>]*+" % (_ATTRIBUTE, _ATTRIBUTE)
)
_RAW_TEXT = rb"<(?P<raw>script|style|title|textarea)[\s>].*?(?:</(?P=raw)|\Z)|"
# The standard's prescan of the first bytes, then the parser's view, which obeys a later <meta>.
_SCANS = [
    (re.compile(_TAGS, re.IGNORECASE | re.DOTALL), 1024),
    (re.compile(_RAW_TEXT + _TAGS, re.IGNORECASE | re.DOTALL), 65_536),
]
_IN_CONTENT = re.compile(r"""charset\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s;"'][^\s;]*)|)""", re.I)
_XML = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
_NON_ASCII = re.compile(rb"[\x80-\xff]")


def choose_charset(body: bytes, content_type: str, *, markup: bool) -> str:
    for bom, name in _BOMS.items():
        if body.startswith(bom):
            return name
    return _named_in(content_type) or (markup and _declared(body)) or _detected(body)


def python_codec(charset: str) -> str:
    if charset in _SUPERSETS:
        return _SUPERSETS[charset]
    name: str = webencodings.lookup(charset).codec_info.name
    return "cp1252" if name in ("x-user-defined", "replacement") else name


def decode(body: bytes, charset: str) -> str:
    codec = python_codec(charset)
    errors = "replace" if codec.startswith("utf") else _error_handler(codec)
    return body.decode(codec, errors).removeprefix("\ufeff")


def _error_handler(codec: str) -> str:
    """Registers, and names, a handler for the bytes that browsers know and Python does not."""

    def handle(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeDecodeError)
        pair = bytes(error.object[error.start : error.start + 2])
        if codec == "gb18030" and pair[0] == 0x80:
            return "€", error.start + 1
        if codec in _SECOND_CHANCE and "\ufffd" not in (
            text := pair.decode(_SECOND_CHANCE[codec], "replace")
        ):
            return text, error.start + 2
        # An ASCII byte after a bad lead byte may be markup, so it is read again.
        is_pair = error.encoding != "charmap" and len(pair) == 2 and pair[1] >= 0x80
        return "\ufffd", error.start + 1 + is_pair

    codecs.register_error(f"dowser-{codec}", handle)
    return f"dowser-{codec}"


def _label(label: str) -> str | None:
    encoding = webencodings.lookup(label) if label.isascii() else None
    # The "replacement" charset would blank the page, so another clue is better.
    return None if encoding is None or encoding.name == "replacement" else str(encoding.name)


def _named_in(content: str) -> str | None:
    match = _IN_CONTENT.search(content)
    return _label(match[1] or match[2] or match[3] or "") if match else None


def _declared(body: bytes) -> str | None:
    tags = (tag for scan, window in _SCANS for tag in scan.finditer(body, 0, window))
    name = next(filter(None, (_from_meta(tag["meta"]) for tag in tags if tag["closed"])), None)
    if not name and (xml := _XML.match(body, 0, 1024)):
        name = _label(xml[1].decode())
    return _DECLARED_MEANS.get(name, name) if name else None


def _from_meta(source: bytes) -> str | None:
    attributes: dict[bytes, str] = {}
    for key, value in _ATTRIBUTES.findall(source):
        unquoted = value[1:-1] if value[:1] in (b'"', b"'") else value
        attributes.setdefault(key.lower(), unquoted.decode("latin-1"))
    if b"charset" in attributes:
        return _label(attributes[b"charset"])
    if attributes.get(b"http-equiv", "").lower() == "content-type":
        return _named_in(attributes.get(b"content", ""))
    return None


def _detected(body: bytes) -> str:
    first = _NON_ASCII.search(body)
    if first is None:
        return "iso-2022-jp" if b"\x1b$B" in body else "windows-1252"
    start = max(0, first.start() - 16)
    sample = body[start : start + DETECT_WINDOW]
    text = sample.decode("utf-8", "replace")
    # Legacy text is almost never valid UTF-8, while UTF-8 often has a stray bad byte.
    if text.count("\ufffd") * 10 <= len(text) - len(text.encode("ascii", "ignore")):
        return "utf-8"
    import chardet

    guess = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"] or ""
    return _label(_PYTHONS_NAMES.get(guess.lower(), guess.replace("_", "-"))) or "windows-1252"
