"""An ordinary Python value given to `crawl()` takes effect, or is refused."""

import io
import re
import sys
from datetime import timedelta

import pytest

from crawler_project import BfsSpider, DowserError, crawl
from tests.support.plugins import OwnRequests, Stamp


@pytest.mark.parametrize(
    ("keywords", "asked"),
    [
        ({"settings": {"RETRY_HTTP_CODES": [500, 503]}}, {"/a?ref=x", "/b"}),
        ({"settings": {"TRACKING_PARAMETERS": ("utm_*", "ref")}}, {"/a", "/b"}),
        ({"deny": {"/a", "/b"}}, set()),
        ({"deny": (path for path in [re.compile("/ a  # the first", re.X), "/c"])}, {"/b"}),
        ({"spider": OwnRequests, "max_depth": 0}, set()),
    ],
)
def test_it_takes_effect(site, tmp_path, keywords, asked):
    site.add_page("/", "/a?ref=x", "/b")
    crawl(site.url, out=tmp_path, delay=0, **keywords)
    assert set(site.asked) == {"/", *asked}


def test_a_class_stands_for_its_import_path(site, tmp_path):
    site.add_page("/")
    settings = {"ITEM_PIPELINES": {Stamp: 1}}
    (page,) = crawl(site.url, out=tmp_path, delay=0, spider=BfsSpider, settings=settings).pages()
    assert page.metadata["stamped"]


@pytest.mark.parametrize(
    "keywords",
    [
        {"deny": lambda url: True},
        {"deny": {"a": 1}},
        {"topic": b"lava"},
        {"delay": timedelta(seconds=1)},
        {"spider": type("Local", (BfsSpider,), {"name": "local", "__module__": "__main__"})},
        {"spider": int},
        {"settings": [("RETRY_TIMES", 1)]},
        {"settings": {"TRACKING_PARAMETERS": ["a,b"]}},
        {"settings": {"DOWNLOAD_SLOTS": {"host": object()}}},
    ],
)
def test_it_is_refused(site, tmp_path, keywords):
    with pytest.raises(DowserError):
        crawl(site.url, out=tmp_path, **keywords)
    assert not site.visits


def test_a_narrow_console_gets_what_it_can_show(site, tmp_path, monkeypatch):
    site.add_page("/")
    monkeypatch.setattr(sys, "stdout", console := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert crawl(site.url, out=tmp_path / "火山", delay=0).path.name == "火山"
    assert b"Finished" in console.buffer.getvalue()
