"""Undoes a Content-Encoding within a size limit, and never passes off a part as the whole."""

import sys
import zlib

import brotli

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPTED = "gzip, deflate, br, zstd"
GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_MAX_LAYERS = 4


class TooLargeError(Exception):
    pass


class CorruptError(Exception):
    pass


def compress(body: bytes) -> tuple[str, bytes]:
    """This gives the name of an encoding, and the body in it."""
    return "zstd", zstd.compress(body)


def decompress(body: bytes, content_encoding: str, limit: int) -> bytes:
    """A label that names no compression, or that the body plainly belies, is ignored."""
    for name in reversed(content_encoding.lower().split(",")[-_MAX_LAYERS:]):
        try:
            body = _undo(name.strip(), body, limit)
        except (zlib.error, brotli.error, zstd.ZstdError) as error:
            if not body.lstrip().startswith(b"<"):
                raise CorruptError(str(error)) from None
        if len(body) > limit:
            raise TooLargeError
    return body


def _has_zlib_header(body: bytes) -> bool:
    return body[0] & 0x0F == 8 and body[0] < 0x80 and int.from_bytes(body[:2]) % 31 == 0


def _inflate(body: bytes, limit: int) -> bytes:
    inflater = zlib.decompressobj(zlib.MAX_WBITS if _has_zlib_header(body) else -zlib.MAX_WBITS)
    plain = inflater.decompress(body, limit + 1)
    if not inflater.eof and len(plain) <= limit:
        raise zlib.error("the stream ends early")
    return plain


def _undo(name: str, body: bytes, limit: int) -> bytes:
    if not body:
        return body
    if name in ("gzip", "x-gzip", "deflate") and body.startswith(GZIP_MAGIC):
        return _members(body, GZIP_MAGIC, limit)
    if name == "zstd" and body.startswith(_ZSTD_MAGIC):
        return _members(body, _ZSTD_MAGIC, limit)
    if name == "deflate" or (name == "gzip" and _has_zlib_header(body)):
        return _inflate(body, limit)
    if name == "br":
        return _unbrotli(body, limit)
    return body


def _members(body: bytes, magic: bytes, limit: int) -> bytes:
    """Both gzip and zstd allow several streams in a row."""
    parts: list[bytes] = []
    while body.startswith(magic):
        reader = zlib.decompressobj(31) if magic == GZIP_MAGIC else zstd.ZstdDecompressor()
        parts.append(reader.decompress(body, limit + 1))
        limit -= len(parts[-1])
        if limit < 0 or len(parts) > 1000:
            raise TooLargeError
        if not reader.eof:
            raise CorruptError("the stream ends early")
        body = reader.unused_data
    return b"".join(parts)


def _unbrotli(body: bytes, limit: int) -> bytes:
    reader = brotli.Decompressor()
    parts: list[bytes] = []
    while not reader.is_finished():
        parts.append(reader.process(b"" if parts else body, output_buffer_limit=1 << 20))
        limit -= len(parts[-1])
        if limit < 0:
            raise TooLargeError
        if not parts[-1] and not reader.is_finished():
            raise brotli.error("the stream ends early")
    return b"".join(parts)
