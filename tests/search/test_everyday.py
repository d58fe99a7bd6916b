import pytest

from crawler_project import open_crawl
from tests.support.product import Crawl
from tests.support.site import Site, prose

PAGES = {
    "/walrus": "<h2 id=w>Assignment</h2><p>Write x := 5 to assign inside an expression.",
    "/colon": "<p>A colon: and an equals = sign. So is kwargs a name, and o a letter in python.",
    "/kwargs": "<p>Declare f(**kwargs) to take any keyword.",
    "/flag": "<p>Run python -O to drop assertions.",
    "/with": f"<h2 id=with>The with statement</h2><p>It closes what it opens. {prose(1)}",
    "/statement": "<p>A statement, another statement, and a third statement.",
    "/radio": "<p>The VHF40-B2 is a radio.",
    "/aerial": "<p>This aerial fits the VHF40B2.",
    "/filesystem": "<h2>文件系统</h2><p>文件系统管理磁盘上的数据。",
    "/archive": "<p>档案馆的档案由系统管理员保管，档案很多。",
    "/erase": "<h2>Files</h2><p>Erase a file that you no longer need.",
    "/print": "<h2>Files</h2><p>Paint a file that you no longer need.",
    "/long": "".join(f"<h2 id=s{n}>Part {n}</h2><p>Tephra falls. {prose(n)}" for n in range(6)),
}


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    site = Site()
    site.add_page("/", *reversed(PAGES))
    for path, text in PAGES.items():
        site.add_page(path, title="Manual", text=text)
    crawl = Crawl(tmp_path_factory.mktemp("everyday") / "out")(site)
    site.close()
    return open_crawl(crawl.out).search


def paths(hits):
    return [hit.url[hit.url.rindex("/") :] for hit in hits]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        (":=", "/walrus"),
        ("**kwargs", "/kwargs"),
        ("python -O", "/flag"),
        ("with statement", "/with"),
        ("what does the with statement do", "/with"),
        ("檔案系統", "/filesystem"),
        ("档案馆", "/archive"),
        ("how do I wipe a file", "/erase"),
    ],
)
def test_the_first_hit(search, query, first):
    assert paths(search(query))[0] == first


@pytest.mark.parametrize("query", ["VHF40B2", "VHF40-B2", "vhf-40b2"])
def test_a_models_name_with_its_hyphen_or_without(search, query):
    hits = search(query)
    assert sorted(paths(hits)) == ["/aerial", "/radio"]
    assert all(hit.score > 1 and hit.marked_snippet.marks for hit in hits)


def test_a_hit_has_up_to_three_further_sections(search):
    (hit,) = search("tephra")
    more = hit.as_json()["more"]
    assert len({hit.link, *(each["link"] for each in more)}) == 4
    assert all("Tephra" in each["snippet"] and each["section"][:4] == "Part" for each in more)
    assert search("radio")[0].more == []
