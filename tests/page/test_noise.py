import time

import pytest

from crawler_project.page.comparing import reads_the_same
from crawler_project.page.document import Document
from crawler_project.page.noise import suspects
from crawler_project.page.selectors import NO_SELECTORS


def is_the_same(template, before, now):
    kind = "application/json" if template[0] == "[" else "text/html; charset=utf-8"
    bodies = (template.replace("@", str(value)).encode() for value in (before, now))
    pages = (Document("http://h/", [("Content-Type", kind)], body) for body in bodies)
    return reads_the_same(*pages, NO_SELECTORS)


@pytest.mark.parametrize(
    ("template", "before", "now"),
    [
        ("Posted @ by Ann", "just now", "1 3/4 hours ago"),
        ("Posted @", "23 hours ago", "yesterday"),
        ("张三 @ 发布", "刚刚", "3小时前"),
        ("Rocks · @ views", "999", "1,204"),
        ("浏览次数：@ 来源：本站", 12, 13),
        ("阅读(@)", 12, 13),
        ("@万次播放", 1.2, 1.3),
        ("Queries took @ms", 1.25, 7.5),
        ("Request ID: @", "a81f3c09d2", "77b0e1aa45"),
        ('[{"rows": [1], "query_ms": @}]', 1.25, 7.5),
        ('[{"posted": "@ minutes ago"}]', 2, 9),
    ],
)
def test_what_changes_by_itself_is_no_change(template, before, now):
    assert is_the_same(template, before, now)


@pytest.mark.parametrize(
    ("template", "before", "now"),
    [
        ("$@ · 2 hours ago", 19, 29),
        ("Ships in @ days", 2, 9),
        ("Only @ left", 3, 2),
        ("A flat with sea views: @ left", 2, 1),
        ("阅读 @ 本书", 3, 5),
        ("You must have graduated at most @ years ago", 2, 5),
        ("Session ID: @ is cancelled", "2027-A101", "2027-B202"),
        ("<main><p>A lamp</p><button>@</button></main>", "Add to cart", "Sold out"),
        ("Closes on @ May", 3, 4),
        ("Up to @ page views a month", 1000, 500),
        ("Visitors: @", 20, 10),
        ("Online: @", 39, 49),
        ("请提前于@天前预约", 3, 7),
        ("报名须在@月前完成", 5, 6),
        ("The test takes @ seconds", 1.5, 2.5),
        ('[{"price": @}]', 1.25, 7.5),
        ('[{"timeout_ms": @}]', 100, 500),
        ('[{"@": 1}]', "in_stock", "sold_out"),
    ],
)
def test_a_price_a_date_or_a_quantity_is_always_a_change(template, before, now):
    assert not is_the_same(template, before, now)


def test_only_what_looks_random_or_like_the_time_gets_a_second_look():
    now = int(time.time())
    assert suspects("Key 9f8a7b6c5d4e", "Key 01c2e3d4a5f6") == [1]
    assert suspects(f"At {now}000", f"At {now + 1}000") == [1]
    assert not suspects("Latest: CVE-2026-10001", "Latest: CVE-2026-10002")
    assert not suspects("成交额 1100000001 元", "成交额 1100000002 元")
