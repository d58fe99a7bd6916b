from tests.support.product import run


def test_crawled_text_cannot_drive_the_terminal(site, crawl):
    site.add_page(
        "/", ("/a", "click\x1b[2J"), title="evil\x1b]0;owned\x07\x9b", text="word\x1b[31m"
    )
    crawl(site)
    for command in ("search", crawl.out, "word"), ("why", crawl.out, "/a"), ("why", crawl.out, "/"):
        output = run(*command)
        assert "evil" in output or "click" in output
        assert not set(output) & set("\x1b\x07\x9b")
