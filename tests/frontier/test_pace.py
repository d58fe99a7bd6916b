from crawler_project.frontier.pace import retry_after


def test_retry_after():
    assert retry_after(" 120 ") == 120
    assert retry_after("Wed, 21 Oct 2015 07:28:00 GMT") == 0
    assert retry_after("Fri, 01 Jan 2100 00:00:00 GMT") > 1e8
    assert [retry_after(value) for value in ("soon", "-1", "²", None)] == [None] * 4
