"""Shows a saved page with its assets, as the site showed it, but with no script."""

from contextlib import closing
from functools import partial
from typing import Any

from flask import Blueprint, Response, abort, url_for

from crawler_project.page import media
from crawler_project.page.copying import Copy, copy_page, copy_style_sheet
from crawler_project.page.document import Document
from crawler_project.page.pruning import remove_all
from crawler_project.page.slots import Use
from crawler_project.store.copies import Copies
from crawler_project.store.referrals import Asset
from crawler_project.store.store import Store
from crawler_project.web.request import chosen_crawl

# The policy is the guard. Rewriting the page stops what it does not cover, such as prefetching.
POLICY = (
    "sandbox allow-same-origin allow-downloads allow-forms; default-src 'none'; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; "
    "media-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'"
)
# The parser and a browser may read these differently, and so disagree on what the page loads.
_REMOVED = "noembed, noframes, xmp, plaintext, template, object, embed, meta[http-equiv], [srcdoc]"
_SHOWN = ("image/", "font/", "audio/", "video/")

routes = Blueprint("saved_look", __name__)


@routes.get("/asset/<int(max=9007199254740991):id_>")
def asset(id_: int) -> Response:
    with closing(chosen_crawl().folder.read()) as store:
        found = store.referrals.asset(id_) or abort(404)
        body = store.versions.body(id_, found.fetch.sha256) or b""
        document = Document(found.url, found.fetch.headers, body)
        kind = document.media_type
        if kind == media.CSS:
            body = copy_style_sheet(document, partial(locate, Copies(store), {}))
        elif not kind.startswith(_SHOWN):
            kind = media.BINARY
    return Response(body, mimetype=kind, headers={"Content-Security-Policy": POLICY})


def locate(copies: Copies, back: dict[str, Any], url: str, use: Use) -> str | None:
    found = copies.find(url, use)
    if isinstance(found, Asset):
        return url_for("saved_look.asset", id_=found.id)
    if found and use == Use.FRAME:
        return url_for("saved_copy.saved", id_=found.id, view="frame")
    return url_for("saved_copy.saved", id_=found.id, **back) if found else None


def as_the_site_showed_it(store: Store, document: Document, onward: dict[str, Any]) -> Copy:
    tree = document.parse()
    remove_all(tree, _REMOVED)
    copy = copy_page(document, tree, partial(locate, Copies(store), onward), runs_scripts=False)
    copy.add_to_head('<meta charset="utf-8"><link rel="stylesheet" href="/static/look.css">')
    if not tree.css_first("meta[name=viewport i]"):  # or a phone would shrink the bar with the page
        copy.add_to_head('<meta name="viewport" content="width=device-width, initial-scale=1">')
    return copy
