"""A copy of the site that opens from `index.html`, with no server and no network."""

import posixpath
from base64 import b64encode
from functools import partial
from html import escape
from pathlib import Path
from urllib.parse import quote

from selectolax.lexbor import LexborHTMLParser

from crawler_project.exports import site_modules
from crawler_project.exports.ledger import export_folder
from crawler_project.exports.site_names import ELSEWHERE, Names
from crawler_project.exports.source import Source
from crawler_project.model import StoredPage, header
from crawler_project.page import media
from crawler_project.page.copying import copy_drawing, copy_page, copy_style_sheet
from crawler_project.page.document import Document
from crawler_project.page.references import text_of
from crawler_project.page.slots import Use
from crawler_project.store.copies import Copies
from crawler_project.store.referrals import Asset

FRONT_PAGE = "index.html"
SMALL_DRAWING = 16 << 10  # bytes

_MODULES = f"{ELSEWHERE}/{site_modules.FILE}"
_SVG = "image/svg+xml"
_UNSEEN = '<div style="position:absolute;width:0;height:0;overflow:hidden">'
# This stops what cannot be rewritten: the addresses that scripts make up.
_HEAD = """<meta charset="utf-8"><meta http-equiv="Content-Security-Policy"
content="default-src 'self' file: data: blob: 'unsafe-inline' 'unsafe-eval'">"""


def export(source: Source, path: Path) -> int:
    site, count = _Site(source), 0
    with export_folder(source, path, "site") as folder:
        for page in source.pages():
            name, document = site.names[page.id], source.document(page)
            folder.keep(name)
            if document:
                count += folder.write(name, site.content_of(page, document, name), page.url)
        for asset, body in source.assets():
            name, document = site.names[asset.id], Document(asset.url, asset.fetch.headers, body)
            folder.write(name, site.content_of(asset, document, name), asset.url)
        folder.write(FRONT_PAGE, site.front_page(), "the front page")
        if loader := site.modules.loader():
            folder.write(_MODULES, loader, "the module scripts")
    if not source.store.notes.assets:
        source.remarks.append(
            "The crawl has no assets, so the copy has no styles or images. "
            "To add them, resume it with --assets, and export it again."
        )
    return count


class _Site:
    def __init__(self, source: Source) -> None:
        self._source, self._store, self._copies = source, source.store, Copies(source.store)
        self.modules = site_modules.Modules(self._saved_asset)
        names = Names()
        self.names = {
            p.id: names.new(p.url, p.reading.content_type) for p in self._store.pages.saved()
        }
        for asset, body in source.assets():
            self.names[asset.id] = names.new(asset.url, _type_of(asset, body))
        lost = {p.id for p in self._store.pages.saved() if source.folder.whole_body(p) is None}
        self._written = self.names.keys() - lost

    def content_of(self, saved: StoredPage | Asset, document: Document, name: str) -> bytes:
        if document.is_html:
            return self._page(document, name, is_rendered=saved.fetch.rendered)
        if document.media_type == media.CSS:
            return copy_style_sheet(document, partial(self._locate_in_a_sheet, name))
        if document.media_type == _SVG:
            return copy_drawing(document.body)
        if media.is_script(document.media_type) or media.is_plain_text(document.media_type):
            # No header tells its charset any more.
            return document.body if document.body.isascii() else _with_a_mark(document)
        return document.body

    def _locate(self, name: str, url: str, use: Use) -> str | None:
        found = self._copies.find(url, use)
        if found is None or found.id not in self._written:
            return None
        return _relative(name, self.names[found.id])

    def _locate_in_a_sheet(self, name: str, url: str, use: Use) -> str | None:
        """Icons are often masks, which a browser refuses to load from a local file."""
        found = self._copies.find(url, use)
        is_small = found and found.fetch.bytes <= SMALL_DRAWING
        drawing = self._saved_asset(url) if is_small else None
        if drawing and drawing.media_type == _SVG:
            return f"data:{_SVG};base64,{b64encode(drawing.body).decode()}"
        return self._locate(name, url, use)

    def _saved_asset(self, url: str) -> Document | None:
        found = self._copies.find(url, Use.ASSET)
        if isinstance(found, Asset):
            body = self._store.versions.body(found.id, found.fetch.sha256)
            return Document(found.url, found.fetch.headers, body or b"")
        return self._source.document(found) if found else None

    def _page(self, document: Document, name: str, *, is_rendered: bool) -> bytes:
        tree, head = document.parse(), _HEAD
        self._take_in_sprites(document, tree)
        # A rendered page's scripts have done their work, and with no server they would undo it.
        if not is_rendered and self.modules.take_over(document, tree):
            head += f'<script src="{_relative(name, _MODULES)}"></script>'
        copy = copy_page(document, tree, partial(self._locate, name), runs_scripts=not is_rendered)
        copy.add_to_head(head)
        if document.limit:
            self._source.remarks.append(f"Only the start of {document.url} is in the copy.")
        return copy.html().encode(errors="replace")

    def _take_in_sprites(self, document: Document, tree: LexborHTMLParser) -> None:
        """A browser refuses to <use> a part of another local file."""
        sprites: dict[str, Document | None] = {}
        for node in tree.css("svg use"):
            for attribute in node.attributes.keys() & {"href", "xlink:href"}:
                file, _, part = (node.attributes[attribute] or "").partition("#")
                url = document.resolve(file) if file and part else None
                if url and url not in sprites:
                    sprites[url] = self._saved_asset(url)
                if url and sprites[url]:
                    node.attrs[attribute] = f"#{part}"
        for sprite in filter(None, sprites.values()):
            holder = LexborHTMLParser(_UNSEEN + text_of(sprite)).css_first("div")
            if tree.body and holder:
                tree.body.insert_child(holder)

    def front_page(self) -> bytes:
        """It is the seed, or a list if the crawl has not just one saved page to start from."""
        ends = {self._store.urls.end_of(seed).id for seed in self._store.urls.seeds()}
        page = self._store.pages.get(ends.pop()) if len(ends) == 1 else None
        document = self._source.document(page) if page else None
        if page and document and document.is_html:
            return self.content_of(page, document, FRONT_PAGE)
        items = "".join(
            f'<li><a href="{quote(self.names[page.id])}">'
            f"{escape(page.reading.title or page.url)}</a>\n"
            for page in self._store.pages.saved()
            if page.id in self._written
        )
        listing = (
            f"<!DOCTYPE html>{_HEAD}<title>Saved pages</title><h1>Saved pages</h1><ul>{items}</ul>"
        )
        return listing.encode(errors="replace")


def _type_of(asset: Asset, body: bytes) -> str:
    return media.media_type(header(asset.fetch.headers, "content-type") or "", body)


def _with_a_mark(document: Document) -> bytes:
    return text_of(document).encode("utf-8-sig", "replace")


def _relative(name: str, target: str) -> str:
    return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{name}")))
