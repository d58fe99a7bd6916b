"""From an answer to its outcome, with no Scrapy and no store."""

import pytest

from crawler_project.frontier.leases import Lease
from crawler_project.model import Node, Revisit, State, Turn, Via
from crawler_project.orders.judges import Judge, PatternJudge
from crawler_project.page.document import Document
from crawler_project.page.patterns import Pattern
from crawler_project.page.sitemaps import Sitemap
from crawler_project.run.outcomes import Answered, Failed, Listed, Redirected, Unchanged
from crawler_project.run.reading import Reader, read_page
from tests.support.site import html

URL = "http://h/a/page"
PAGE = html("Title", "next")


def read(body=PAGE, status=200, url=URL, judge=None, saved=None, **headers):
    node = Node(7, url, was=saved and State.SAVED)
    answer = Document(node.address, list(headers.items()), body.encode(), status=status)
    return read_page(
        Lease(node, None, Turn(2, "http://h/", Revisit(saved, saved and PAGE.encode()))),
        answer,
        Reader(judge or Judge()),
    )


def test_a_page_is_described_with_its_links():
    outcome = read()
    assert (outcome.state, outcome.via) == (State.SAVED, Via.LINK)
    assert [link.url for link in outcome.links] == ["http://h/a/next"]
    line = outcome.page.metadata()
    assert (line["title"], line["depth"], line["parent"]) == ("Title", 2, "http://h/")


def test_the_judge_and_the_page_decide_what_its_links_count_as():
    passed = read(judge=PatternJudge(Pattern("pattern", "absent", 1)))
    assert (passed.state, passed.via) == (State.PASSED, Via.OFF_TOPIC)
    assert read(**{"X-Robots-Tag": "nofollow"}).via == Via.NOFOLLOW


def test_a_revisit_is_unchanged_by_its_status_or_its_bytes():
    saved = read().page.record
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
        ({"url": f"{URL}#own"}, Answered()),
        ({"url": f"{URL}#sitemap"}, Failed("bad-sitemap")),
        ({"url": f"{URL}#sitemap", "body": "http://h/x"}, Listed(Sitemap({"http://h/x": None}))),
    ],
)
def test_other_answers(given, expected):
    assert read(**given) == expected
