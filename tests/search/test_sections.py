"""Which section a hit opens at, and several crawls as one."""

import shutil

import pytest

from crawler_project.errors import UsageError
from crawler_project.search.engine import Engine
from crawler_project.search.query import parse_query
from crawler_project.search.snippets import marked
from tests.support.product import Crawl, run
from tests.support.site import Site, prose

TYPES = f"""<h1 id=top>Types</h1><p>{prose(1, 300)}<h2 id=text>Text</h2><dl>
<dt id=str.partition>str.partition(sep)<dd>Split the str, as str.split would split, in three.
<dt id=str.split>str.split(sep)<dd>Return the words of the string. {prose(2, 60)}</dl>
<h2 id=maps>Maps</h2><dl><dt id=dict.get>get(key)<dd>Return the value for key, or a default.</dl>
<h2 id=rocks>Rocks</h2><p>Lava is hot, and so a flow is too. {prose(3, 90)} A lava flow cools."""


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    root, manual, blog = tmp_path_factory.mktemp("output"), Site(), Site()
    manual.add_page("/", "/types", "/howto", "/same", *(f"/{n}" for n in range(20)))
    manual.add_page("/types", title="Types", text=TYPES)
    manual.add_page("/howto", title="Recipes", text="Call dict.get, dict.get and str.split. " * 3)
    for n in range(20):
        manual.add_page(f"/{n}", text=f"{prose(n, 30)} zebra")
    article = '<meta property="og:type" content="article">'
    comment = "<div class=comments><p>What about tephra, which falls from the sky?</div>"
    blog.add_page("/", "/post", "/ash", "/same")
    blog.add_page("/post", title="Post", head=article, text=f"<p>{prose(4, 90)}</p>{comment}")
    blog.add_page("/ash", title="Post", text=f"<p>Here is tephra. {prose(5, 90)}")
    for name, site in ("manual", manual), ("blog", blog):
        site.add_page("/same", title="Same", text=f"obsidian {prose(6, 30)}")
        Crawl(root / name)(site)
        site.close()
    return root


@pytest.fixture(scope="module")
def engine(output):
    return Engine(output)


@pytest.mark.parametrize(
    ("query", "place", "section"),
    [
        ("dict.get", "types#dict.get", "get(key)"),
        ("str.split", "types#str.split", "str.split(sep)"),
        ("how do I look up the value for a key with a default?", "types#dict.get", "get(key)"),
        ('"lava flow"', "types#rocks", "Rocks"),
    ],
)
def test_a_page_is_one_hit_at_its_best_section(engine, query, place, section):
    hits = engine.search(query).hits
    assert (hits[0].link.split("/", 3)[3], hits[0].section) == (place, section)
    assert hits[0].url.endswith("/types") and len({hit.url for hit in hits}) == len(hits)


def test_the_snippet_is_of_that_section_and_shows_the_phrase(engine):
    assert "Return the words" in engine.search("str.split").hits[0].snippet
    parts = engine.search('"lava flow"').hits[0].marked_snippet.parts()
    assert "lava flow" in [text for text, is_match in parts if is_match]


def test_a_comment_is_found_below_main_text(engine):
    hits = engine.search("tephra").hits
    assert [hit.url.rpartition("/")[2] for hit in hits] == ["ash", "post"]
    assert "falls from the sky" in hits[1].snippet


def test_scores_compare_across_a_large_and_a_small_crawl(engine):
    first, second = engine.search("obsidian").hits
    assert {first.crawl, second.crawl} == {"manual", "blog"}
    assert first.score == pytest.approx(second.score, abs=0.04)
    assert [hit.crawl for hit in engine.search("obsidian crawl:blog").hits] == ["blog"]
    assert [hit.crawl for hit in engine.search("obsidian -crawl:blog").hits] == ["manual"]
    with pytest.raises(UsageError, match="blog, manual"):
        engine.search("obsidian crawl:other")


def test_a_damaged_crawl_is_named_and_a_page_of_two_crawls_shows_once(output, tmp_path):
    for name in "one", "two", "broken":
        shutil.copytree(output / "blog", tmp_path / name, ignore=shutil.ignore_patterns("index"))
    (tmp_path / "broken" / "crawl.db").write_bytes(b"nonsense" * 999)
    said = run("search", tmp_path, "obsidian")
    assert "The crawl broken was skipped" in said and "1 page found" in said


def test_it_says_when_noindex_hides_everything(site, crawl):
    site.add_page("/", text="word", head='<meta name="robots" content="noindex">')
    assert "noindex" in Engine(crawl(site).out).search("word").notes[-1]


def test_a_pair_of_characters_across_two_words_is_not_highlighted():
    shown = marked("条件包括这个软件包", {"件包", "软件"})
    assert [text for text, is_marked in shown.parts() if is_marked] == ["软件包"]


def test_a_language_of_one_letter_can_be_excluded():
    assert parse_query("lava -C++ -C# -m").excluded == ["C++", "C#"]
