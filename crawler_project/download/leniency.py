"""Rewrites an answer's head as a browser reads it, before aiohttp's strict parser sees it."""

import re
from typing import Any

from aiohttp import ClientPayloadError
from aiohttp.client_proto import ResponseHandler

MAX_HEAD = 512 << 10  # twice what Chromium allows

_END = re.compile(rb"\n\r?\n")
_STATUS = re.compile(rb"[^\n]{0,4}?HTTP/?(1\.0)?[\d.]*[ \t]+(\d{3})", re.IGNORECASE)
_FOLD = re.compile(rb"\r?\n[ \t]+")
_FIELD = re.compile(rb"^([!#-'*+.^-`|~\w-]+)[ \t]*:(.*)", re.MULTILINE)
_CONTROLS_TO_SPACES = bytes.maketrans(bytes([*range(32), 127]), b" " * 33)


def tidy_head(head: bytes) -> tuple[int, bytes]:
    """Its status and a strict form of it, or 0 and itself if it is not HTTP."""
    status = _STATUS.match(head)
    if not status:
        return 0, head
    lines = [b"HTTP/%b %b OK" % (status[1] or b"1.1", status[2])]
    lengths, chunked = set[bytes](), False
    for name, value in _FIELD.findall(_FOLD.sub(b" ", head), status.end()):
        key = name.lower()
        if key == b"content-length":
            lengths.update(n for part in value.split(b",") if (n := part.strip()).isdigit())
        elif key == b"transfer-encoding":
            chunked |= b"chunked" in value.lower()
        else:
            lines.append(b"%b: %b" % (name, value.translate(_CONTROLS_TO_SPACES).strip()))
    # Lengths that disagree are left for the parser to refuse, as a browser does.
    framing = [b"Content-Length: " + length for length in lengths]
    lines += [b"Transfer-Encoding: chunked"] if chunked else framing
    return int(status[2]), b"\r\n".join(lines) + b"\r\n\r\n"


class LenientProtocol(ResponseHandler):
    _head: bytes | None = None  # so far, while one is awaited
    requests = 0  # that have been sent on this connection

    def set_response_params(self, **parameters: Any) -> None:
        self._head = b""
        self.requests += 1
        super().set_response_params(**parameters)

    def connection_lost(self, exc: BaseException | None) -> None:
        """aiohttp would take a reset for the end of a body that states no length."""
        if isinstance(exc, OSError) and self._payload and not self._payload.is_eof():
            self._payload.set_exception(ClientPayloadError("the connection was reset"))
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        while self._head is not None and data:
            data = (self._head + data).lstrip()
            end = _END.search(data, 0, MAX_HEAD)
            if not end:
                self._head, data = (data, b"") if len(data) < MAX_HEAD else (None, data)
                self._reschedule_timeout()
                break
            (status, head), data = tidy_head(data[: end.end()]), data[end.end() :]
            self._head = b"" if 100 <= status < 200 else None
            if self._head is None:
                super().data_received(head)  # apart, so that junk after the body spoils nothing
        super().data_received(data)
