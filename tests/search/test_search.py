"""Search, from a real crawl to the hits."""

import json
import os
import resource
import shutil
import subprocess
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.errors import UsageError
from crawler_project.search import readers
from crawler_project.search.analysis import analyse, sequence_of
from crawler_project.search.engine import Engine
from tests.support.documents import pdf
from tests.support.product import Crawl, run, start, wait_for
from tests.support.site import Reply, Site, prose

COPIED = f"twins {prose('twins', 60)}"
PAGES = {
    "simplified": "数据库软件用Java编写，可以查询数据。",
    "traditional": "臺灣的溫泉位於大屯火山，龜山島也有。這個軟體很好。",
    "tea": "绿茶",
    "cpp": "In C++ the usual container is std::vector.",
    "csharp": "C# has lists.",
    "c": "Plain C has arrays. A vector has a std deviation.",
    "fox": "The quick brown fox was running to the café.",
    "dog": "A brown dog is quick. " + "Quick, quick! " * 9,
    "camel": "ConcurrentHashMap is safe for threads.",
    "furniture": "<nav>navword</nav><main>mainword</main><footer>footword</footer>",
    "long": f"{prose(1, 3000)} Ｎｅｅｄｌｅ here {prose(2, 300)}",
    "accents": "A Straße in Łódź, by Søren. Hy&shy;phen&shy;ation.",
    "work": "यह काम है",
    "shortage": "यह कमी है",
    "packages": "管理套件的方法",
    "kimono": "她穿着和服",
    "service": "我们的产品和服务",
    "option": "Type python -m venv here.",
    "version": "A venv for 3.8 alone.",
    "twin": COPIED,
    "twin-copy": COPIED,
}


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    site, other = Site(), Site()
    extras = ["/hidden", "/notes", "/paper", "/broken", ("/described", "nickname"), other.url]
    site.add_page("/", *(f"/{name}" for name in PAGES), *extras)
    for name, text in PAGES.items():
        site.add_page(f"/{name}", title="Page", text=text)
    site.add_page("/hidden", text="secretword", head='<meta name="robots" content="noindex">')
    site.add_page("/described")
    site.add_file("/notes", "純文字的筆記".encode("big5"), "text/plain; charset=big5")
    site.add_file("/paper", pdf("Findings about obsidian"), "application/pdf")
    site.add_file("/broken", b"%PDF-1.4 nonsense", "application/pdf")
    other.add_page("/", "/twin", text="Another fox.")
    other.add_page("/twin", title="Page", text=COPIED)
    crawl = Crawl(tmp_path_factory.mktemp("search") / "out")(site, scope="any")
    site.close()
    other.close()
    crawl.hosts = site.host, other.host
    return crawl


@pytest.fixture(scope="module")
def engine(collection):
    return Engine(collection.out)


def names(results, whole=False):
    return [hit.url.split("/", 3)[3] for hit in results.hits if hit.score > 1 or not whole]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("数据库查询", ["simplified"]),
        ("資料庫", ["simplified"]),
        ("用ＪＡＶＡ編寫", ["simplified"]),
        ("台湾温泉", ["traditional"]),
        ("软件", ["simplified", "traditional"]),
        ("茶", ["tea"]),
        ("龟", ["traditional"]),
        ("笔记", ["notes"]),
        ("c++", ["cpp"]),
        ("C#", ["csharp"]),
        ("std::vector", ["cpp"]),
        ("RUNS cafe", ["fox"]),
        ('"quick brown"', ["fox"]),
        ("“大屯火山”", ["traditional"]),
        ("STRASSE lodz soren", ["accents"]),
        ("hyphenation", ["accents"]),
        ("काम", ["work"]),
        ("软件包", ["packages"]),
        ("和服", ["kimono"]),
        ("python -m venv", ["option"]),
        ("venv -3.8", ["option"]),
        ("brown -fox", ["dog"]),
        ('brown -"brown dog"', ["fox"]),
        ("hash map", ["camel"]),
        ("mainword", ["furniture"]),
        ("obsidian", ["paper"]),
        ("navword", ["furniture"]),
        ("footword", ["furniture"]),
        ("secretword", []),
        ("?!", []),
    ],
)
def test_queries_as_people_type_them(engine, query, expected):
    assert names(engine.search(query), whole=True) == expected


def test_anchor_text_finds_the_page_that_it_leads_to(engine):
    assert "described" in names(engine.search("nickname"))


def test_pages_with_all_the_words_come_first(engine):
    results = engine.search("quick fox")
    assert names(results)[0] == "fox"
    assert [hit.score > 1 for hit in results.hits] == [True, False, False]


def test_site_and_copies(engine, collection):
    home, other = collection.hosts
    assert engine.search("twins").total == 1
    for host in home, other:
        assert [hit.url for hit in engine.search(f"twins site:{host}").hits] == [
            f"http://{host}/twin"
        ]
    assert names(engine.search(f"fox -site:{other}")) == ["fox"]
    for place in f"http://{home}/cs", f"{home.partition(':')[0]}/cs":
        assert names(engine.search(f"site:{place}")) == ["csharp"]


def test_a_word_that_matches_nothing_is_tried_as_a_prefix_or_a_typo(engine):
    for query, meant in ("obsid", "obsidian"), ("obsidain", "obsidian"), ("contaner", "container"):
        results = engine.search(query)
        assert results.total == 1
        assert meant in results.notes[0]


def test_it_says_when_it_searched_something_else(engine):
    for query, note in [
        ('"brown quick"', "No page has the phrase “brown quick”"),
        ("brown -fox", "Left out the pages with “fox”"),
        ("fox obsidian", "No page found has all"),
    ]:
        results = engine.search(query)
        assert results.hits and [said[: len(note)] for said in results.notes] == [note]


def test_snippets_show_the_pages_own_characters(engine):
    for query, shown in ("needles", ["Ｎｅｅｄｌｅ"]), ("温泉", ["溫泉"]), ("run", ["running"]):
        snippet = engine.search(query).hits[0].marked_snippet
        assert [text for text, is_match in snippet.parts() if is_match] == shown
        assert len(snippet.text) < 300


def test_pages_of_hits_neither_repeat_nor_skip(engine):
    everything = names(engine.search("page", limit=100))
    assert len(set(everything)) == len(everything) > 9
    assert [n for page in range(1, 12) for n in names(engine.search("page", 3, page))] == everything


@given(
    st.lists(st.sampled_from([*'"“”-:()*\\ +#\0', "site:", "fox", "火山"]) | st.text(max_size=3))
)
def test_no_query_raises(engine, pieces):
    if (query := "".join(pieces)).strip():
        results = engine.search(query)
        assert len(results.hits) <= results.total


@given(st.lists(st.sampled_from([*" \n.-+#_é火山軟", "C", "running", "Ｆ"]) | st.text(max_size=3)))
def test_a_query_has_the_sequence_that_the_index_would_hold(pieces):
    text = "".join(pieces)
    assert sequence_of(text) == analyse(text).sequence.split()


@pytest.mark.parametrize(("query", "limit", "page"), [(" ", 1, 1), ("x" * 1001, 1, 1), ("x", 0, 1)])
def test_bad_requests_are_named(engine, query, limit, page):
    with pytest.raises(UsageError, match=r"empty|too long|limit"):
        engine.search(query, limit, page)


def test_the_command_rebuilds_a_damaged_index_and_names_what_it_cannot_read(collection, tmp_path):
    out = shutil.copytree(collection.out, tmp_path / "copy")
    run("search", out, "fox")  # not in this process, which would have the file mapped to memory
    largest = max((out / "index").rglob("*.idx"), key=lambda path: path.stat().st_size)
    largest.write_bytes(bytes(largest.stat().st_size))
    said = run("search", out, "brown", "-fox", "--json").splitlines()
    *notices, line = [line for line in said if not line.startswith("Indexing: ")]  # if it was slow
    assert "1 page could not be read" in notices[1]
    assert "/broken" in notices[2]
    assert list(json.loads(line)) == [
        "url",
        "title",
        "snippet",
        "score",
        "link",
        "section",
        "crawl",
        "more",
    ]


def test_only_new_pages_are_read_and_many_are_read_in_parallel(site, crawl, monkeypatch):
    monkeypatch.setattr(readers, "PARALLEL_FROM", 40)
    site.add_tree(70)
    counts = []

    def progress(doing, read, count, unit):
        counts.append(count)
        return read

    engine = Engine(crawl(site, max_pages=60).out, progress)
    crawl(site)
    engine.refresh(progress)
    assert (counts, engine.size) == ([60, 10], 70)


def test_a_main_page_comes_before_the_indexes_that_name_it(site, crawl):
    site.add_page("/", "/index", "/uses", *(f"/{n}" for n in range(8)))
    for n in range(8):
        site.add_page(f"/{n}", ("/widget", "Widget"))
    site.add_page("/index", title="Index", text="Widget " * 30)
    site.add_page("/uses", title="Uses of Widget (Manual)", text="Widget " * 10)
    site.add_page("/widget", title="Widget (Manual)", text=f"A widget. {prose(1, 200)}")
    assert names(Engine(crawl(site).out).search("widget"))[0] == "widget"


@pytest.mark.parametrize("name", ["pages/.managed.json", "sections/meta.json", "manifest.json"])
def test_an_emptied_file_of_the_index_is_mended(collection, tmp_path, name):
    out = shutil.copytree(collection.out, tmp_path / "copy")
    run("search", out, "fox")
    (out / "index" / name).write_bytes(b"")
    assert names(Engine(out).search("mainword")) == ["furniture"]


def test_a_read_only_folder_is_indexed_in_the_cache(collection, tmp_path, monkeypatch):
    out = shutil.copytree(collection.out, tmp_path / "copy", ignore=shutil.ignore_patterns("index"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anywhere
    assert names(Engine(out).search("mainword")) == ["furniture"]
    assert not (out / "index").exists()


def test_a_full_disk_while_indexing_is_named(collection, tmp_path):
    out = shutil.copytree(collection.out, tmp_path / "copy", ignore=shutil.ignore_patterns("index"))
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (33_000, 33_000))
    assert "disk is full" in run("search", out, "mainword", status=1, preexec_fn=limit)
    assert "/furniture" in run("search", out, "mainword")


def test_a_killed_search_leaves_no_process(site, crawl):
    site.add_page("/", *(f"/{n}" for n in range(30)))
    site.fallback = Reply(pdf("word " * 9000), headers={})
    process = start("search", crawl(site).out, "word", start_new_session=True)

    def family():
        found = subprocess.run(["pgrep", "-s", str(process.pid), "-r", "RSD"], capture_output=True)
        return len(found.stdout.split())

    wait_for(lambda: family() > 3)
    process.kill()
    wait_for(lambda: not family())
    process.communicate()
