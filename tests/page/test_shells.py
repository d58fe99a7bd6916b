import pytest

from crawler_project.page.document import Document
from crawler_project.page.shells import is_a_shell

LINKS = "<a href=/page>A page</a>" * 600


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (f'<div role="main"></div><div class=sidebar>{LINKS}</div>', True),
        (f'<div><section role="main"></section>{LINKS}</div>', True),
        (f"<main><noscript>{LINKS}</noscript></main>", True),
        (f"<main><template>{LINKS}</template></main>", True),
        (f'<div role="main">{LINKS}</div>', False),
        (f"<main>{LINKS}</main>", False),
    ],
    ids=["sidebar", "in-one-box", "noscript", "template", "role-index", "main-index"],
)
def test_only_links_that_show_in_the_main_part_make_a_page_full(markup, expected):
    body = f"<!DOCTYPE html>{markup}<script src=/app.js></script>".encode()
    assert is_a_shell(Document("http://h/", [("Content-Type", "text/html")], body)) is expected
