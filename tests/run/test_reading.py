"""From an answer to its outcome, with no Scrapy and no store."""

import pytest

from crawler_project.frontier.leases import Lease
from crawler_project.model import Node, Previous, Result, Role, Turn, Via, key_of
from crawler_project.orders.judges import Judge, PatternJudge
from crawler_project.page.document import Document
from crawler_project.page.patterns import Pattern
from crawler_project.page.sitemaps import Sitemap
from crawler_project.run.outcomes import Answered, Failed, Listed, Redirected, Unchanged
from crawler_project.run.reading import Reader, read_page
from tests.support.site import html

URL = "http://h/a/page"
PAGE = html("Title", "next")


def read(body=PAGE, status=200, role=Role.PAGE, judge=None, saved=None, **headers):
    node = Node(7, key_of(URL, role), role=role, result=Result.PAGE if saved else Result.NONE)
    answer = Document(node.url, list(headers.items()), body.encode(), status=status)
    turn = Turn(2, "http://h/", Previous(saved, PAGE.encode()) if saved else None)
    return read_page(Lease(node, None, turn), answer, Reader(judge or Judge()))


def test_a_page_is_described_with_its_links():
    outcome = read()
    assert (outcome.page.is_listed, outcome.via) == (True, Via.LINK)
    assert [link.url for link in outcome.links] == ["http://h/a/next"]
    line = outcome.page.metadata()
    assert (line["title"], line["depth"], line["parent"]) == ("Title", 2, "http://h/")


def test_the_judge_and_the_page_decide_what_its_links_count_as():
    passed = read(judge=PatternJudge(Pattern("pattern", "absent", 1)))
    assert (passed.page.is_listed, passed.via) == (False, Via.OFF_TOPIC)
    assert read(**{"X-Robots-Tag": "nofollow"}).via == Via.NOFOLLOW


def test_a_revisit_is_unchanged_by_its_status_or_its_bytes():
    saved = read().page
    assert read("", 304, saved=saved) == read(saved=saved) == Unchanged()
    assert read(PAGE + "more", saved=saved).replaces == saved


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"status": 404}, Failed("http-404")),
        ({"status": 304}, Failed("http-304")),
        ({"status": 301, "Location": "../b"}, Redirected("http://h/b", 301)),
        (
            {"status": 302, "Location": "/\xe9", "Set-Cookie": "a"},
            Redirected("http://h/%E9", 302, True),
        ),
        ({"status": 302, "Location": "ftp://h/"}, Failed("bad-redirect")),
        ({"role": Role.REQUEST}, Answered()),
        ({"role": Role.SITEMAP}, Failed("bad-sitemap")),
        ({"role": Role.SITEMAP, "body": "http://h/x"}, Listed(Sitemap({"http://h/x": None}))),
    ],
)
def test_other_answers(given, expected):
    assert read(**given) == expected
