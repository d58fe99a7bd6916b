from io import BytesIO
from pathlib import Path

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from crawler_project.exports.source import Source, whole_file
from crawler_project.model import Fetch, Headers
from crawler_project.reasons import describe, http_reason
from crawler_project.version import __version__

_OF_THE_TRANSFER = ("content-length", "content-encoding", "transfer-encoding")


def export(source: Source, path: Path) -> int:
    count, redirects = 0, source.store.links.redirects_by_end()
    with whole_file(path) as file:
        writer = WARCWriter(file, gzip=path.suffix == ".gz", warc_version="1.1")
        about = {"software": f"Dowser/{__version__}", "format": "WARC File Format 1.1"}
        writer.write_record(writer.create_warcinfo_record(path.name, about))
        for page, body in source.bodies():
            _write_answer(writer, page.url, page.fetch, body, redirects.get(page.id, []))
            count += 1
        for asset, body in source.assets():
            _write_answer(writer, asset.url, asset.fetch, body, redirects.get(asset.id, []))
    return count


def _write_answer(
    writer: WARCWriter, url: str, fetch: Fetch, body: bytes, redirects: list[tuple[str, str, int]]
) -> None:
    # The body is stored decoded and whole, so the headers must not say otherwise.
    headers = [pair for pair in fetch.headers if pair[0].lower() not in _OF_THE_TRANSFER]
    headers.append(("Content-Length", str(len(body))))
    _write(writer, url, fetch.status, headers, body, fetch.fetched_at)
    for start, target, status in redirects:
        headers = [("Location", target), ("Content-Length", "0")]
        _write(writer, start, status, headers, b"", fetch.fetched_at)


def _write(writer: WARCWriter, url: str, code: int, headers: Headers, body: bytes, at: str) -> None:
    status = f"{code} {describe(http_reason(code))[0]}"
    writer.write_record(
        writer.create_warc_record(
            url,
            "response",
            payload=BytesIO(body),
            length=len(body),
            http_headers=_ExactHeaders(status, headers, protocol="HTTP/1.1"),
            warc_headers_dict={"WARC-Date": at.replace("+00:00", "Z")},
        )
    )


class _ExactHeaders(StatusAndHeaders):  # type: ignore[misc]
    """Writes a header's bytes as they came, where warcio would percent-encode them."""

    def to_ascii_bytes(self, filter_func: object = None) -> bytes:
        return bytes(self.to_bytes(filter_func, encoding="latin-1"))
