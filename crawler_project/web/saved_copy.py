"""Shows a saved page for reading, so that it can run no script and load nothing from outside."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from flask import Blueprint, Response, abort, render_template, request
from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.messages import _
from crawler_project.model import StoredPage
from crawler_project.page import media
from crawler_project.page.document import Document
from crawler_project.page.files.readers import UnreadableError, read_file
from crawler_project.page.main_text import label_blocks, text_of_all
from crawler_project.page.markdown import image_address
from crawler_project.page.sections import heading_text
from crawler_project.page.slots import Use
from crawler_project.store.copies import Copies
from crawler_project.store.store import Store
from crawler_project.urls.address import is_a_route
from crawler_project.web import saved_look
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

CopyFinder = Callable[[str], str | None]  # from a URL to the route of its saved copy

routes = Blueprint("saved_copy", __name__)


@routes.get("/saved/<int(max=9007199254740991):id_>")
def saved(id_: int) -> Response:
    folder = chosen_crawl().folder
    with closing(folder.read()) as store:
        page = store.pages.get(id_)
        if page is None:
            abort(404, _("This crawl has no such page."))
        body = folder.whole_body(page)
        if body is None:
            abort(404, _("The page's file is missing or damaged. A refresh fetches it again."))
        document = Document(page.url, page.fetch.headers, body)
        keeps_its_look = document.is_html and _has_assets(store, page)
        if keeps_its_look:
            view: str | None = _with_its_look(store, page, document)
        else:
            is_for_reading = document.is_html or "q" in request.args
            view = _for_reading(store, page, document) if is_for_reading else None
    response = Response(view, mimetype="text/html") if view else _as_it_is(page, document)
    response.headers["Content-Security-Policy"] = saved_look.POLICY if keeps_its_look else _POLICY
    response.headers["X-DNS-Prefetch-Control"] = "off"
    return response


def _has_assets(store: Store, page: StoredPage) -> bool:
    wants_text = request.args.get("view") == "text"
    return not wants_text and any(map(store.referrals.asset, store.referrals.targets(page.id)))


def _way_back() -> dict[str, Any]:
    return {name: request.args.get(name) for name in ("q", "page", "limit", "model")}


def _with_its_look(store: Store, page: StoredPage, document: Document) -> str:
    tree = document.parse()
    hit = _heading_that_was_hit(tree.body) if tree.body else None
    marker = LexborHTMLParser('<span id="dowser-hit"></span>').css_first("span")
    if hit and marker:
        hit.insert_child(marker)
    return saved_look.as_the_site_showed_it(store, page, document, tree, _way_back())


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
    content = _content_of(page, document)
    if content is None:
        return None
    title, root, aside = content
    copies, back = Copies(store), _way_back()
    onward = back | {"view": request.args.get("view")}

    def copy_of(url: str) -> str | None:
        return saved_look.locate(copies, onward, url, Use.LINK) if url else None

    _clean(document, root, copy_of)
    return render_template(
        "saved.html",
        page=page,
        title=title,
        is_file=not document.is_html,
        content=root.inner_html if root.text().strip() or root.css_first("img") else "",
        aside=aside.splitlines(),
        links=[
            (link.anchor, copy_of(link.url), link.url) for link in document.links if link.anchor
        ],
        back=back,
        lang=_declared(document, "lang"),
        dir=_declared(document, "dir"),
    )


def _content_of(page: StoredPage, document: Document) -> tuple[str, LexborNode, str] | None:
    """This gives its title, its main content, and the prose beside that."""
    if document.is_html:
        blocks = label_blocks(document.parse)
        return page.reading.title, blocks.main, text_of_all(blocks.asides)
    try:
        file = read_file(document)
    except UnreadableError:
        return None
    body = LexborHTMLParser(file[1]).body if file else None
    return (file[0], body, "") if file and body else None


def _declared(document: Document, attribute: str) -> str:
    """What <body> says goes before what <html> says."""
    values = (node.attributes.get(attribute) for node in reversed(document.tree.css("body,html")))
    return next(filter(None, values), "")


def _clean(document: Document, root: LexborNode, copy_of: CopyFinder) -> None:
    for node in root.css(_REMOVED):
        node.remove(recursive=False)
    hit = _heading_that_was_hit(root)
    for node in root.css("*")[1:]:
        if node.tag not in _KEPT:
            node.unwrap(delete_empty=True)
        elif node.tag == "a":
            _keep_attributes(node, _link_attributes(document, node, copy_of))
        elif node.tag == "img":
            _clean_image(document, node, copy_of)
        else:
            _keep_attributes(
                node, {"id": "dowser-hit"} if hit and node.mem_id == hit.mem_id else {}
            )


def _heading_that_was_hit(root: LexborNode) -> LexborNode | None:
    wanted = request.args.get("at")
    headings = root.css("h1,h2,h3,h4,h5,h6") if wanted else []
    return next((node for node in headings if heading_text(node) == wanted), None)


def _link_attributes(document: Document, link: LexborNode, copy_of: CopyFinder) -> dict[str, str]:
    href = (link.attributes.get("href") or "").strip()
    if href.startswith("#") and not is_a_route(href[1:]):
        return {"href": href}
    url = document.resolve(href) if href else None
    if url is None:
        return {}
    copy, fragment = copy_of(url), "" if "#" in url else "".join(href.partition("#")[1:])
    return {"href": copy + fragment} if copy else {"href": url + fragment, "class": "outward"}


def _clean_image(document: Document, image: LexborNode, copy_of: CopyFinder) -> None:
    given = image.attributes.get("src") or ""
    inline = given if given.startswith("data:image/") else None
    source = copy_of(image_address(document, image) or "") or inline
    if source:
        _keep_attributes(image, {"src": source})
    else:
        image.replace_with(image.attributes.get("alt") or "")


def _keep_attributes(node: LexborNode, added: dict[str, str]) -> None:
    for name in node.attributes.keys() - _KEPT_ATTRIBUTES:
        del node.attrs[name]
    for name, value in added.items():
        node.attrs[name] = value
