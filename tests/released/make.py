"""python -m tests.released.make CHECKOUT FOLDER

Runs the release that is checked out at CHECKOUT, kills most crawls midway, and keeps what it left.
"""

import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.released.web import CRAWLS, ORIGIN, add_pages, change_pages
from tests.support.postgres import Postgres
from tests.support.product import Crawl, finish, start, wait_for
from tests.support.site import Reply, Site


def interrupt(checkout, crawl, given, answers):
    with closing(Site()) as site:
        given = given | add_pages(site) | {"CONCURRENT_REQUESTS": 1}
        where = {"cwd": checkout, "env": given.pop("env") | {"PYTHONPATH": str(checkout)}}
        if given.get("refresh"):
            finish(start(*crawl.words(ORIGIN, **given), **where))
            site.visits.clear()
        answer = site.answer

        def hang_at_last(visit):
            reply = answer(visit)
            return Reply(delay=60) if len(site.visits) > answers else reply

        site.answer = hang_at_last
        process = start(*crawl.words(ORIGIN, **given), **where)
        wait_for(lambda: len(site.visits) > answers)
        process.kill()
        process.communicate()
        if "store" not in given:
            finish(start("search", crawl.out, "lava", **where))


def refresh_after_a_change(checkout, crawl, **given):
    with closing(Site()) as site:
        given |= add_pages(site)
        where = {"cwd": checkout, "env": given.pop("env") | {"PYTHONPATH": str(checkout)}}
        finish(start(*crawl.words(ORIGIN, **given), **where))
        change_pages(site)
        finish(start(*crawl.words(ORIGIN, **given, refresh=True), **where))


def main(checkout, folder):
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, closing(Postgres()) as postgres:
        for name, given in CRAWLS.items():
            crawl = Crawl(Path(scratch, name))
            if name == "postgres":
                store = postgres.new_database()
                interrupt(checkout, crawl, given | {"store": store}, 11)
                postgres.client("pg_dump", "--no-owner", "-f", folder / "postgres.sql", store)
            else:
                interrupt(checkout, crawl, given, 2 if name == "own" else 11)
                shutil.make_archive(folder / name, "xztar", crawl.out)
        refresh_after_a_change(checkout, crawl := Crawl(Path(scratch, "changed")))
        shutil.make_archive(folder / "changed", "xztar", crawl.out)
        store = postgres.new_database()
        refresh_after_a_change(checkout, Crawl(Path(scratch, "copy")), store=store, name="released")
        postgres.client("pg_dump", "--no-owner", "-f", folder / "changed.sql", store)


if __name__ == "__main__":
    main(*(Path(word).resolve() for word in sys.argv[1:]))
