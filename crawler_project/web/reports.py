"""The routes that tell how a crawl stands."""

import heapq
from contextlib import closing
from itertools import islice

from flask import Blueprint, abort, render_template, request
from flask.typing import ResponseReturnValue

from crawler_project.config.times import parse_moment
from crawler_project.errors import DowserError, UsageError
from crawler_project.messages import _
from crawler_project.model import Result
from crawler_project.reports.changes import Changes
from crawler_project.reports.check import read_check
from crawler_project.reports.explain import BACKLINKS_SHOWN, explain_url
from crawler_project.reports.history import page_with_history, read_history
from crawler_project.reports.status import read_status
from crawler_project.reports.urls import Selection, read_urls
from crawler_project.web.request import Paging, chosen_crawl, whole_number

TOP_PAGES, HOSTS_SHOWN, ROWS, CHANGES = 15, 25, 100, 25
REFRESHES = 100

routes = Blueprint("reports", __name__)


@routes.get("/overview")
def overview() -> str:
    crawl = chosen_crawl()
    running, ranks = crawl.folder.in_use(), crawl.manifest.importance
    with closing(crawl.folder.read()) as store:
        status = read_status(store, running=running)
        is_a_check = store.notes.is_a_check
        top = [store.pages.get(id_) for id_ in heapq.nlargest(TOP_PAGES, ranks, ranks.__getitem__)]
    return render_template(
        "overview.html",
        crawl=crawl,
        status=status,
        is_a_check=is_a_check,
        hosts=list(status["hosts"].items())[:HOSTS_SHOWN],
        top=[(page, ranks[page.id]) for page in top if page],
    )


@routes.get("/hosts")
def hosts() -> str:
    with closing(chosen_crawl().folder.read()) as store:
        every = list(read_status(store)["hosts"].items())
    paging = Paging(ROWS).over(len(every))
    return render_template("hosts.html", hosts=every[paging.part], total=len(every), paging=paging)


@routes.get("/unindexed")
def unindexed() -> str:
    every = list(chosen_crawl().manifest.unreadable.items())
    paging = Paging(ROWS).over(len(every))
    return render_template("unindexed.html", pages=every[paging.part], paging=paging)


@routes.get("/urls")
def urls() -> str:
    which = Selection(*(request.args.get(name) or None for name in ("state", "reason", "host")))
    with closing(chosen_crawl().folder.read()) as store:
        total = store.queries.count(*which.terms)
        paging = Paging(ROWS).over(total)
        rows = list(read_urls(store, which, paging.start, paging.size))
    return render_template("urls.html", which=which, rows=rows, total=total, paging=paging)


@routes.get("/check")
def check() -> str:
    folder = chosen_crawl().folder
    running = folder.in_use()
    with closing(folder.read()) as store:
        if not store.notes.is_a_check:
            abort(404, _("This crawl is no link check. The command check makes one."))
        found = read_check(store, running=running)
    paging = Paging(ROWS).over(len(found.findings))
    return render_template(
        "check.html", check=found, rows=found.findings[paging.part], paging=paging
    )


@routes.get("/changes")
def changes() -> str:
    folder, typed = chosen_crawl().folder, request.args.get("since", "").strip()
    with closing(folder.read()) as store:
        refreshes = store.changes.refreshes()
        # One that reached nothing must not hide what the one before it found.
        telling = (each.number for each in reversed(refreshes) if each.reached or not each.report)
        number = None if typed else whole_number("refresh", 0) or next(telling, None)
        since = parse_moment(typed) if typed else None
        found = Changes(
            folder, store, with_elsewhere="all" in request.args, since=since, refresh=number
        )
        paging = Paging(CHANGES).over(len(found.nets))
        rows = [found.change_of(net, diff=True) for net in found.nets[paging.part]]
        remark = found.remark()
    return render_template(
        "changes.html",
        rows=rows,
        remark=remark,
        paging=paging,
        since=typed,
        shown=found.refreshes.get(number or 0),
        refreshes=refreshes[::-1][:REFRESHES],
    )


@routes.get("/history")
def history() -> str:
    url, folder = request.args.get("url", "").strip(), chosen_crawl().folder
    if not url:
        raise UsageError(_("Give the URL of a page to see its history."))
    with closing(folder.read()) as store:
        try:
            node = page_with_history(store, url)
        except DowserError as error:
            abort(404, error.args[0])
        total = store.versions.count(node.id)
        paging = Paging(CHANGES).over(total)
        newest_first = slice(total - paging.start - 1, None, -1)
        versions = read_history(folder, store, node.url, diff=True, part=newest_first)
        rows = list(islice(versions, paging.size))
        is_gone = node.result != Result.PAGE
    return render_template(
        "history.html", url=node.url, rows=rows, total=total, is_gone=is_gone, paging=paging
    )


@routes.get("/why")
def why() -> ResponseReturnValue:
    url = request.args.get("url", "").strip()
    if not url:
        raise UsageError(_("Give the URL to explain."))
    paging = Paging(BACKLINKS_SHOWN)
    with closing(chosen_crawl().folder.read()) as store:
        found = explain_url(store, url, paging.start)
    page = render_template(
        "why.html", found=found, paging=paging.over(found.get("backlink_count", 0))
    )
    return page, 404 if "near_matches" in found else 200
