"""Shows a saved page for reading, so that it can run no script and load nothing from outside."""

from collections.abc import Callable
from contextlib import closing, suppress

from flask import Blueprint, Response, abort, render_template, request, url_for
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.messages import _
from crawler_project.model import StoredPage
from crawler_project.page import media
from crawler_project.page.document import Document
from crawler_project.page.files.readers import UnreadableError, read_file
from crawler_project.page.main_text import main_content
from crawler_project.page.markdown import image_address
from crawler_project.page.sections import heading_text
from crawler_project.store.store import Store
from crawler_project.web.request import chosen_crawl

# The policy is the guard. Cleaning the page stops what it does not cover, such as prefetching.
_POLICY = (
    "sandbox allow-same-origin allow-downloads; default-src 'none'; style-src 'self'; "
    "img-src 'self' data:; form-action 'none'; base-uri 'none'"
)
_REMOVED = "title,noembed,noframes,xmp,object,video,audio"
_KEPT = set(
    """a abbr b bdi bdo blockquote br caption cite code dd del details dfn div dl dt em figcaption
    figure h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q s samp section small span strong
    sub summary sup table tbody td tfoot th thead tr tt u ul var article aside header""".split()
)
_KEPT_ATTRIBUTES = {"id", "name", "lang", "dir", "alt", "colspan", "rowspan"}
_KEPT_ATTRIBUTES |= {"start", "reversed", "type", "value"}  # a list's numbers
_SHOWN_AS_IS = ("image/png", "image/jpeg", "image/gif", "image/webp")

routes = Blueprint("saved_copy", __name__)


@routes.get("/saved/<int(max=9007199254740991):id_>")
def saved(id_: int) -> Response:
    folder = chosen_crawl().folder
    with closing(folder.read()) as store:
        if (page := store.pages.get(id_)) is None:
            abort(404, _("This crawl has no such page."))
        if (body := folder.whole_body(page)) is None:
            abort(404, _("The page's file is missing or damaged. A refresh fetches it again."))
        document = Document(page.url, page.fetch.headers, body)
        view = (
            _for_reading(store, page, document) if document.is_html or "q" in request.args else None
        )
    response = Response(view, mimetype="text/html") if view else _as_it_is(page, document)
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-DNS-Prefetch-Control"] = "off"
    return response


def _as_it_is(page: StoredPage, document: Document) -> Response:
    if media.is_text(document.media_type):
        return Response(document.source(), mimetype="text/plain")
    if document.media_type in _SHOWN_AS_IS:
        return Response(document.body, mimetype=document.media_type)
    is_pdf = document.media_type == media.PDF
    response = Response(document.body, mimetype=media.PDF if is_pdf else media.BINARY)
    name = f"page-{page.id}.{page.file.rpartition('.')[2]}"
    response.headers.set("Content-Disposition", "attachment", filename=name)
    return response


def _for_reading(store: Store, page: StoredPage, document: Document) -> str | None:
    root, aside, file = None, "", None
    if document.is_html:
        _tree, root, aside = main_content(document.parse)
    with suppress(UnreadableError):
        file = read_file(document)
    if (root := LexborHTMLParser(file[1]).body if file else root) is None:
        return None
    links = [link for link in document.links if link.anchor] if document.is_html else []
    images = filter(None, (image_address(document, node) for node in root.css("img")))
    ids = store.pages.ids_at([*(link.url for link in document.links), *images])
    back = {name: request.args.get(name) for name in ("q", "page", "limit", "model")}

    def copy_of(url: str) -> str | None:
        return url_for(".saved", id_=ids[url], **back) if url in ids else None  # type: ignore[arg-type]

    _clean(document, root, copy_of)
    outer = [node.attributes for node in document.tree.css("body,html")]
    about = {
        name: next(filter(None, (given.get(name) for given in reversed(outer))), "")
        for name in ("lang", "dir")
    }
    return render_template(
        "saved.html",
        page=page,
        title=file[0] if file else page.reading.title,
        is_file=bool(file),
        content=root.inner_html if root.text().strip() or root.css_first("img") else "",
        aside=aside.splitlines(),
        links=[(link.anchor, copy_of(link.url), link.url) for link in links],
        back=back,
        **about,
    )


def _clean(document: Document, root: LexborNode, copy_of: Callable[[str], str | None]) -> None:
    for node in root.css(_REMOVED):
        node.remove(recursive=False)
    wanted = request.args.get("at")
    for node in root.css("*")[1:]:
        given, added = node.attributes, {}
        if node.tag not in _KEPT:
            node.unwrap(delete_empty=True)
            continue
        if node.tag == "a" and (href := (given.get("href") or "").strip()):
            url, fragment = document.resolve(href), "".join(href.partition("#")[1:])
            if href.startswith("#"):
                added = {"href": href}
            elif url and (copy := copy_of(url)):
                added = {"href": copy + fragment}
            elif url:
                added = {"href": url + fragment, "class": "outward"}
        elif node.tag == "img":
            inline = (given.get("src") or "").startswith("data:image/") and given["src"]
            if not (source := copy_of(image_address(document, node) or "") or inline):
                node.replace_with(given.get("alt") or "")
                continue
            added = {"src": source}
        elif wanted and str(node.tag)[1:].isdigit() and heading_text(node) == wanted:
            added, wanted = {"id": "dowser-hit"}, None
        for name in given.keys() - _KEPT_ATTRIBUTES:
            del node.attrs[name]
        for name, value in added.items():
            node.attrs[name] = value
