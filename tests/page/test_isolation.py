"""One bad file stops nothing."""

import os
import time

import pytest

from crawler_project import open_crawl
from crawler_project.page.files.isolation import CrashError, IsolatedProcess
from tests.page.reading import read
from tests.support.documents import xlsx
from tests.support.product import run


@pytest.mark.parametrize("cells", [{"A1": -2e11, "B1": "okapi"}, {"AZ1048576": "okapi"}])
def test_an_impossible_date_and_a_far_cell_are_read(cells):
    assert "okapi" in read(xlsx(cells), "application/octet-stream").text


def test_a_bad_workbook_is_named_and_skipped(site, crawl, tmp_path):
    site.add_page("/", "/bad", "/good")
    for path in "/bad", "/good":
        site.add_file(path, xlsx({"A1": f"basalt {path}"}), None)
    crawl(site)
    site.add_file(
        "/bad", xlsx({"A1": "x"}).replace(b"xl/worksheets/sheet1", b"xl/worksheets/sheet9", 1), None
    )
    assert "1 changed" in crawl(site, refresh=True).output
    found = run("search", crawl.out, "basalt")
    exported = run("export", crawl.out, "--format", "chunks", "--to", tmp_path / "chunks")
    assert f"{site.origin}/bad: " in found and f"Left out {site.origin}/bad" in exported
    assert "1 page found" in found and "Wrote 2 pages" in exported
    assert sum("basalt" in page.text for page in open_crawl(crawl.out).pages()) == 1
    exported = run("export", crawl.out, "--to", tmp_path / "corpus.jsonl")
    assert f"Left out the content of {site.origin}/bad" in exported and "Wrote 3 pages" in exported


@pytest.mark.parametrize("failure", [(30, os.abort), (1, time.sleep, 60), (30, bytearray, 1 << 30)])
def test_the_process_is_replaced_after_a_crash_a_hang_or_a_glut(failure):
    process = IsolatedProcess()
    with pytest.raises(CrashError):
        process.call(*failure)
    assert process.call(30, len, "four") == 4
