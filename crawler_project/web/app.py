"""The application: what holds for every request, and the routes that search."""

import re
import secrets
from contextlib import closing
from ipaddress import ip_address
from typing import Any
from urllib.parse import unquote

from flask import Blueprint, Flask, Response, abort, current_app, g, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from crawler_project.details import sentence
from crawler_project.errors import DowserError, UsageError
from crawler_project.messages import Message, _
from crawler_project.reasons import describe
from crawler_project.reports.differences import marked_lines
from crawler_project.search.engine import Engine, Results
from crawler_project.search.query import MAX_LENGTH
from crawler_project.web import language, reports, review, saved_copy, saved_look
from crawler_project.web.request import (
    Paging,
    chosen_crawl,
    crawl_name,
    engine,
    switched_to,
    whole_number,
)

_POLICY = (
    "default-src 'none'; style-src 'self'; img-src 'self'; script-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_PROBLEMS = {
    404: _("There is no such page."),
    500: _("Something went wrong. See the server's log."),
}

routes = Blueprint("dowser", __name__)


def create_app(engine: Engine, *, local_only: bool = True) -> Flask:
    app = Flask(__name__)
    app.config.update(ENGINE=engine, LOCAL_ONLY=local_only, TOKEN=secrets.token_hex())
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters |= {
        "number": "{:,}".format,
        "readable": _readable,
        "said": lambda text: language.translate(g.language, text or ""),
        "meaning": _meaning,
        "reason": _reason,
        "sentence": sentence,
        "moment": lambda stored: f"{stored[:16].replace('T', ' ')} UTC",
        "marked_lines": marked_lines,
    }
    app.jinja_env.globals |= {
        "_": lambda text, **values: language.translate(g.language, text, **values),
        "engine": engine,
        "crawl_name": crawl_name,
        "switched_to": switched_to,
        "describe": describe,
        "max_query": MAX_LENGTH,
    }
    for blueprint in routes, reports.routes, review.routes, saved_copy.routes, saved_look.routes:
        app.register_blueprint(blueprint)
    return app


def _readable(url: str) -> str:
    plain = unquote(url)
    return plain if plain.isprintable() and "\ufffd" not in plain else url


def _meaning(reason: str) -> str:
    english = describe(reason)[0]
    said = language.translate(g.language, english)
    if g.language != "en" and said == english and reason.startswith("http-"):
        return language.translate(g.language, _("the server answered {status}", status=reason[5:]))
    return said


def _reason(reason: str) -> str:
    """The code is an English word, so only an English reader gets it too."""
    return f"{reason}: {_meaning(reason)}" if g.language == "en" else _meaning(reason) or reason


@routes.app_url_defaults
def _stay_in_the_crawl(endpoint: str, values: dict[str, Any]) -> None:
    if len(engine().crawls) == 1:
        values.pop("crawl", None)
    elif endpoint.startswith(("reports.", "review.", "saved_copy.", "saved_look.")):
        values.setdefault("crawl", request.args.get("crawl"))


@routes.before_app_request
def _prepare() -> None:
    g.language = language.choose_language(request.accept_languages.values())
    # A page on another site could point its own name at 127.0.0.1 and read the crawl.
    if current_app.config["LOCAL_ONLY"] and not _is_loopback(request.headers.get("Host", "")):
        abort(403, _("This server answers only to localhost."))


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
    if isinstance(error, DowserError):
        status, message = 400 if isinstance(error, UsageError) else 503, error.args[0]
    elif isinstance(error.description, Message):
        status, message = error.code or 500, error.description
    else:
        status = error.code or 500
        message = _PROBLEMS.get(status, _("This request is not allowed."))
    if request.path.startswith("/api/"):
        return {"error": message}, status
    return render_template("error.html", message=message, q=request.args.get("q", "")), status


def _results(paging: Paging) -> Results:
    encoder, model = engine().encoder, request.args.get("model")
    if model not in (None, "words", encoder and encoder.kind):
        raise UsageError(_("To use that model, start serve with --model {model}.", model=model))
    query = request.args.get("q", "")
    crawl = request.args.get("crawl") if len(engine().crawls) > 1 else None
    return engine().search(query, paging.size, paging.page, meaning=model != "words", crawl=crawl)


@routes.get("/api/search")
def api_search() -> dict[str, Any]:
    return _results(Paging(whole_number("limit", 10))).as_json()


@routes.get("/")
def search() -> str:
    query = request.args.get("q", "")
    if not query.strip():
        with closing(chosen_crawl().folder.read()) as store:
            crawl, is_a_check = store.notes.identity, store.notes.is_a_check
        return render_template(
            "home.html", crawl=crawl, is_a_check=is_a_check, asked="q" in request.args
        )
    paging = Paging(whole_number("limit", 10))
    results = _results(paging)
    return render_template(
        "results.html", q=query, results=results, paging=paging.over(results.total)
    )
