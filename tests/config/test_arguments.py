import pytest

from crawler_project.config.arguments import Arguments
from crawler_project.errors import UsageError


def test_flags_and_numbers_as_people_type_them():
    def given(value):
        return Arguments({"x": value}, ["x"], "bfs")

    assert all(given(word).flag("x") for word in ("true", "True", "yes", "1"))
    assert {given(text).limit("x", 5, least=1) for text in ("1,000", "1000", "1 000")} == {1000}
    assert given("None").limit("x", 5, least=1) is None
    for text in "1.5", "1,00", "1.000", "-1", "0":
        with pytest.raises(UsageError, match="whole number"):
            given(text).limit("x", 5, least=1)


@pytest.mark.parametrize(
    ("spider", "given", "expected"),
    [
        ("bsf", {}, "Did you mean bfs?"),
        ("bfs", {"max_page": 5}, "Did you mean max_pages?"),
        ("bfs", {"scope": "domian"}, "Did you mean domain?"),
        ("ranked", {"by": "page-rank"}, "Did you mean pagerank?"),
        ("bfs", {"deny": "("}, "deny='(' is not a regular expression"),
        ("bfs", {"seeds_file": "absent.txt"}, "absent.txt"),
        ("bfs", {"DOWNLOAD_DELAY": "soon"}, "DOWNLOAD_DELAY"),
        ("bfs", {"store": "mysql://u:secret@h"}, "postgresql://"),
        ("focused", {}, "either a topic"),
        ("focused", {"topic": "the"}, "no word"),
    ],
)
def test_a_wrong_argument_is_named_and_nothing_is_written(site, crawl, spider, given, expected):
    assert expected in crawl(site, spider, status=2, **given).output
    assert "secret" not in crawl.output
    assert not crawl.out.exists()
