import pytest

from crawler_project.page.robots import Robots, header_directives


@pytest.mark.parametrize(
    ("rules", "path", "allowed"),
    [
        ("\ufeffUser-agent: *\rDisallow: /a", "/a", False),
        ("User-agent: *\nDisallow: /\nUser-agent: dowser/2.0\nDisallow: /b", "/a", True),
        ("User-agent: dow\nDisallow: /", "/a", True),
        ("User-agent: Dowser\nCrawl-delay: 1\nUser-agent: other\nDisallow: /", "/a", False),
        ("User-agent: Dowser\nDisallow: /b\nUser-agent: DOWSER\nDisallow: /a", "/a", False),
        ("User-agent: Dowser\nDisallow:\nUser-agent: *\nDisallow: /", "/a", True),
        ("User-agent: *\nDisallow: /\nAllow: /index.html", "/", False),
        ("User-agent: *\nDisallow: /a\nAllow: /a", "/a", True),
        ("User-agent: *\nDisallow: /*.php$", "/a.php?x", True),
        ("User-agent: *\nDisallow: /山 # comment", "/%E5%B1%B1", False),
        ("Disallow: /", "/a", True),
    ],
)
def test_robots_txt(rules, path, allowed):
    assert Robots(rules.encode()).allows(f"http://h{path}") is allowed


def test_robots_headers_may_name_a_robot():
    assert "nofollow" not in header_directives(["otherbot: noindex, nofollow"])
    assert "nofollow" in header_directives(["unavailable_after: 1 Jan 2030 10:00, NOFOLLOW"])
    assert "none" not in header_directives(["max-image-preview: none"])


@pytest.mark.parametrize(
    ("rules", "delay"),
    [
        ("User-agent: *\nCrawl-delay: 0.1\n\nUser-agent: SlowBot\nCrawl-delay: 3600", 0.1),
        ("User-agent: SlowBot\nCrawl-delay: 3600\n\nUser-agent: *\nDisallow: /a", 0),
        ("User-agent: Dowser\nUser-agent: other\nCrawl-delay: 2\nUser-agent: b\nCrawl-delay: 9", 2),
        ("User-agent: *\nCrawl-delay: 9\nUser-agent: Dowser\nCrawl-delay: 2", 2),
        ("User-agent: *\nDisallow: /a\nCrawl-delay: 3\nUser-agent: b\nCrawl-delay: 9", 3),
    ],
)
def test_another_robots_delay_is_not_ours(rules, delay):
    assert Robots(rules.encode()).crawl_delay == delay
