import pytest

from crawler_project.config.arguments import parse_arguments
from crawler_project.config.values import UNLIMITED
from crawler_project.errors import UsageError


def test_flags_and_numbers_as_people_type_them():
    def budget(text):
        return parse_arguments({"max_pages": text}).max_pages

    assert all(parse_arguments({"images": word}).images for word in ("true", "True", "yes", "1"))
    assert {budget(text) for text in ("1,000", "1000", "1 000")} == {1000}
    assert budget("None") == UNLIMITED
    for text in "1.5", "1,00", "1.000", "-1", "0":
        with pytest.raises(UsageError, match="whole number"):
            budget(text)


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
