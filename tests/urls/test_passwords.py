import pytest

from crawler_project.urls.passwords import hide_passwords
from crawler_project.urls.seeds import parse_seed
from tests.support.product import run


@pytest.mark.parametrize("password", ["hu/sh", "hu#sh", "hu?sh", "hu sh", "12/hush", "hu[sh/"])
@pytest.mark.parametrize("scheme", ["http://", "ftp://", ""])
def test_a_password_that_spoils_a_seed_is_not_printed(tmp_path, scheme, password):
    seed = f"{scheme}ann:{password}@127.0.0.1:9/"
    (file := tmp_path / "seeds.txt").write_text(seed)
    in_a_file = [] if " " in password else [["--seeds-file", file]]  # where a line is one URL
    for words in [seed], ["bfs", "-a", f"seed={seed}"], *in_a_file:
        said = run("crawl", *words, "--out", tmp_path / "out", status=2)
        assert "@127.0.0.1" in said
        assert not any(f"{mark}{part}" in said for mark in ": /#?['" for part in ("hu", "sh@"))


@pytest.mark.parametrize(
    "text",
    [
        "http://example.org:8080/@ann",
        "http://[::1]:80/mail/ann@example.org",
        "postgresql://ann@example.org:5432/crawls",
        "No seed answered: http://example.org/: dns",
        "C:\\Users\\ann@work\\out",
    ],
)
def test_what_has_no_password_stays_as_it_is(text):
    assert hide_passwords(text) == text


@pytest.mark.parametrize(
    "url", ["http://wiki:8080/@ann", "http://example.org:81/u/ann@example.org"]
)
def test_an_at_sign_in_a_path_is_no_password(url):
    assert parse_seed(url).url == url
