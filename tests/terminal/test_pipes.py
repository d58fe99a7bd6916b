import os
import subprocess

from tests.support.product import start


def into_a_closed_pipe(*words):
    """This gives the exit status, and what the command said on its other stream."""
    reader, writer = os.pipe()
    os.close(reader)
    process = start(*words, program="dowser", stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    said = process.communicate(timeout=60)[1]
    assert not any(word in said for word in ("Traceback", "Broken", "Error")), said
    return process.returncode


def test_each_command_ends_quietly(site, crawl):
    site.add_page("/", "/gone", text="lava")
    out = crawl.out
    assert into_a_closed_pipe(*crawl.words(site)) == 0
    assert into_a_closed_pipe("resume", out, "-O", "/dev/fd/1:csv") == 0
    for words in ["--help"], ["resume", out], ["search", out, "lava", "--json"], ["status", out]:
        assert into_a_closed_pipe(*words) == 0
    assert into_a_closed_pipe("export", out, "--format", "csv", "--to", "/dev/fd/1") == 0
    assert into_a_closed_pipe("urls", out, "--state", "failed", "--exit-code") == 1


def test_a_crawl_whose_feed_is_not_read_stops_and_can_go_on(site, crawl):
    paths = site.add_tree(400, delay=0.02)
    assert into_a_closed_pipe(*crawl.words(site), "--output=-:jsonl") == 130
    assert len(crawl.pages) < len(paths) == len(crawl(site).pages)
