import csv
import json

import pytest

from tests.support.product import run

PRICES = """import crawler_project
class Shop(crawler_project.BfsSpider):
    name = "shop"
    def extract(self, response):
        return {"price": "=9"} if response.url.endswith("2") else {}
"""


def test_a_feed_that_overwrites_holds_every_page(site, crawl, tmp_path):
    paths = site.add_tree(5)
    whole, added = tmp_path / "whole.json", tmp_path / "added.jsonl"
    crawl(site, max_pages=2, extra=["-O", whole])
    for given in {}, {}, {"refresh": True}:
        site.add_page("/1", text=f"Now {given}")
        crawl(site, extra=["-O", whole], **given)
        assert sorted(json.loads(whole.read_text()), key=str) == sorted(crawl.lines, key=str)
        assert len(crawl.lines) == len(paths)
    crawl(site, extra=["-o", added])
    assert added.read_text() == ""
    assert {file.name for file in tmp_path.iterdir()} == {"out", whole.name, added.name}


def test_a_spiders_other_items_survive_the_same_command(site, crawl, tmp_path):
    site.add_page("/")
    site.add_page("/moved")
    given = {"SPIDER_MODULES": "tests.support.plugins", "extra": ["-O", tmp_path / "items.json"]}
    first = crawl(site, "own", **given) and (tmp_path / "items.json").read_text()
    assert "items.1.json" in crawl(site, "own", **given).output
    assert "colour" in first and (tmp_path / "items.1.json").read_text() == first


@pytest.mark.parametrize("feed", ["items.csv", "-:csv"])
def test_a_csv_feed_has_fields_that_the_first_page_lacked(site, crawl, tmp_path, feed):
    site.add_tree(4)
    (tmp_path / "shop.py").write_text(PRICES)
    words = "runspider", "shop.py", *crawl.words(site)[2:], f"--output={feed}"
    with (tmp_path / "errors").open("w") as errors:
        said = run(*words, program="dowser", cwd=tmp_path, stderr=errors)
    rows = csv.DictReader((said if feed == "-:csv" else (tmp_path / feed).read_text()).splitlines())
    prices = {row["url"].removeprefix(site.origin): row["price"] for row in rows}
    assert prices == {"/": "", "/1": "", "/2": "'=9", "/3": ""}
