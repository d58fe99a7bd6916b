"""Seeds as people type and save them."""

import pytest

from crawler_project.config.flags import choose_spider
from crawler_project.config.seeds import seeds_from_file, seeds_from_text
from tests.support.product import free_port, run

A, B = "https://example.org/a", "https://xn--fsqu00a.xn--fiqs8s/"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"\r\n# my sites\r\n  {A}  # first\r\n\r\n'{B}'\r\n",
        f'url,note\n"{A}","a, b"\n{B},\n,\n',
        f"名称;网址\n甲;{A}\n乙;{B}\n",
        f"1\t{A}\treport.pdf\r2\t{B}\t",
        "HTTPS://EXAMPLE.ORG/a\n例子.中国",
        f"{A},my first\n{B},and second",
        f"url,note\n{A},first\n{B},second",
        f"My sites\n\nurl;note\n{A};first\n{B};second",
        f"{A},{B}",
        f"title,url\nRoom #12,{A}\nok,{B}",
        f"{A} my favourite\n<{B}>",
    ],
)
def test_seed_files_as_people_save_them(text, encoding):
    seeds, complaints = seeds_from_file(text.encode(encoding), "seeds")
    assert ([seed.url for seed in seeds], complaints) == ([A, B], [])


@pytest.mark.parametrize("header", ["", "url\n", "# cities, by state\n"])
def test_a_line_that_is_one_url_is_that_url(header):
    urls = [f"{A}/wiki/{name}" for name in ("Paris,_Texas", "Rome,_Ohio", "a;b", "a,b,c|d")]
    seeds, remarks = seeds_from_file((header + "\n".join(urls)).encode(), "seeds")
    assert ([seed.url.replace("%7C", "|") for seed in seeds], remarks) == (urls, [])


def test_a_legacy_charset_is_read_and_named():
    seeds, remarks = seeds_from_file(f"名称,网址\n火山,{A}/火山\n".encode("gbk"), "seeds")
    assert [seed.url for seed in seeds] == [f"{A}/%E7%81%AB%E5%B1%B1"]
    assert "read as GB18030" in remarks[0]


def test_a_line_that_is_no_url_is_named_by_number():
    seeds, complaints = seeds_from_file(f"{A}\n\nnot a url\nftp://u:secret@h/".encode(), "s.txt")
    assert len(seeds) == 1
    assert [text.split(":")[0] for text in complaints] == ["s.txt, line 3", "s.txt, line 4"]
    assert "secret" not in complaints[1]


def test_a_mistyped_first_line_is_no_header():
    assert "line 1" in seeds_from_file(f"htp:/example.org\n{A}".encode(), "s")[1][0]


def test_a_comma_parts_seeds_only_before_http():
    assert [seed.url for seed in seeds_from_text(f"{A}?x=1,2,{B}, {A}", "seed")] == [
        f"{A}?x=1,2",
        B,
        A,
    ]
    assert seeds_from_file(f"{A}?x=1,2\n{A}?x=3,4".encode(), "s")[0][1].url == f"{A}?x=3,4"


def test_a_seed_without_a_scheme_falls_back_to_http(site, crawl, tmp_path):
    paths = site.add_tree(6)
    (tmp_path / "seeds.csv").write_text(f"URL\n{site.host}\nnonsense here\n")
    crawl(None, seeds_file=tmp_path / "seeds.csv")
    assert "line 3" in crawl.output
    assert set(crawl.pages) == set(paths)
    assert crawl.pages["/"]["depth"] == 0


def test_an_empty_seed_and_a_dead_one(crawl):
    assert "seed is empty" in crawl("", status=2).output
    output = crawl(f"http://127.0.0.1:{free_port()}/", status=1).output
    assert "Connection refused" in output.splitlines()[-1]
    assert "There is no folder" in run("search", crawl.out / "pages", "x", status=2)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["shop.py", "URL"], "shop.py has no spider"),
        (["bfs", "URL", "shop.py"], "shop.py is a file"),
        (["--seed", "shop.py"], "shop.py is a file"),
    ],
)
def test_a_local_file_is_no_host(site, tmp_path, words, message):
    (tmp_path / "shop.py").touch()
    words = [site.url if word == "URL" else word for word in words]
    resolver = "HOST_RESOLVER=tests.support.plugins.PretendInternet"
    said = run("crawl", *words, "-s", resolver, program="dowser", cwd=tmp_path, status=2)
    assert message in said and not site.visits


def test_a_folder_may_be_named_after_its_site(tmp_path, monkeypatch):
    (tmp_path / "example.org").mkdir()
    monkeypatch.chdir(tmp_path)
    assert choose_spider(["example.org"], None, arguments := {}, ["ranked"]) == "ranked"
    assert arguments == {"seed": "example.org"}
