import json
import shutil

import pytest

from crawler_project import DowserError, open_crawl
from crawler_project import crawl as crawl_from_python
from crawler_project.config.identity import Identity
from crawler_project.errors import INTERRUPTED_STATUS
from tests.support.product import Crawl, finish, run, start, wait_for
from tests.support.site import Reply


@pytest.fixture
def dowser(tmp_path):
    return lambda *words, **options: run(*words, program="dowser", cwd=tmp_path, **options)


@pytest.mark.parametrize(("takes", "least"), [(0, 0.1), (0.08, 0.4)])
def test_an_adaptive_delay_follows_the_server(site, crawl, takes, least):
    site.add_tree(4, delay=takes)
    site.routes["/robots.txt"] = Reply(status=404, delay=takes)
    run("crawl", site.url, "--delay", "auto", "--out", crawl.out, "--user-agent", "Mine/1")
    assert min(site.gaps) >= takes + least
    assert {visit.headers["User-Agent"] for visit in site.visits} == {"Mine/1"}


def test_a_spider_in_a_file(site, dowser, tmp_path):
    site.add_page("/", "/a", "/b", text="<h1>Lava</h1>")
    site.add_page("/a")
    dowser("genspider", "shop")
    assert dowser("crawl", "shop.py", site.url, "--max-pages", 1, "--delay", 0, "-q") == ""
    crawl = Crawl(tmp_path / "output" / site.host.replace(":", "-"))
    assert crawl.pages["/"]["heading"] == "Lava"
    file = tmp_path / "shop.py"
    file.write_text(file.read_text().replace('"heading":', '"title": 1, "top":'))
    assert "--extract-again" in run("resume", crawl.out)
    site.visits.clear()
    assert "'title' is dropped" in run("resume", crawl.out, "--extract-again", "--max-pages", 2)
    assert (crawl.pages["/"]["top"], "heading" in crawl.pages["/"]) == ("Lava", False)
    assert not site.visits
    assert "This run fetched 1 page." in run("resume", crawl.out)
    assert "top" in crawl.pages["/a"]
    assert "fetched nothing, since the budget" in run("resume", crawl.out)


def test_default_names_and_a_folder_of_crawls(site, dowser, tmp_path):
    site.add_page("/", text="migration sqlite")
    name, output = site.host.replace(":", "-"), tmp_path / "output"
    for order in "bfs", "dfs", "bfs":
        dowser("crawl", site.url, "--order", order, "--delay", 0)
    listed = map(json.loads, dowser("status", "output", "--json").splitlines())
    assert [(each["name"], each["saved"]) for each in listed] == [(name, 1), (f"{name}-2", 1)]
    assert len(open_crawl(output).search("migration")) == 1
    assert "folder of crawls" in dowser("crawl", site.url, "--out", "output", status=2)
    assert "swapped" in dowser("search", "two words", "output", status=2)
    assert f"output/{name}" in dowser("search", "two words", status=2)
    assert "Did you mean" in dowser("urls", f"output/{name}x", status=2)
    assert "0 pages found" in dowser("search", "output", "migration", "-sqlite", "-n", 1)
    old = shutil.move(output / name, output / Identity("bfs", site.url).name)
    assert old.name in dowser("crawl", site.url, "--order", "bfs")


def test_a_mistyped_seed_does_not_block_its_folder(site, crawl):
    site.add_page("/")
    crawl(f"{site.url}typo", status=1)
    assert set(crawl(site).pages) == {"/"}
    assert "use resume" in crawl(f"{site.url}other", status=2).output


def test_hints_and_what_is_typed(site, crawl, dowser):
    site.add_page("/docs/", "/")
    given = f"{site.url}docs/", "--delay", 0, "--out", crawl.out, "-s", "DOWNLOAD_DELAI=3"
    said = run("crawl", *given, "--scope", "prefix")
    assert "(--scope host)" in said
    assert "refused              0" in said
    assert "Did you mean DOWNLOAD_DELAY?" in said
    assert "(-a scope=host)" in run("crawl", *given, "-a", "scope=prefix")
    assert "--out mydocs" in dowser("crawl", site.url, "-o", "mydocs", status=2)
    assert dowser("version").startswith("Dowser")


def test_an_error_from_python_is_not_printed_too(site, tmp_path, capsys):
    with pytest.raises(DowserError, match="No seed answered"):
        crawl_from_python(site.url, out=tmp_path / "out", delay=0)
    assert "Error" not in capsys.readouterr().out


def test_a_long_crawl_of_a_quick_server_says_once_how_long_it_takes(site, crawl):
    site.add_page("/", *(f"/{n}" for n in range(40)))
    process = start("crawl", site.url, "--out", crawl.out)
    wait_for(lambda: len(site.visits) > 3)
    process.terminate()
    said = finish(process, INTERRUPTED_STATUS)
    assert said.count("--delay auto") == 1 and "take about 17 minutes" in said


def test_why_offers_the_narrowest_scope(site, new_site, crawl):
    other = f"http://localhost:{new_site().server_port}/"
    site.add_page("/docs/", "/blog", other)
    crawl(f"{site.origin}/docs/", scope="prefix")
    assert crawl.why("/blog")["lifted_by"] == "-a scope=host"
    assert crawl.why(other)["lifted_by"] == "-a scope=any"


OURS = "from crawler_project import RankedSpider\nclass A(RankedSpider):\n"


@pytest.mark.parametrize(
    ("code", "status", "said"),
    [
        ("import scrapy\nclass A(scrapy.Spider):\n name = 'a'", 2, "plain Scrapy spider"),
        (f"{OURS} pass", 2, "a name of its own"),
        (f"{OURS} name = 'a'\nclass B(A):\n name = 'b'", 2, "Put one after it: a, b."),
        (f"{OURS} name = 'a'\n def extract(self, response): yield {{}}", 1, "must return a dict"),
    ],
)
def test_a_spider_that_will_not_do_is_explained(site, tmp_path, code, status, said):
    site.add_page("/")
    (file := tmp_path / "mine.py").write_text(code)
    assert said in run("crawl", file, site.url, "--out", tmp_path / "out", status=status)


def test_a_copied_or_mistyped_file_takes_over_no_crawl(site, crawl, tmp_path):
    site.add_page("/")
    for name in "shop.py", "prices.py":
        (tmp_path / name).write_text(f"{OURS} name = 'shop'\n arguments = ('user',)")
    flags = site.url, "--out", crawl.out, "--delay", 0, "--user", "ann"
    run("crawl", tmp_path / "shop.py", *flags)
    assert "Dowser" in site.visits[-1].headers["User-Agent"]
    assert "was made by" in run("crawl", tmp_path / "prices.py", *flags, status=2)
    assert "Did you mean" in run("crawl", tmp_path / "shpo.py", *flags, status=2)
    assert "FocusedSpider" in run("crawl", tmp_path / "shop.py", *flags, "--topic", "x", status=2)
    (tmp_path / "shop.py").unlink()  # so it has only been renamed
    assert "Resuming" in run("crawl", tmp_path / "prices.py", *flags)


def test_a_first_extract_keeps_the_fields_of_a_pipeline(site, crawl, tmp_path):
    site.add_page("/")
    (file := tmp_path / "shop.py").write_text(f"{OURS} name = 'shop'\n")
    stamp = 'ITEM_PIPELINES={"tests.support.plugins.Stamp": 1}'
    run("crawl", file, site.url, "--out", crawl.out, "--delay", 0, "-s", stamp)
    before = crawl.pages["/"]
    file.write_text(f"{file.read_text()} def extract(self, response): return {{'new': 1}}")
    run("resume", crawl.out, "--extract-again")
    assert crawl.pages["/"] == before | {"new": 1}


def test_watch_imports_nothing_from_the_current_folder(site, crawl, dowser, tmp_path):
    site.add_page("/")
    (tmp_path / "email.py").touch()
    assert "1 unchanged" in dowser("watch", crawl(site).out, "--every", "1s", "--times", 1)


def test_a_hint_offers_one_more_level(site, crawl):
    site.add_page("/", "/a")
    assert "(-a max_depth=1)" in crawl(site, max_depth=0).output
    assert crawl.why("/a")["lifted_by"] == "-a max_depth=1"
