import pytest

from crawler_project.page.document import Document
from crawler_project.page.metadata import read_metadata


def about(html):
    headers = [("Content-Type", "text/html; charset=utf-8")]
    return read_metadata(Document("http://h/", headers, html.encode()))


def json_ld(text):
    return f"<script type=application/ld+json>{text}</script>"


@pytest.mark.parametrize(
    "html",
    [
        json_ld('{"@graph": [{"@type": "Article", "datePublished": "2023-07-09"}]}'),
        '<meta property=article:published_time content="Sun, 09 Jul 2023 08:00:00 GMT">',
        "<h1>News</h1><p>By Ann <time datetime=2023-07-09>Sunday</time></p>",
        "<p>Posted on <time datetime=2023-07-09T08:00Z>Sunday</time> in News</p>",
        "<div>来源：本站 发布时间：2023年7月9日 浏览：12</div>",
        "<table><tr><th>发布日期<td>2023-07-09<th>成文日期<td>2023-07-01</table>",
        "<div><b>發佈日期：</b>2023/7/9</div>",
        "<p>Published: July 9th, 2023 | Updated: 1 August 2023</p>",
    ],
)
def test_a_date_is_read_wherever_a_page_states_it(html):
    assert about(html).published[:10] == "2023-07-09"


@pytest.mark.parametrize(
    "html",
    [
        "<p>The concert is on <time datetime=2023-07-09>Sunday</time>.</p>",
        "<p>Her first novel was published on 9 July 2023.</p>",
        "<p>It starts:</p><p><time datetime=2031-03-05>5 March</time></p>",
        "<p>Published: 07/09/2023</p>",
        "<p>Published: 31 February 2023</p><footer>© 2023</footer>",
        "<p>Published: 2023-07-09<p>Published: 2023-07-10",
        "<div class=comment><time datetime=2023-07-09>Sunday</time></div>",
        "<p>活动时间：2023年7月9日</p><p>时间：2023年7月9日</p>",
        '<meta name=date content="0001-01-01T00:00:00">',
        json_ld('{"@type": "Product", "review": {"datePublished": "2023-07-09"}}'),
        "<p>Last updated: <time datetime=2023-07-09>Sunday</time></p>",
    ],
)
def test_no_date_is_made_up(html):
    assert about(html).published is None


def test_the_rest_of_what_a_page_says():
    found = about(
        "<html lang=zh><meta name=description content=' A  guide '><p>最后更新：2024-01-02</p>"
        + json_ld('[{"author": [{"@id": "a"}, "Bo"], "n": 1e999}, {"@id": "a", "name": "Ann"}]')
        + json_ld("{broken")
    )
    assert (found.language, found.description, found.author) == ("zh", "A guide", "Ann, Bo")
    assert (found.modified, len(found.structured), found.structured[0]["n"]) == (
        "2024-01-02",
        2,
        "1e999",
    )
