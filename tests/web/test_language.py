import re
from pathlib import Path

import pytest
from babel.messages.extract import extract_from_dir

import crawler_project
from crawler_project import settings
from crawler_project.details import Detail, sentence
from crawler_project.model import Node
from crawler_project.orders import RANKED, load_order
from crawler_project.orders.base import ExplainedScores
from crawler_project.reasons import Reason
from crawler_project.web import language

METHODS = [("**.py", "python"), ("web/templates/*.html", "jinja2")]


def sentences():
    found = extract_from_dir(Path(crawler_project.__file__).parent, METHODS)
    yield from (message for _, _, message, _, _ in found)
    yield from (reason.meaning for reason in Reason)
    for order in (
        *(load_order(n, vars(settings)) for n in ["bfs", "dfs", *RANKED]),
        ExplainedScores({}),
    ):
        yield from order.explain(Node(1, "http://h/"))


@pytest.mark.parametrize("name", language.CATALOGUES)
def test_no_sentence_is_missing(name):
    catalogue = language.catalogue(name)
    assert sorted(set(sentences()) - catalogue.keys()) == []
    for english, chinese in catalogue.items():
        assert re.search("[一-鿿]", chinese), english
        assert sorted(re.findall("{.*?}", chinese)) == sorted(re.findall("{.*?}", english))


@pytest.mark.parametrize(
    ("asked", "given"),
    [("zh", "zh-Hans"), ("zh-Hant-CN", "zh-Hant"), ("zh-Hans-HK", "zh-Hans"), ("fr", "en")],
)
def test_the_script_goes_before_the_region(asked, given):
    assert language.choose_language([asked]) == given


def test_a_stored_detail_is_translated_with_its_values():
    stored = Detail.FILE_DAMAGED.of(file="a.html")
    assert (
        language.translate("zh-Hans", sentence(stored))
        == "文件 a.html 已损坏；刷新抓取会重新获取它"
    )
