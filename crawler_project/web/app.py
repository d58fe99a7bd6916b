"""The routes."""

import math
import re
from contextlib import closing
from ipaddress import ip_address
from typing import Any
from urllib.parse import unquote

from flask import Blueprint, Flask, Response, abort, current_app, g, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from crawler_project.errors import DowserError, UsageError
from crawler_project.reasons import describe
from crawler_project.reports.explain import explain_url
from crawler_project.reports.status import read_status
from crawler_project.search.engine import Engine, Results
from crawler_project.search.query import MAX_LENGTH
from crawler_project.web import labels
from crawler_project.web.saved_copy import saved_copy

TOP_PAGES, HOSTS_SHOWN = 15, 25
_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'"
)

routes = Blueprint("dowser", __name__)


def create_app(engine: Engine, *, local_only: bool = True) -> Flask:
    app = Flask(__name__)
    app.config.update(ENGINE=engine, LOCAL_ONLY=local_only)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= {"number": "{:,}".format, "readable": _readable}
    app.jinja_env.globals |= {"describe": describe, "max_query": MAX_LENGTH}
    app.register_blueprint(routes)
    return app


def _engine() -> Engine:
    engine: Engine = current_app.config["ENGINE"]
    return engine


def _readable(url: str) -> str:
    plain = unquote(url)
    return plain if plain.isprintable() and "\ufffd" not in plain else url


@routes.before_app_request
def _prepare() -> None:
    g.language = labels.choose_language(request.accept_languages.values())
    g.say = labels.translator(g.language)
    # A page on another site could point its own name at 127.0.0.1 and read the crawl.
    if current_app.config["LOCAL_ONLY"] and not _is_loopback(request.headers.get("Host", "")):
        abort(403, "This server answers only to localhost.")


def _is_loopback(host: str) -> bool:
    name = re.sub(r":\d+$", "", host).strip("[]").lower()
    try:
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False


@routes.after_app_request
def _protect(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "no-referrer"
    response.vary.add("Accept-Language")
    return response


@routes.app_errorhandler(HTTPException)
@routes.app_errorhandler(DowserError)
def _explain_error(error: HTTPException | DowserError) -> ResponseReturnValue:
    if isinstance(error, HTTPException):
        status, message = error.code or 500, error.description or error.name
    else:
        status, message = 400 if isinstance(error, UsageError) else 503, str(error)
    if request.path.startswith("/api/"):
        return {"error": message}, status
    return render_template("error.html", message=message, q=request.args.get("q", "")), status


def _whole_number(name: str, default: int) -> int:
    text = request.args.get(name, str(default))
    return int(text) if re.fullmatch(r"[0-9]{1,9}", text) else 0  # which is refused by name


def _results() -> tuple[Results, int, int]:
    limit, page = _whole_number("limit", 10), _whole_number("page", 1)
    return _engine().search(request.args.get("q", ""), limit, page), limit, page


@routes.get("/api/search")
def api_search() -> dict[str, Any]:
    results, _, _ = _results()
    hits = [hit.as_json() for hit in results.hits]
    return {"total": results.total, "hits": hits, "notes": results.notes}


@routes.get("/")
def search() -> str:
    query = request.args.get("q", "")
    if not query.strip():
        with closing(_engine().folder.read()) as store:
            crawl = store.notes.identity
        return render_template(
            "home.html", crawl=crawl, size=_engine().size, asked="q" in request.args
        )
    results, limit, page = _results()
    paging = {"page": page, "limit": limit, "last": math.ceil(results.total / limit)}
    return render_template("results.html", q=query, results=results, **paging)


@routes.get("/overview")
def overview() -> str:
    engine = _engine()
    with closing(engine.folder.read()) as store:
        status = read_status(store, running=engine.folder.in_use())
        ranked = [(store.pages.get(id_), rank) for id_, rank in engine.top_pages(TOP_PAGES)]
    return render_template(
        "overview.html",
        status=status,
        hosts=list(status["hosts"].items())[:HOSTS_SHOWN],
        top=[(page, rank) for page, rank in ranked if page],
        unreadable=engine.unreadable,
    )


@routes.get("/why")
def why() -> ResponseReturnValue:
    if not (url := request.args.get("url", "").strip()):
        raise UsageError("Give the URL to explain.")
    with closing(_engine().folder.read()) as store:
        found = explain_url(store, url)
    return render_template("why.html", found=found), 404 if "near_matches" in found else 200


@routes.get("/saved/<int(max=2147483647):id_>")
def saved(id_: int) -> Response:
    folder = _engine().folder
    with closing(folder.read()) as store:
        page = store.pages.get(id_)
    if page is None:
        abort(404, "This crawl has no such page.")
    try:
        return saved_copy(page, folder.body_of(page.record))
    except OSError:
        abort(404, "The page's file is missing or damaged. A refresh fetches it again.")
