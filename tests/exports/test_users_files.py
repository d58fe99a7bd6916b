"""Dowser deletes or replaces only what it wrote, and nobody has changed."""

import pytest

from tests.support.product import ROOT, run, start


@pytest.fixture
def crawled(site, crawl):
    site.add_page("/", "/a", text="lava")
    site.add_page("/a", text="basalt")
    return crawl(site)


def test_an_edited_markdown_file_stays_while_the_others_follow_the_site(site, crawled, tmp_path):
    words = "export", crawled.out, "--format", "markdown", "--to", tmp_path / "notes"
    run(*words)
    front, other = (next(tmp_path.rglob(f"{name}-*.md")) for name in ("index", "a"))
    front.write_text("My own notes")
    site.add_page("/a", text="granite")
    crawled(site, refresh=True)
    for _ in range(2):
        assert f"{front} has been edited" in run(*words)
    assert front.read_text() == "My own notes" and "granite" in other.read_text()
    front.unlink()
    assert "been edited" not in run(*words) and "lava" in front.read_text()


def test_a_link_stays_a_link_and_a_private_file_stays_private(crawled, tmp_path):
    (file := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(file)
    run("export", crawled.out, "--format", "csv", "--to", link)
    assert link.is_symlink() and "url" in file.read_text()
    assert file.stat().st_mode & 0o777 == 0o600


def test_standard_output_is_written_as_the_shell_opened_it(crawled, tmp_path):
    (stdout := tmp_path / "stdout").symlink_to("/dev/fd/1")
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as appended:
        streams = {"stdout": appended, "stderr": None}
        process = start("export", crawled.out, "--format", "chunks", "--to", stdout, **streams)
        assert process.wait(60) == 0
    assert log.read_text().startswith("earlier\n{") and stdout.is_symlink()


@pytest.mark.parametrize(
    "name", ["index", "index/notes.txt", "index/pages/a", "index/manifest.json"]
)
def test_the_users_own_index_is_left_alone(crawled, name):
    (mine := crawled.out / name).parent.mkdir(parents=True, exist_ok=True)
    mine.write_text("{}")
    for _ in range(2):
        assert "1 page found" in run("search", crawled.out, "basalt")
    assert mine.read_text() == "{}"


def test_a_file_put_into_the_index_outlives_a_rebuild(crawled):
    run("search", crawled.out, "basalt")
    (mine := crawled.out / "index/notes.txt").write_text("mine")
    (crawled.out / "index/manifest.json").write_text("damaged")
    assert "1 page found" in run("search", crawled.out, "basalt")
    assert mine.exists() and not (crawled.out / ".dowser-index").exists()


def test_genspider_writes_where_the_user_is(tmp_path):
    run("genspider", "made_here", "example.org", program="dowser", cwd=tmp_path)
    assert (tmp_path / "made_here.py").exists()
    assert not (ROOT / "crawler_project/spiders/made_here.py").exists()
