"""Each job in docs/jobs.md runs in a shell as it is written, on a loopback site."""

import asyncio
import csv
import json
import re

import pytest
import requests
from mcp import Client, StdioServerParameters

from tests.support.postgres import PASSWORD
from tests.support.product import BIN, ENV, ROOT, Crawl, finish, free_port, start
from tests.support.site import Reply, html

_, *SECTIONS = (ROOT / "docs/jobs.md").read_text("utf-8").split("\n## ")
JOBS = {text.split("\n")[0]: re.findall(r"```\w+\n(.*?)```", text, re.DOTALL) for text in SECTIONS}


@pytest.fixture
def shell(site, tmp_path):
    site.add_page("/", "/docs/", ("/etna", "Volcanoes"))
    site.add_page("/docs/", "/docs/start", "/")
    site.add_page("/docs/start", text="<h1>Start</h1><h2 id=pip>Install</h2><p>Install it by pip.")
    site.add_page("/etna", title="Volcanoes", text="A volcano erupts. " * 9)

    def shell(script, status=0, wait=True, **env):
        script = script.replace("https://example.org/", site.url)
        script = script.replace("dowser crawl ", "dowser crawl --delay 0 ")
        env["PATH"] = f"{BIN}:{ENV['PATH']}"
        process = start("-ec", script, program="/bin/sh", cwd=tmp_path, env=env)
        return finish(process, status) if wait else process

    return shell


def test_search_a_documentation_site(shell, site):
    (script,), port = JOBS["Search a documentation site"], free_port()
    crawl_and_search, serve = script.rstrip().rsplit("\n", 1)
    assert f"{site.origin}/docs/start#pip" in shell(crawl_and_search)
    assert site.asked == ["/docs/", "/docs/start"]
    with shell(f"exec {serve} --port {port}", wait=False) as server, requests.Session() as http:
        try:
            server.stdout.readline()
            http.trust_env = False
            assert "#pip" in http.get(f"http://127.0.0.1:{port}/?q=install").text
        finally:
            server.kill()


def test_collect_a_topic(shell, site, tmp_path):
    shell(*JOBS["Collect a topic"])
    (row,) = csv.DictReader((tmp_path / "volcanoes.csv").read_text("utf-8-sig").splitlines())
    assert row["url"] == f"{site.origin}/etna" and "erupts" in row["text"]


def test_make_a_table_of_fields(shell, site, tmp_path):
    site.add_page("/etna", text="<h1>Map</h1><b class=price>$9</b><img class=photo src=/map.png>")
    shell("".join(JOBS["Make a table of fields"]))
    rows = csv.DictReader((tmp_path / "products.csv").read_text("utf-8-sig").splitlines())
    assert ("Map", "$9", "/map.png") in [(row["name"], row["price"], row["photo"]) for row in rows]


def test_build_a_corpus(shell, tmp_path):
    shell(*JOBS["Build a corpus"])
    lines = map(json.loads, (tmp_path / "corpus.jsonl").read_text().splitlines())
    assert "## Install" in "".join(line["markdown"] for line in lines)


def test_check_a_sites_links(shell, site, tmp_path):
    (script,) = JOBS["Check a site's links"]
    assert "0 broken" in shell(script)
    site.add_page("/etna", ("/gone", "the map"), text="<img src=/lava.png>")
    listed = shell(script, status=1)
    assert f"{site.origin}/lava.png" in listed
    assert f'on {site.origin}/etna  "the map"' in listed
    assert (tmp_path / "links.xml").read_text().count("<failure") == 2


def test_keep_an_offline_copy(shell, site, tmp_path):
    site.add_page("/", "/etna", head="<link rel=stylesheet href=/a.css>")
    site.add_file("/a.css", "p { color: red }", "text/css")
    shell(*JOBS["Keep an offline copy"])
    sheet = re.search('href="(.*?css)"', (tmp_path / "copy/index.html").read_text())[1]
    assert "color: red" in (tmp_path / "copy" / sheet).read_text("utf-8")


def test_watch_for_changes(shell, site, new_site, tmp_path):
    once, watch, cron = JOBS["Watch for changes"]
    shell(once)
    (service := new_site()).fallback = "ok"
    site.add_page("/etna", title="Volcanoes", text="It sleeps.")
    shell(watch.replace("ntfy://my-topic", f"json://{service.host} --times 1"))
    assert b"+It sleeps." in service.visits[0].body
    assert "+It sleeps." in (tmp_path / "changes.jsonl").read_text()
    site.add_page("/etna", title="Volcanoes", text="It wakes.")
    assert "+It wakes." in shell(cron.split(maxsplit=5)[5], status=1)


def test_crawl_behind_a_login(shell, site, tmp_path):
    home = html("Home", "/etna", ("/logout", "Log out"))
    site.routes["/"] = lambda visit: (
        home if visit.headers["Cookie"] == "id=7" else Reply(status=403)
    )
    (tmp_path / "cookies.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tid\t7\n")
    shell(*JOBS["Crawl behind a login"])
    assert set(Crawl(tmp_path / "output/private").pages) == set(site.asked) == {"/", "/etna"}


def test_feed_a_retrieval_pipeline_or_an_assistant(shell, site, tmp_path):
    script, configuration = JOBS["Feed a retrieval pipeline or an assistant"]
    shell(script)
    chunk = json.loads((tmp_path / "chunks.jsonl").read_text().splitlines()[-1])
    assert chunk["link"] == f"{site.origin}/docs/start#pip"
    configuration = configuration.replace("/path/to/.venv/bin", str(BIN))
    server = json.loads(configuration.replace("/path/to", str(tmp_path)))["mcpServers"]["dowser"]

    async def ask():
        async with Client(StdioServerParameters(**server)) as client:
            return (await client.call_tool("search", {"query": "pip"})).structured_content

    assert asyncio.run(ask())["hits"][0]["link"] == chunk["link"]


def test_run_on_several_machines(shell, site, postgres, tmp_path):
    (script,), store = JOBS["Run on several machines"], postgres.new_database()
    script = re.sub(r"postgresql://\S+", store.replace(f":{PASSWORD}", ""), script)
    (tmp_path / "seeds.txt").write_text(site.url)
    machines = [script.replace("output/survey", f"output/{n}") for n in range(2)]
    for process in [shell(each, wait=False, PGPASSWORD=PASSWORD) for each in machines]:
        finish(process)
    assert len(site.asked) == len(Crawl(tmp_path / "output/1").pages) == 4


def test_every_job_has_its_test():
    names = {re.sub(r"\W+", "_", job.lower().replace("'", "")) for job in JOBS}
    assert {f"test_{name}" for name in names} <= globals().keys()
