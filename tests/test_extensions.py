import os
import pty
import termios
from contextlib import suppress

from tests.support.product import start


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
