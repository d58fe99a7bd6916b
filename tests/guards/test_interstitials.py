import pytest

from crawler_project.guards.interstitials import stands_in_for
from crawler_project.page.document import Document
from tests.support.site import HTML, html


def replaces_a_page(body):
    answer, page = (
        Document("http://h/", [*HTML.items()], b.encode()) for b in (body, html("News"))
    )
    return not stands_in_for(answer, page)


@pytest.mark.parametrize(
    "body",
    [
        html("Just a moment...", text="Checking your browser."),
        html("Pardon Our Interruption", text="Something made us think you were a bot."),
        html("Request Rejected", text="The requested URL was rejected."),
        html("Sorry", text="The system is down for maintenance."),
        html("提示", text="系统正在维护，请稍后再试。"),
        '<script>document.cookie="c=1";location.reload()</script>',
    ],
)
def test_a_stand_in_does_not_replace_a_page(body):
    assert not replaces_a_page(body)


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("系统维护通知", "教务系统将于1月5日停机维护，届时暂停选课。"),
        ("Status", "The payroll system is down for maintenance until Friday."),
        ("The pool", "The pool is closed for maintenance."),
    ],
)
def test_an_honest_notice_does(title, text):
    assert replaces_a_page(html(title, text=text))
