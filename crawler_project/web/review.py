"""The page on which a topic crawl's doubtful pages are marked. It is the only one that writes."""

import hmac
from contextlib import closing

from flask import Blueprint, abort, current_app, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from crawler_project.messages import _
from crawler_project.store.folder import Folder
from crawler_project.topic.marking import mark_in_folder
from crawler_project.topic.review import Review
from crawler_project.web.request import chosen_crawl

DOUBTFUL_SHOWN, OTHERS_SHOWN = 5, 50
_MARKS = {"relevant": True, "irrelevant": False, "forget": None}

routes = Blueprint("review", __name__)


@routes.get("/review")
def review() -> str:
    folder = chosen_crawl().folder
    with closing(folder.read()) as store:
        found = Review(store, folder.kept_bodies(store))
        marks, (gained, lost) = found.rating.marks, found.effect()
        return render_template(
            "review.html",
            topic=store.notes.identity.get("topic"),
            saved=store.pages.count(),
            doubtful=[(page, found.passage(page)) for page in found.doubtful(DOUBTFUL_SHOWN)],
            marked=[(page, marks[page.id]) for page in found.pages([*marks][::-1][:OTHERS_SHOWN])],
            counts={"marks": len(marks), "gained": len(gained), "lost": len(lost)},
            gained=found.pages(gained[:OTHERS_SHOWN]),
            lost=found.pages(lost[:OTHERS_SHOWN]),
            token=current_app.config["TOKEN"] if current_app.config["LOCAL_ONLY"] else None,
        )


@routes.post("/review")
def mark() -> ResponseReturnValue:
    if not current_app.config["LOCAL_ONLY"]:
        abort(403, _("Others can reach this server, so it takes no marks."))
    # Another site can make a browser post here, but it cannot read the token.
    given, token = request.form.get("token", "").encode(), current_app.config["TOKEN"].encode()
    is_from_here = request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
    if not (is_from_here and hmac.compare_digest(given, token)):
        abort(403, _("Only this site's own page can mark. Open it again."))
    folder, id_ = Folder(chosen_crawl().folder.path), request.form.get("id", 0, int)
    with closing(folder.read()) as store:
        is_a_page = 0 < id_ < 1 << 31 and Review(store, folder.kept_bodies(store)).pages([id_])
    if not is_a_page or request.form.get("mark") not in _MARKS:
        abort(400)
    mark_in_folder(folder, {id_: _MARKS[request.form["mark"]]})
    return redirect(url_for(".review"), 303)
