"""Shows a saved page, so that it can run no script and load nothing from outside."""

from contextlib import closing
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from flask import Blueprint, Response, abort, g, render_template, request, url_for
from selectolax.lexbor import LexborNode

from crawler_project.messages import _
from crawler_project.model import StoredPage
from crawler_project.page import media
from crawler_project.page.document import Document
from crawler_project.page.slots import Use
from crawler_project.store.copies import Copies
from crawler_project.store.store import Store
from crawler_project.web import hits, saved_look
from crawler_project.web.language import translate
from crawler_project.web.reader import Reader
from crawler_project.web.request import chosen_crawl, crawl_name, engine

# The policy is the guard. Cleaning the page stops what it does not cover, such as prefetching.
_POLICY = (
    "sandbox allow-same-origin allow-downloads allow-forms; default-src 'none'; style-src 'self'; "
    "img-src 'self' data:; form-action 'self'; base-uri 'none'"
)
_SHOWN_AS_IS = ("image/png", "image/jpeg", "image/gif", "image/webp")
_CARRIED = ("q", "page", "limit", "model", "within")  # from one copy to the next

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
        document = Document.of(page, body)
        keeps_its_look = document.is_html and _keeps_its_look(store, page)
        if keeps_its_look:
            view: str | None = _with_its_look(store, page, document)
        else:
            is_for_reading = document.is_html or "q" in request.args
            view = _for_reading(store, page, document) if is_for_reading else None
    response = Response(view, mimetype="text/html") if view else _as_it_is(page, document)
    response.headers["Content-Security-Policy"] = saved_look.POLICY if keeps_its_look else _POLICY
    response.headers["X-DNS-Prefetch-Control"] = "off"
    return response


def _keeps_its_look(store: Store, page: StoredPage) -> bool:
    if "view" in request.args:
        return request.args["view"] != "text"
    return any(map(store.referrals.asset, store.referrals.targets(page.id)))


def _carried() -> dict[str, Any]:
    return {name: request.args.get(name) for name in _CARRIED}


def _results() -> str:
    """This is the search from which the reader has come, in one crawl or in all."""
    search = _carried()
    return url_for("dowser.search", crawl=search.pop("within"), **search)


def _show_the_hit(root: LexborNode) -> None:
    hit = hits.find_hit(root, request.args.get("at"), unquote(request.args.get("to", "")))
    _mark_the_query(root)
    if hit and request.args.get("q"):
        hits.add_way_back(hit, _results(), translate(g.language, _("Back to the results")))


def _mark_the_query(root: LexborNode) -> None:
    if request.args.get("q", "").strip():
        hits.mark_words(root, engine().highlights(request.args["q"], chosen_crawl()))


def _with_its_look(store: Store, page: StoredPage, document: Document) -> str:
    onward = _carried() | {"view": request.args.get("view")}
    copy = saved_look.as_the_site_showed_it(store, document, onward)
    if copy.tree.body and copy.tree.body.tag == "body" and request.args.get("view") != "frame":
        _show_the_hit(copy.tree.body)
        bar = render_template("saved_bar.html", page=page, carried=_carried(), results=_results())
        copy.add_to_body(bar)
        name, title = crawl_name(), copy.tree.css_first("head > title")
        if name and title:
            title.insert_child(f" – {name}")
    return copy.html()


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
    copies, onward = Copies(store), _carried() | {"view": request.args.get("view")}

    def copy_of(url: str) -> str | None:
        return saved_look.locate(copies, onward, url, Use.LINK) if url else None

    no_picture = translate(g.language, _("a picture that was not saved"))
    reader = Reader(document, copy_of, no_picture, replace(store.selectors, ignore=[]))
    text = reader.text()
    if text is None:
        return None
    _show_the_hit(text.main)
    for part in text.parts[1:]:
        _mark_the_query(part)
    content, aside, rest = map(_markup_of, (text.main, text.aside, text.rest))
    title = page.reading.title or text.title
    return render_template(
        "saved.html",
        page=page,
        title=title,
        has_a_heading=_has_a_heading(text.main, title),
        is_file=not document.is_html,
        content=content,
        aside=aside,
        rest=rest,
        neighbours=reader.neighbours(),
        carried=_carried(),
        results=_results(),
        lang=_declared(document, "lang"),
        dir=_declared(document, "dir"),
    )


def _has_a_heading(main: LexborNode, title: str) -> bool:
    first = main.css_first("h1, h2, h3")
    says_the_title = first is not None and " ".join(first.text().split()) == title
    return says_the_title or main.css_first("h1") is not None


def _markup_of(part: LexborNode | None) -> str:
    has_something = part and (part.text().strip() or part.css_first("img, [id], [name]"))
    return (part.inner_html or "") if part and has_something else ""


def _declared(document: Document, attribute: str) -> str:
    """What <body> says goes before what <html> says."""
    values = (node.attributes.get(attribute) for node in reversed(document.tree.css("body,html")))
    return next(filter(None, values), "")
