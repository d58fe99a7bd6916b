from html import escape

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from crawler_project.page.parts import parts_of
from tests.page.reading import read, rendered

HOSTILE = [
    *"# ~~~ ``` ` * _ ** ~~ [ ] ( ) ! | \\ < > & - + = --- === 1. : a 火".split(),
    *["<script>", "](javascript:x)", "&amp;", "<http://h>", "[a]: b", " ", "    ", "\n"],
]
texts = st.lists(st.sampled_from(HOSTILE), max_size=6).map("".join)
PLACES = {
    "<p>{}</p>": set(),
    "<p>{}<br>{}</p>": {"br"},
    "<h2>{}</h2>": {"h2"},
    "<ul><li>{}</li></ul>": {"ul", "li"},
    "<p>{}<b>{}</b>{}</p>": {"strong"},
    "<p>{}<a href=/x>{}</a>{}</p>": {"a"},
    "<p>{}<code>{}</code><code>{}</code></p>": {"code"},
    "<pre>{}</pre>": {"pre", "code"},
    "<table><tr><th>a<th>b<tr><td>{}<td>{}</table>": {"table", "thead", "tbody", "tr", "th", "td"},
}


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.sampled_from(list(PLACES)), st.tuples(texts, texts, texts))
def test_crawled_text_stays_text(place, words):
    article = read(place.format(*map(escape, words)))
    page = rendered(article.markdown)
    assert {node.tag for node in page.css("*")} <= PLACES[place] | {"body", "p"}
    assert "".join(page.text().split()) == "".join(article.text.split())


@settings(max_examples=200, derandomize=True, deadline=None)
@given(texts, texts)
def test_no_attribute_can_add_markup(alt, address):
    alt, address = escape(alt), escape(address)
    html = f'<h1 id="{alt}">A</h1><p><img alt="{alt}" src="/{address}"><video src="javascript:x">'
    page = rendered(read(f'{html}</video><a href="javascript:{address}">b</a>').markdown)
    assert {node.tag for node in page.css(":not(a[id])")} <= {"body", "p", "h1", "img"}
    assert not page.css("[href]")
    assert all(image.attrs["src"].startswith("http://") for image in page.css("img"))


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<pre><div>a</div><div>  b</div></pre>", "```\na\n  b\n```"),
        (
            "<pre><span class=lineno>1</span>a<br><span class=lineno>2</span>b</pre>",
            "```\na\nb\n```",
        ),
        (
            "<table><tr><th>a<th>b<tr><th rowspan=2>c<td>d<tr><td>e</table>",
            "| a | b |\n| --- | --- |\n| c | d |\n| c | e |",
        ),
        ("<p>a<b> b </b>c<em>&nbsp;d</em>", "a **b** c *d*"),
        (
            "<p><code>git</code><code>log</code>, <tt>os.</tt><tt>stat</tt>",
            "`git` `log`, `os.stat`",
        ),
        ("<table><tr><td><h1>a</h1><p>b<td>c</table>", "# a\n\nb\n\nc"),
        ("<p>a <img src='data:,' data-src=/b.png alt=c>", "a ![c](http://h/b.png)"),
        ("<p><a href=#b>a</a><h2 id=b>c</h2>", '[a](#b)\n\n<a id="b"></a>\n\n## c'),
    ],
)
def test_it_renders_as_the_page_reads(html, markdown):
    assert read(html).markdown == markdown


def test_an_exponent_is_not_another_digit():
    article = read("<p>2<sup>10</sup>")
    assert article.text == "2^10" and "210" not in article.markdown


@pytest.mark.parametrize(
    ("formula", "line"),
    [
        ("<mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac>", "1 1/2"),
        ("<msup><mn>10</mn><mrow><mo>-</mo><mn>3</mn></mrow></msup>", "10^(-3)"),
        ("<mfrac><msqrt><mn>2</mn></msqrt><msub><mi>x</mi><mi>i</mi></msub></mfrac>", "(√2)/(x_i)"),
        ("<semantics><mi>x</mi><annotation>\\chi</annotation></semantics>", "x"),
        (
            "<mtable><mtr><mtd>1</mtd><mtd>2</mtd></mtr><mtr><mtd>3</mtd></mtr></mtable>",
            "[1, 2; 3]",
        ),
    ],
)
def test_a_formula_is_not_another_number(formula, line):
    article = read(f"<p>Take <math>{formula}</math> cups")
    assert article.text == rendered(article.markdown).text().strip() == f"Take {line} cups"


blocks = st.one_of(
    st.integers(1, 60).map(lambda n: "<p>" + "One word. " * n),
    st.integers(1, 60).map(lambda n: "<pre>" + "x = 1\n\n" * n + "</pre>"),
    st.integers(1, 30).map(lambda n: "<table><tr><th>H<th>I" + "<tr><td>a b<td>c" * n + "</table>"),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(blocks, min_size=1, max_size=5))
def test_parts_lose_nothing_and_cut_no_code_or_row_that_fits(html):
    whole = rendered(markdown := read("".join(html)).markdown)
    parts = list(parts_of(markdown, 200))
    pages = list(map(rendered, parts))
    assert max(map(len, parts)) <= 220
    for tag in "p", "pre", "td":
        found = [node.text() for page in pages for node in page.css(tag)]
        assert " ".join(found).split() == " ".join(node.text() for node in whole.css(tag)).split()
    fitting = {node.text() for node in whole.css("pre") if len(node.text()) < 190}
    assert fitting <= {node.text() for page in pages for node in page.css("pre")}


_CODE = st.lists(
    st.sampled_from(["<u>", "</u> ", "a. ", "`", "``", "\\", "|", "x" * 30]), max_size=60
)
_INLINE = st.lists(
    st.one_of(
        _CODE.map(lambda words: f"<code>{escape(''.join(words))}</code> "),
        _CODE.map(lambda words: escape("".join(words))),
    ),
    max_size=5,
).map("".join)
_AROUND = ["<p>{}</p>", "<ul><li>{}</ul>", "<table><tr><th>H<th>I<tr><td>{}<td>c</table>"]
_AROUND += [f"{outer}<pre>{{}}</pre>" for outer in ("", "<blockquote>", "<ol><li><ul><li>a")]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.sampled_from(_AROUND), _INLINE)
def test_text_stays_text_wherever_it_is_cut(around, inline):
    markdown = read(around.format(inline)).markdown
    assume(not rendered(markdown).css("u"))
    pages = [rendered(part) for part in parts_of(markdown, 100)]
    assert not any(page.css("u") for page in pages)
    assert sum(page.text().count("u") for page in pages) == rendered(markdown).text().count("u")


@pytest.mark.parametrize("mark", ["#", "-", "+", "2)", "&gt;", "~~~"])
def test_a_part_that_starts_in_the_middle_of_a_line_is_still_a_paragraph(mark):
    parts = parts_of(read(f"<p>{f'Wordy thing. {mark} x ' * 30}</p>").markdown, 100)
    assert {node.tag for part in parts for node in rendered(part).css("body *")} == {"p"}


def test_a_struck_price_stays_struck_and_a_tall_cell_keeps_its_column():
    offer = read("<p>Now<del><b>$</b><span>10</span></del><ins>$8</ins></p>").markdown
    assert rendered(offer).css_first("s").text() == "$10"
    rows = "<tr><td>town" * 149
    table = rendered(read(f"<table><tr><th>a<th>b<tr><td rowspan=150>Asia<td>x{rows}").markdown)
    assert [cell.text() for cell in table.css("tr:last-child td")] == ["Asia", "town"]
