"""Real scrapyd daemons, and a wheel used from another folder."""

import shutil
import subprocess
import sys
import threading
import zipfile

import pytest
import requests

from tests.support.postgres import PASSWORD
from tests.support.product import ROOT, Crawl, finish, free_port, is_listening, run, start, wait_for

HTTP = requests.Session()
HTTP.trust_env = False
NO_CHECKOUT = {"PYTHONPATH": ""}


@pytest.fixture
def source(tmp_path):
    """A copy of the project, since building leaves files behind."""
    copy = tmp_path / "source"
    shutil.copytree(ROOT / "crawler_project", copy / "crawler_project")
    for name in "pyproject.toml", "setup.py", "scrapy.cfg", "README.md", "LICENSE":
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture
def new_scrapyd(source, tmp_path):
    processes = []

    def make(**env):
        port = free_port()
        (folder := tmp_path / f"scrapyd{port}").mkdir()
        (folder / "scrapyd.conf").write_text(f"[scrapyd]\nhttp_port={port}\npoll_interval=0.1\n")
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        processes.append(start(program="scrapyd", cwd=folder, env=NO_CHECKOUT | env, **quiet))
        wait_for(lambda: is_listening(port))
        config = (ROOT / "scrapy.cfg").read_text().replace("6800", str(port))
        (source / "scrapy.cfg").write_text(config)
        assert '"spiders": 4' in run(program="scrapyd-deploy", cwd=source, env=NO_CHECKOUT)
        return f"http://127.0.0.1:{port}", folder

    yield make
    for process in processes:
        process.terminate()
        process.wait()


def schedule(url, **given):
    answer = HTTP.post(f"{url}/schedule.json", data={"project": "dowser"} | given).json()
    assert answer["status"] == "ok", answer


def wait_until_done(url):
    wait_for(lambda: HTTP.get(f"{url}/listjobs.json?project=dowser").json()["finished"])


def log_of(folder):
    return "".join(log.read_text() for log in folder.rglob("logs/**/*.log"))


def test_a_crawl_on_scrapyd(new_scrapyd, site, crawl):
    site.add_page("/", "/lava")
    site.add_page("/lava", text="volcano " * 9)
    url, folder = new_scrapyd()
    given = {"topic": "volcano", "seed": site.url, "out": crawl.out, "setting": "DOWNLOAD_DELAY=0"}
    schedule(url, spider="focused", **given)
    wait_until_done(url)
    assert "Finished" in log_of(folder)
    assert set(crawl.pages) == {"/lava"}


def test_one_crawl_on_two_scrapyd_daemons(new_scrapyd, new_site, postgres, tmp_path):
    sites, both_run = [new_site() for _ in range(4)], threading.Event()
    for site in sites:
        site.add_tree(15)
        site.routes["/robots.txt"] = lambda visit: both_run.wait(60) and None
    store = postgres.new_database().replace(f":{PASSWORD}", "")
    daemons = [new_scrapyd(PGPASSWORD=PASSWORD) for _ in range(2)]
    seeds = " ".join(site.url for site in sites)
    for url, _ in daemons:
        schedule(
            url, spider="bfs", seed=seeds, store=store, out="out", setting="DOWNLOAD_DELAY=0.4"
        )
    for _, folder in daemons:
        wait_for(lambda: "the bfs crawl" in log_of(folder))  # noqa: B023
    both_run.set()
    for url, folder in daemons:
        wait_until_done(url)
        assert len(Crawl(folder / "out").lines) == 60
        assert "'item_scraped_count'" in log_of(folder)
    assert sum(len(site.asked) for site in sites) == 60


def test_a_wheel_works_from_any_folder(source, site, tmp_path):
    pip = [sys.executable, "-m", "pip", "-q"]
    subprocess.run([*pip, "wheel", "--no-deps", "-w", tmp_path, source], check=True)
    wheel, target = next(tmp_path.glob("*.whl")), tmp_path / "installed"
    subprocess.run([*pip, "install", "--no-deps", "--target", target, wheel], check=True)
    shipped = set(zipfile.ZipFile(wheel).namelist())
    files = (p for p in (source / "crawler_project").rglob("*.*") if p.suffix != ".pyc")
    assert {p.relative_to(source).as_posix() for p in files} <= shipped

    def dowser(*words, status=0):
        env = {"PYTHONPATH": str(target), "PYTHONPROFILEIMPORTTIME": "1"}
        return finish(start(*words, program=target / "bin/dowser", cwd=tmp_path, env=env), status)

    site.add_page("/", text="findable")
    assert "no seed" in dowser("crawl", "bfs", status=2)
    imported = dowser("crawl", "bfs", "-a", f"seed={site.url}", "-s", "DOWNLOAD_DELAY=0")
    assert " selectolax\n" in imported
    for heavy in "numpy", "tantivy", "flask", "matplotlib", "psycopg", "onnxruntime", "rjieba":
        assert f" {heavy}\n" not in imported
    assert site.url in dowser("search", next((tmp_path / "output").iterdir()), "findable")
