"""Charsets, types and links, against the standards."""

import pytest

from crawler_project.page.article import read_article
from crawler_project.page.document import Document
from crawler_project.page.media import media_type

PAGE = "http://h/a/b?q=1"


def read(markup, label="text/html; charset=utf-8", encoding="utf-8", headers=()):
    body = markup.encode(encoding) if isinstance(markup, str) else markup
    return Document(PAGE, [("Content-Type", label), *headers], body)


def links(*arguments, **options):
    return [link.url.removeprefix("http://h") for link in read(*arguments, **options).links]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<base target=x><base href="../c/"><base href="/no/"><a href="d">', ["/c/d"]),
        ('<base href="http://[bad"><a href="d">', ["/a/d"]),
        ('<a href=" /x\n/y z "><a href="\\w\\">', ["/x/y%20z", "/w/"]),
        ('<a href="../../../up"><a href="%2e%2e/up">', ["/up"]),
        ('<a href="#top"><a href=""><a name=x><a href="?q=2#f">', ["/a/b?q=2"]),
        ('<a href="HTTP://H:80/x"><a href="http:y"><a href="//u:p@h/z">', ["/x", "/a/y", "/z"]),
        (
            '<a href="mailto:a@b"><a href=" JavaScript:x()"><a href="http://[::1"><a href=ok>',
            ["/a/ok"],
        ),
        ('<a href="http://例え.jp/">', ["http://xn--r8jz45g.jp/"]),
        ('<a href="/x?a=1&copy=2&amp;b">', ["/x?a=1&copy=2&b"]),
        ("<frameset><frame src=f></frameset>", ["/a/f"]),
        ("<iframe src=i></iframe><iframe></iframe><map><area href=m></map>", ["/a/i", "/a/m"]),
        ("<!-- <a href=c> --><script>'<a href=s>'</script><template><a href=t></template>", []),
        ("""<meta content="5 ; URL = '/new'" HTTP-EQUIV=Refresh>""", ["/new"]),
        (
            '<meta http-equiv=refresh content="0,next"><meta http-equiv=refresh content=9>',
            ["/a/next"],
        ),
    ],
)
def test_links(markup, expected):
    assert links(markup) == expected


def test_a_query_goes_in_the_pages_charset_and_a_path_in_utf8():
    markup = '<a href="/山?q=山&s=&#9731;">'
    assert links(markup, "text/html; charset=big5", "big5") == ["/%E5%B1%B1?q=%A4s&s=%26%239731%3B"]


def test_a_refresh_header_and_self_closing_xhtml():
    assert links("", headers=[("Refresh", "0; url=/r")]) == ["/r"]
    assert links('<script src="s"/><a href="/x"/>', "application/xhtml+xml") == ["/x"]


def test_anchors_come_from_text_then_alt():
    found = read('<a href=x><img alt="Logo"></a><a href=y></a><a href="y#f"> Two\nwords </a>').links
    assert [link.anchor for link in found] == ["Logo", "Two words"]


CHINESE = "火山是岩浆冲出地表的通道，多数位于板块交界处。"


TRADITIONAL = "臺灣的火山與溫泉，位於臺北市北方，終年冒著蒸氣。"


@pytest.mark.parametrize(
    ("label", "head", "encoding", "title"),
    [
        ("; charset=gb2312", "", "gb18030", "喆𠀀"),
        ("; charset=big5", "", "big5hkscs", "邨嘅"),
        ("; charset=iso-8859-1", "", "cp1252", "“€”"),
        ("; charset=utf-8", "<meta charset=gbk>", "utf-8", CHINESE),
        ("; charset=gbk", "", "utf-8-sig", CHINESE),
        ("; charset=gbk", "", "utf-16", CHINESE),
        ("; charset=nonsense", "<meta charset=nope><meta charset=koi8-r>", "koi8-r", "да"),
        ("", "<!-- <meta charset=big5> --><meta charset='GBK'>", "gbk", "火山"),
        ("", f"<!-- {'x' * 5000} --><meta charset=big5>", "big5", "火山"),
        ("", '<meta content="text/html;charset=euc-kr" http-equiv=content-type>', "cp949", "똠"),
        ("", "<meta charset=utf-16>", "utf-8", "é"),
        ("", "", "gbk", CHINESE),
        ("", "", "big5", TRADITIONAL),
        ("", "", "utf-8", "é"),
    ],
)
def test_charsets(label, head, encoding, title):
    assert read(f"{head}<title>{title}</title>", f"text/html{label}", encoding).title == title


def test_unclosed_formatting_cannot_multiply_the_tree():
    page = read("<p>" + "".join(f"<b id={n}>" for n in range(2000)) + "<p>x" * 2000)
    assert len(page.tree.tags("b")) < 700_000
    assert page.limit == "too-nested"


def test_a_flood_of_attributes_is_cut_off_but_a_long_value_is_not():
    assert links(f"<a href=a><img alt='{'x ' * 9000}'><a href=b>") == ["/a/a", "/a/b"]
    assert links(f"<a href=a><p {' '.join(f'a{n}=1' for n in range(9000))}><a href=b>") == ["/a/a"]


def test_a_bad_byte_does_not_swallow_markup():
    assert read(b"<title>\x80a\xb0</title><a href=x>", "text/html; charset=gbk").title == "€a\ufffd"


@pytest.mark.parametrize(
    ("label", "body", "expected"),
    [
        ("", b"\n<!doctype HTML>", "text/html"),
        ("*/*", b"<p>", "text/html"),
        ("TEXT/HTML;charset=x", b"", "text/html"),
        ("text/plain, text/html", b"", "text/html"),
        ("text/plain", b"<html>", "text/plain"),
        ("text/html", b"%PDF-1.4", "application/pdf"),
        ("application/octet-stream", b"<html>", "text/html"),
        ("", b"words", "text/plain"),
        ("", b"\x00\x01", "application/octet-stream"),
    ],
)
def test_media_types(label, body, expected):
    assert media_type(label, body) == expected


def test_main_text_leaves_out_the_furniture():
    page = read(
        "<nav>Menu</nav><div class=sidebar><h1>Kept</h1><p>in<b>line</b> 火<i>山</i><td>cell</div>"
        "<div class=breadcrumb>Home</div><script>code</script><footer>Legal</footer>"
    )
    assert read_article(page).text == "Kept\ninline 火山cell"


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ('</s>; rel="shortlink", </c,d>; title="a, <b>"; rel="next Canonical"', "http://h/c,d"),
        ("<c>;rel=canonical", "http://h/a/c"),
        ('</s>; rel="not-canonical"; title="canonical"', None),
    ],
)
def test_a_canonical_url_in_a_link_header(link, expected):
    assert read("", headers=[("Link", link)]).canonical == expected


@pytest.mark.parametrize(
    ("html", "links"),
    [
        ("<link rel=next href=2><link rel=stylesheet href=a.css>", ["http://h/a/2"]),
        (
            "<form action=/read><input type=hidden name=v value=1><select name=a>"
            "<option value=''>All<option>火<option disabled>x</select></form>",
            ["http://h/read?v=1&a=%E7%81%AB"],
        ),
        ("<select onchange=go()><option>Go to<option value=/x>X</select>", ["http://h/x"]),
        ("<form method=post><select name=a><option>1</select></form>", []),
        ("<form><input name=q><select name=a><option>1</select></form>", []),
        ("<a href=#/x>With no script, it is an anchor</a>", []),
        ("<script></script><a href=#/x></a><a href=#/y></a><p id=/y>", ["http://h/a/b#/x"]),
    ],
)
def test_links_that_are_not_anchors(html, links):
    headers = [("Content-Type", "text/html; charset=utf-8")]
    assert [link.url for link in Document("http://h/a/b", headers, html.encode()).links] == links


def test_a_markdown_page_has_links_but_none_in_its_code():
    body = b"# Docs\n- [Start](start.md): how\n`[no](x)` <https://o/>"
    links = Document("http://h/llms.txt", [("Content-Type", "text/plain")], body).links
    assert [link[:2] for link in links] == [
        ("http://h/start.md", "Start"),
        ("https://o/", "https://o/"),
    ]
