"""The manual covers everything that a user can type, and its examples run."""

import argparse
import pkgutil
import re
import tomllib
from importlib import import_module

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import crawler_project
from crawler_project import commands, settings
from crawler_project.commands.main import CRAWLING
from crawler_project.config.config import COMMON_ARGUMENTS
from crawler_project.model import METADATA
from crawler_project.orders import RANKED
from crawler_project.reasons import Reason
from tests.support.product import ROOT, Crawl, run

PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(PAGES.values())
WIRING = {
    *"BOT_NAME SPIDER_MODULES NEWSPIDER_MODULE COMMANDS_MODULE ADDONS SCHEDULER EXTENSIONS".split(),
    *"DOWNLOADER_MIDDLEWARES SPIDER_MIDDLEWARES ITEM_PIPELINES DOWNLOAD_HANDLERS".split(),
    *"FEED_EXPORTERS CONCURRENT_ITEMS WARN_ON_GENERATOR_RETURN_VALUE ASYNCIO_EVENT_LOOP".split(),
    *"LOG_VERSIONS LOG_FORMATTER DOWNLOADER FEED_STORAGES".split(),
}


def example(page, containing):
    blocks = re.findall(r"```python\n(.*?)```", PAGES[ROOT / "docs" / page], re.DOTALL)
    return next(block for block in blocks if containing in block)


MODULES = [f"{commands.__name__}.{found.name}" for found in pkgutil.iter_modules(commands.__path__)]
COMMANDS = {
    name.rpartition(".")[2]: module.Command
    for name in MODULES
    if hasattr(module := import_module(name), "Command")
}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_documented(name):
    lines = "\n".join(re.findall(rf"(?:^|`)(?:scrapy|dowser) {name} .*", MANUAL, re.MULTILINE))
    assert lines
    if name not in (*CRAWLING, "runspider"):  # their flags are the arguments, and Scrapy's
        parser = argparse.ArgumentParser(add_help=False)
        COMMANDS[name]().add_options(parser)
        flags = {action.option_strings[0] for action in parser._actions if action.option_strings}
        assert flags <= set(re.findall(r"(?<![\w-])--?[a-z][a-z-]*", lines))


def test_every_argument_setting_reason_field_and_public_name_is_documented():
    spiders = crawler_project.RankedSpider, crawler_project.FocusedSpider
    names = [*COMMON_ARGUMENTS, *(name for spider in spiders for name in spider.strategy_arguments)]
    names += [name for name in vars(settings) if name.isupper() and name not in WIRING]
    names += [*RANKED, *Reason, *METADATA, *crawler_project.__all__]
    assert [name for name in names if not re.search(rf"`{name}[`(]", MANUAL)] == []


def test_links_lead_somewhere():
    for path, text in PAGES.items():
        for file, _, heading in re.findall(r"\]\(([\w./-]*)(#([\w-]+))?\)", text):
            target = (path.parent / file).resolve() if file else path
            assert target.exists(), (path, file)
            if heading:
                assert f"# {heading.replace('-', ' ')}\n" in PAGES[target].lower().replace(
                    "'", ""
                ), (path, heading)


def test_requirements_txt_pins_what_pyproject_asks_for():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [re.match(r"([\w.-]+)==(\S+)", line).groups() for line in lines if line[0] != "#"]
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for wanted in map(Requirement, project["dependencies"]):
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        assert versions, wanted
        assert all(version in wanted.specifier for version in versions), wanted


def test_the_examples_of_a_spider_an_order_and_reading_a_crawl(site, tmp_path, monkeypatch, capsys):
    (tmp_path / "headings.py").write_text(example("python.md", "HeadingsSpider"))
    (tmp_path / "my_orders.py").write_text(example("orders.md", "class Guides"))
    site.add_page("/", "/a", ("/long-name", "The guide"), text="<h2>One</h2><h2>Two</h2>")
    site.add_page("/a")
    site.add_page("/long-name", title="Guide", text="A volcano")
    crawl = Crawl(tmp_path / "output/demo")
    given = {"SPIDER_MODULES": "headings", "ORDERS": {"guides": "my_orders.Guides"}, "by": "guides"}
    given["env"] = {"PYTHONPATH": f"{ROOT}:{tmp_path}"}
    crawl(site, "headings", max_pages=2, **given)
    (crawl.out / "pages.jsonl").unlink()  # the fields are in the database too
    crawl(site, "headings", **given)
    assert site.asked == ["/", "/long-name", "/a"]
    assert crawl.pages["/"]["headings"] == ["One", "Two"]
    monkeypatch.chdir(tmp_path)
    exec(example("python.md", "open_crawl"))
    assert capsys.readouterr().out.splitlines()[-1] == "Guide A volcano"


def test_dowser_finds_an_order_beside_scrapy_cfg(site, crawl, tmp_path):
    (tmp_path / "my_orders.py").write_text(example("orders.md", "class Guides"))
    (tmp_path / "scrapy.cfg").touch()
    site.add_page("/")
    setting = "-s", 'ORDERS={"guides": "my_orders.Guides"}'
    words = "crawl", site.url, "--order", "guides", "--out", crawl.out, "--delay", 0
    run(*words, *setting, program="dowser", cwd=tmp_path)
    assert "guides" in run("compare", crawl.out, *setting, program="dowser", cwd=tmp_path)
