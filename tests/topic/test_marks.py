import json
import os
import pty
import random
import re
import subprocess

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from crawler_project.terminal.indexing import open_engine
from crawler_project.web.app import create_app
from tests.support.product import BIN, ENV, run, serving, wait_for
from tests.support.site import prose

SENSES = {
    "cat": "prey jungle spots predator cubs hunts river fur",
    "car": "engine sedan dealer horsepower leather brakes coupe gearbox",
}


@pytest.fixture
def jaguars(site):
    """The topic's word has two senses, and only marks can tell which one is meant."""
    rng, paths = random.Random(1), [f"/{n}" for n in range(24)]
    site.add_page("/", *paths)
    for n, path in enumerate(paths):
        words = rng.choices(SENSES["car" if n % 2 else "cat"].split(), k=30)
        site.add_page(path, title=f"No. {n}", text=f"{prose(n, 30)} jaguar {' '.join(words)}")
    return set(paths[1::2])


def review(place, *flags):
    return [json.loads(line) for line in run("review", place, "--json", *flags).splitlines()]


def answer_truly(place, wanted, count):
    urls = [page["url"] for page in review(place, "--limit", count)]
    good = {url for url in urls if url[url.rindex("/") :] in wanted}
    for flag, chosen in ("--relevant", good), ("--irrelevant", set(urls) - good):
        if chosen:
            run("mark", place, *chosen, flag)


def test_a_few_marks_teach_the_rest_with_no_fetch(site, crawl, jaguars):
    before = set(crawl(site, "focused", topic="jaguar").pages)
    assert before != jaguars
    assert set(review(crawl.out)[0]) == {"url", "title", "relevance", "saved"}
    site.visits.clear()
    answer_truly(crawl.out, jaguars, 5)
    answer_truly(crawl.out, jaguars, 5)
    assert (set(crawl.pages), site.visits) == (jaguars, [])
    assert len([*(crawl.out / "pages").rglob("*.html")]) == len(jaguars)
    assert len(review(crawl.out, "--limit", 99)) == 25 - 10
    run("mark", crawl.out, "--forget", "/", *(f"/{n}" for n in range(24)))
    assert set(crawl.pages) == before


def test_a_mark_is_final_through_a_refresh_and_any_bar(site, crawl, jaguars):
    crawl(site, "focused", topic="jaguar")
    run("mark", crawl.out, "/1", "--irrelevant")
    run("mark", crawl.out, "/", "--relevant")
    site.add_page("/1", title="Jaguar", text="Jaguar. " * 30)
    site.add_page("/", "/1", text=prose("other"))
    run("refresh", crawl.out)
    for bar in 0, 1:
        run("resume", crawl.out, "--min-relevance", bar)
        assert (crawl.pages["/"]["relevance"], "/1" in crawl.pages) == (1, False)
    assert "because you marked it as off topic" in run("why", crawl.out, "/1")


def test_marking_while_the_crawl_runs(site, crawl, jaguars):
    site.routes["/23"].delay = 60
    process = crawl.start(site, "focused", topic="jaguar", DOWNLOAD_IDLE_TIMEOUT=90)
    wait_for(lambda: "/23" in site.asked)
    run("mark", crawl.out, "/", "--relevant")
    assert (process.returncode, crawl.pages["/"]["relevance"]) == (None, 1)
    run("mark", crawl.out, "/", "--irrelevant")
    assert "/" not in crawl.pages


def test_marks_steer_the_rest_of_the_crawl(site, crawl):
    shelves = {"cat": "/a", "car": "/b"}
    site.add_page("/", *shelves.values())
    for sense, shelf in shelves.items():
        paths = [f"{shelf}/{n}" for n in range(8)]
        site.add_page(shelf, *paths, text=f"jaguar {SENSES[sense]}")
        for path in paths:
            site.add_page(path, text=f"jaguar {SENSES[sense]} {prose(path, 9)}")
    crawl(site, "focused", topic="jaguar", max_pages=1)
    run("resume", crawl.out, "--seed", f"{site.url}a {site.url}b", "--max-pages", 3)
    run("mark", crawl.out, "/a", "--irrelevant")
    run("mark", crawl.out, "/b", "--relevant")
    run("resume", crawl.out, "--max-pages", 9)
    assert [path[:3] for path in site.asked[-6:]] == ["/b/"] * 6


def test_marks_in_a_shared_crawl(site, crawl, jaguars, postgres):
    store = postgres.new_database()
    crawl(site, "focused", topic="jaguar", store=store)
    assert "the database's URL" in run("mark", crawl.out, "/1", "--relevant", status=2)
    for _ in range(2):
        answer_truly(store, jaguars, 5)
    run("pull", store, crawl.out)
    assert set(crawl.pages) == jaguars


def test_what_cannot_be_marked(site, crawl, jaguars, tmp_path):
    before = crawl(site, "focused", topic="jaguar").pages
    assert "nothing was marked" in run("mark", crawl.out, "/1", "/no", "--irrelevant", status=2)
    assert crawl.pages == before
    run("crawl", site.url, "--max-pages", 1, "--out", tmp_path / "plain")
    assert "a topic or examples" in run("review", tmp_path / "plain", status=2)


def test_review_asks_in_a_terminal(site, crawl, jaguars):
    crawl(site, "focused", topic="jaguar")
    ours, theirs = pty.openpty()
    command = [BIN / "dowser", "review", crawl.out]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, env=ENV)
    os.write(ours, b"y\nwhat\ns\nn\nu\nq\n")
    assert process.wait(60) == 0
    assert os.read(ours, 1 << 16).count(b"pages saved") >= 1
    os.close(ours), os.close(theirs)
    assert len(review(crawl.out, "--limit", 99)) == 24


def test_the_page_marks_by_a_key_and_undoes(site, crawl, jaguars, chromium):
    crawl(site, "focused", topic="jaguar")
    with serving(crawl.out) as url, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto(f"{url}review")
        first = page.locator(".doubtful a").first.get_attribute("href")
        page.keyboard.press("y")
        expect(page.get_by_role("status")).to_contain_text("Marks: 1.")
        assert crawl.why(first)["relevance"] == 1
        page.get_by_role("button", name="Undo").click()
        expect(page.get_by_role("status")).to_contain_text("Marks: 0.")
        form = {"token": re.search(r'"token" value="(\w+)', page.content())[1]}
        form |= {"id": 2, "mark": "relevant"}
        with requests.Session() as http:
            http.trust_env = False
            assert http.post(f"{url}review", form | {"token": "火"}).status_code == 403
            foreign = {"Sec-Fetch-Site": "cross-site"}
            assert http.post(f"{url}review", form, headers=foreign).status_code == 403
    assert len(review(crawl.out, "--limit", 99)) == 25


def test_a_server_that_others_can_reach_is_read_only(site, crawl, jaguars):
    app = create_app(
        open_engine(crawl(site, "focused", topic="jaguar").out, "words", {}), local_only=False
    )
    assert "<form method" not in app.test_client().get("/review").text
    form = {"token": app.config["TOKEN"], "id": 2, "mark": "relevant"}
    assert app.test_client().post("/review", data=form).status_code == 403


def test_why_says_it_in_words_first(site, crawl, jaguars):
    crawl(site, "focused", topic="volcanoes", max_pages=2)
    dropped, waiting = site.asked[1], next(path for path in jaguars if path not in site.asked)
    said = " ".join(run("why", crawl.out, dropped).split())
    assert re.search("The topic is “volcanoes”. This page was dropped.*only sets the order", said)
    assert "has not been fetched yet" in run("why", crawl.out, waiting)


@pytest.mark.parametrize("topic", ["网络安全", "網路安全"])
def test_a_chapter_that_is_named_for_a_chinese_topics_last_word_is_kept(site, crawl, topic):
    site.add_page("/", "/1", "/2", "/3")
    site.add_page("/1", title="第 14 章 安全", text="连上网络的机器要注意安全，以免被入侵。" * 5)
    site.add_page("/2", title="第 3 章 安全", text="做化学实验，安全第一，戴好护目镜和手套。" * 5)
    site.add_page("/3", title="第 8 章 打印", text="打印机可以接到网络上，供大家一起使用。" * 5)
    assert set(crawl(site, "focused", topic=topic).pages) == {"/1"}


def test_an_example_is_marked_once_and_a_mark_moves_with_its_page(site, crawl, jaguars):
    crawl(site, "focused", topic="volcanoes", examples=f"{site.url}1")
    run("mark", crawl.out, "/1", "--forget")
    run("mark", crawl.out, "/2", "/4", "--relevant")
    site.routes["/moved"] = site.routes["/2"]
    site.add_redirect("/2", "/moved", 301)
    del site.routes["/4"]
    run("refresh", crawl.out, "--min-relevance", 1)
    assert set(crawl.pages) == {"/moved"}
    run("mark", crawl.out, "/4", "--forget")
    assert "no page at ''" in run("mark", crawl.out, "", "--irrelevant", status=2)
