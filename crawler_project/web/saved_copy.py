"""Shows a saved page so that it can run no script and load nothing."""

from flask import Response, render_template

from crawler_project.content import media
from crawler_project.content.document import Document
from crawler_project.model import StoredPage

# The policy is the guard. Cleaning the page stops what it does not cover, such as prefetching.
_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; "
    "form-action 'none'; base-uri 'none'"
)
_REMOVED = "script link meta base iframe frame object embed applet template noscript".split()
_SHOWN_AS_IS = ("image/png", "image/jpeg", "image/gif", "image/webp")


def saved_copy(page: StoredPage, body: bytes) -> Response:
    document = Document(page.url, page.record.headers, body)
    if document.is_html:
        response = Response(_cleaned(document, page), mimetype="text/html")
    elif media.is_text(document.media_type):
        response = Response(document.source(), mimetype="text/plain")
    elif document.media_type in _SHOWN_AS_IS:
        response = Response(body, mimetype=document.media_type)
    else:
        is_pdf = document.media_type == media.PDF
        response = Response(body, mimetype=media.PDF if is_pdf else media.BINARY)
        name = f"page-{page.id}.{page.record.file.rpartition('.')[2]}"
        response.headers.set("Content-Disposition", "attachment", filename=name)
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers["X-DNS-Prefetch-Control"] = "off"
    return response


def _cleaned(document: Document, page: StoredPage) -> str:
    tree = document.parse()
    tree.strip_tags(_REMOVED)
    for node in tree.css("*"):
        for name, value in node.attributes.items():
            if name == "href" and node.tag in ("a", "area") and value:
                node.attrs[name] = _outward(document, value)
            elif _is_active(name, value or ""):
                del node.attrs[name]
    styles = "".join(node.html or "" for node in tree.css("head style"))
    content = (tree.body.inner_html or "") if tree.body else ""
    return render_template("saved.html", page=page, styles=styles, content=content)


def _is_active(attribute: str, value: str) -> bool:
    if attribute == "src":
        return not value.startswith("data:image/")
    return attribute.startswith("on") or attribute in ("srcset", "ping", "action", "srcdoc")


def _outward(document: Document, href: str) -> str:
    if href.startswith("#"):
        return href
    url = document.resolve(href)
    return url + "".join(href.partition("#")[1:]) if url else "#"
