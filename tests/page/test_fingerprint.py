import pytest

from crawler_project.page.document import Document
from crawler_project.page.fingerprint import fingerprint


def differ(markup, kind="text/html"):
    pages = (f"<title>T</title>{markup}".replace("@", value).encode() for value in "12")
    return (
        len({fingerprint(Document("http://h/", [("Content-Type", kind)], p)) for p in pages}) == 2
    )


@pytest.mark.parametrize(
    "markup",
    [
        *("<footer>@</footer>", "<div hidden>@</div>", "<a href=/@>a</a>", "<a href=#@>a</a>"),
        *("<img src=@.png>", "<video src=@></video>", "<input value=@>", "<textarea>@</textarea>"),
        *("<meta name=description content=@>", "<meta property=product:price content=@>"),
        '<script type="application/ld+json">{"price": @}</script>',
        "<link rel=canonical href=/@>",
    ],
)
def test_what_a_page_says_makes_a_new_version(markup):
    assert differ(markup)


@pytest.mark.parametrize(
    "markup",
    [
        *("<!-- @ -->", "<input type=hidden value=@>", "<meta name=csrf-token content=@>"),
        *("<script nonce=@>a=@</script>", "<p id=@ class=c@>a</p>", "<link rel=stylesheet href=@>"),
    ],
)
def test_what_only_a_program_reads_does_not(markup):
    assert not differ(markup)
    assert differ(markup, "text/plain")
