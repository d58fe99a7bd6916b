"""What people type and save."""

import os
import pty
import termios
from contextlib import suppress

import pytest

from crawler_project.errors import UsageError
from crawler_project.run.arguments import Arguments
from crawler_project.urls.seeds import seeds_from_file, seeds_from_text
from tests.support.product import free_port, run, start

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
        f"{A},first\n{B},second",
        f"{A} my favourite\n<{B}>",
    ],
)
def test_seed_files_as_people_save_them(text, encoding):
    seeds, complaints = seeds_from_file(text.encode(encoding), "seeds")
    assert ([seed.url for seed in seeds], complaints) == ([A, B], [])


def test_a_line_that_is_no_url_is_named_by_number():
    seeds, complaints = seeds_from_file(f"{A}\n\nnot a url\nftp://u:secret@h/".encode(), "s.txt")
    assert len(seeds) == 1
    assert [text.split(":")[0] for text in complaints] == ["s.txt, line 3", "s.txt, line 4"]
    assert "secret" not in complaints[1]


def test_a_comma_parts_seeds_only_before_http():
    assert [seed.url for seed in seeds_from_text(f"{A}?x=1,2,{B}, {A}", "seed")] == [
        f"{A}?x=1,2",
        B,
        A,
    ]
    assert seeds_from_file(f"{A}?x=1,2\n{A}?x=3,4".encode(), "s")[0][1].url == f"{A}?x=3,4"


def test_flags_and_numbers_as_people_type_them():
    def given(value):
        return Arguments({"x": value}, ["x"], "bfs")

    assert all(given(word).flag("x") for word in ("true", "True", "yes", "1"))
    assert {given(text).limit("x", 5, least=1) for text in ("1,000", "1000", "1 000")} == {1000}
    assert given("None").limit("x", 5, least=1) is None
    for text in "1.5", "1,00", "1.000", "-1", "0":
        with pytest.raises(UsageError, match="whole number"):
            given(text).limit("x", 5, least=1)


def test_a_seed_without_a_scheme_falls_back_to_http(site, crawl, tmp_path):
    paths = site.add_tree(6)
    (tmp_path / "seeds.csv").write_text(f"URL\n{site.host}\nnonsense here\n")
    crawl(None, seeds_file=tmp_path / "seeds.csv")
    assert "line 3" in crawl.output
    assert set(crawl.pages) == set(paths)
    assert crawl.pages["/"]["depth"] == 0


@pytest.mark.parametrize(
    ("spider", "given", "expected"),
    [
        ("bsf", {}, "Did you mean bfs?"),
        ("bfs", {"max_page": 5}, "Did you mean max_pages?"),
        ("bfs", {"scope": "domian"}, "Did you mean domain?"),
        ("ranked", {"by": "page-rank"}, "Did you mean pagerank?"),
        ("bfs", {"deny": "("}, "deny='(' is not a regular expression"),
        ("bfs", {"seeds_file": "absent.txt"}, "absent.txt"),
        ("bfs", {"DOWNLOAD_DELAY": "soon"}, "DOWNLOAD_DELAY"),
        ("bfs", {"store": "mysql://u:secret@h"}, "postgresql://"),
        ("focused", {}, "either a topic"),
        ("focused", {"topic": "the"}, "no word"),
    ],
)
def test_a_wrong_argument_is_named_and_nothing_is_written(site, crawl, spider, given, expected):
    assert expected in crawl(site, spider, status=2, **given).output
    assert "secret" not in crawl.output
    assert not crawl.out.exists()


def test_an_empty_seed_and_a_dead_one(crawl):
    assert "seed is empty" in crawl("", status=2).output
    output = crawl(f"http://127.0.0.1:{free_port()}/", status=1).output
    assert "Connection refused" in output.splitlines()[-1]
    assert "not a crawl's folder" in run("search", crawl.out / "pages", "x", status=2)


def test_a_terminal_gets_a_bar_and_no_log(site, crawl):
    site.add_tree(20, delay=0.05)
    leader, follower = pty.openpty()
    termios.tcsetwinsize(follower, (24, 100))
    process, shown = start(*crawl.words(site), stdout=follower, stderr=follower), b""
    os.close(follower)
    with suppress(OSError):
        while chunk := os.read(leader, 4096):
            shown += chunk
    os.close(leader)
    assert process.wait() == 0
    assert b"%|" in shown
    assert b"pages/s" in shown
    assert b"[scrapy" not in shown
