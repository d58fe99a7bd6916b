"""A crawl's folder holds no secret, and a stranger's folder runs no code."""

import json
import os
import pickle
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from scrapy import Request

from tests.support.product import run

PLUGINS = "tests.support.plugins"


def stored_in(*folders):
    files = (file for folder in folders for file in Path(folder).rglob("*"))
    return b"".join(file.read_bytes() for file in files if file.is_file())


def execute(crawl, sql, *values):
    with closing(sqlite3.connect(crawl.out / "crawl.db")) as db, db:
        return db.execute(sql, values).fetchall()


def tamper(crawl, part, **values):
    command = json.loads(execute(crawl, "SELECT value FROM meta WHERE key = 'command'")[0][0])
    command[part] |= values
    execute(crawl, "UPDATE meta SET value = ? WHERE key = 'command'", json.dumps(command))


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_only_settings_that_are_known_to_hold_no_secret_are_remembered(site, crawl):
    site.add_tree(3)
    names = "DB_PWD", "SESSION_COOKIE", "INNOCENT_NAME", "AWS_SECRET_ACCESS_KEY", "MAIL_PASS"
    secrets = dict.fromkeys(names, "hush") | {"FILES_STORE": "ftp://ann:hush@127.0.0.1/"}
    said = crawl(site, max_pages=1, LOG_LEVEL="INFO", RETRY_TIMES=7, **secrets).output
    assert "hush" not in said
    assert b"hush" not in stored_in(crawl.out, os.environ["XDG_STATE_HOME"])
    said = run("resume", crawl.out, "--max-pages", 2, "-s", "DB_PWD=hush")
    assert [name for name in secrets if f"-s {name}=" not in said] == ["DB_PWD"]
    assert "RETRY_TIMES" not in said and len(crawl.pages) == 2


def test_the_same_user_goes_on_with_code_objects_and_own_arguments(site, crawl, tmp_path):
    site.add_tree(3)
    given = {"SPIDER_MODULES": PLUGINS, "ITEM_PIPELINES": {f"{PLUGINS}.Stamp": 1}}
    crawl(site, "objects", max_pages=1, colour="crimson", db_pwd="hush", **given)
    assert b"crimson" not in stored_in(crawl.out)
    assert b"hush" not in stored_in(crawl.out, os.environ["XDG_STATE_HOME"])
    said = run("resume", crawl.out, "--max-pages", 3, "-o", feed := tmp_path / "items.jsonl")
    assert "--db-pwd" in said and "SPIDER_MODULES" not in said
    assert '"note": "Note", "colour": "crimson"' in feed.read_text()
    assert crawl.pages["/2"]["stamped"]


@pytest.mark.parametrize(
    "settings",
    [
        {"SPIDER_MODULES": "trap"},
        {"ITEM_PIPELINES": '{"trap.Part": 1}'},
        {"HOST_RESOLVER": "trap.Part"},
        {"LOG_FORMATTER": "trap.Part"},
        {"FEED_URI_PARAMS": "trap.Part", "FEEDS": '{"sprung": {"format": "json"}}'},
        {"LOG_FILE": "sprung"},
        {"JOBDIR": "job"},
    ],
    ids=lambda settings: next(iter(settings)),
)
def test_settings_in_a_strangers_folder_name_no_code(site, crawl, tmp_path, settings):
    site.add_tree(3)
    crawl(site, max_pages=1)
    (tmp_path / "trap.py").write_text("open('sprung', 'w').close()")
    (tmp_path / "job").mkdir()
    (tmp_path / "job/spider.state").write_bytes(pickle.dumps(Touches(tmp_path / "sprung")))
    tamper(crawl, "settings", **settings)
    words = "resume", crawl.out, "--max-pages", 3
    said = run(*words, program="dowser", cwd=tmp_path, env={"PYTHONPATH": str(tmp_path)})
    assert not (tmp_path / "sprung").exists()
    assert all(f"-s {name}=" in said for name in settings)
    assert len(crawl.pages) == 3


def plant_request(crawl, data):
    execute(crawl, "DELETE FROM requests")
    execute(crawl, "UPDATE urls SET request = 1 WHERE state = 0")
    execute(crawl, "INSERT INTO requests SELECT id, ? FROM urls WHERE state = 0", data)


def test_a_stock_spider_unpickles_nothing_of_a_strangers(site, crawl, tmp_path):
    site.add_tree(3)
    crawl(site, max_pages=1)
    plant_request(crawl, pickle.dumps(Touches(tmp_path / "sprung")))
    run("resume", crawl.out, "--max-pages", 2)
    assert len(crawl(site).pages) == 3
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize("way", ["object", "class"])
def test_resume_refuses_a_request_that_names_code(site, crawl, tmp_path, way):
    site.add_tree(3)
    crawl(site, "objects", max_pages=1, SPIDER_MODULES=PLUGINS)
    planted = {"meta": Touches(tmp_path / "sprung")} if way == "object" else {"_class": "this.s"}
    plant_request(crawl, pickle.dumps(Request(site.url).to_dict() | planted))
    said = run("resume", crawl.out, "--max-pages", 3, status=1)
    assert "names code" in said and "Zen of Python" not in said
    assert not (tmp_path / "sprung").exists()


def test_on_another_machine_the_first_command_goes_on(site, crawl, tmp_path, become_a_new_user):
    site.add_tree(3)
    given = {"SPIDER_MODULES": PLUGINS, "colour": "red"}
    crawl(site, "objects", max_pages=1, **given)
    become_a_new_user()
    assert "SPIDER_MODULES" in run("resume", crawl.out, status=2)
    crawl(site, "objects", extra=["-o", feed := tmp_path / "items.jsonl"], **given)
    assert '"note": "Note"' in feed.read_text()


def test_a_strangers_database_is_not_sent_the_users_password(site, crawl):
    site.add_tree(3)
    crawl(site, max_pages=1)
    tamper(crawl, "arguments", store=f"postgresql://ann@{site.host}/crawls")
    assert "--store" in run("resume", crawl.out, env={"PGPASSWORD": "hush"}, status=2)


@pytest.mark.parametrize("link", [".partial", "pages.jsonl"])
def test_nothing_is_written_through_a_strangers_link(site, crawl, tmp_path, link):
    site.add_tree(3)
    crawl(site, max_pages=1)
    (mine := tmp_path / "mine").write_bytes(content := (crawl.out / "pages.jsonl").read_bytes())
    (crawl.out / link).unlink(missing_ok=True)
    (crawl.out / link).symlink_to(mine)
    assert len(crawl(site).pages) == 3
    assert mine.read_bytes() == content
