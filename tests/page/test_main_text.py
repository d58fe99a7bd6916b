import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.page.reading import PROSE, read

ARTICLE = '<meta property="og:type" content="article">'


@pytest.mark.parametrize(
    "junk",
    [
        "<nav>JUNK</nav>",
        "<div class='cookie-banner'>JUNK</div>",
        "<div class=shareButtons>JUNK</div>",
        "<p hidden>JUNK</p>",
        "<p style='display: none'>JUNK</p>",
        "<form><label>JUNK</label></form>",
        "<a class=headerlink href=#a>JUNK</a>",
        "<div><button>JUNK</button></div><p hidden>JUNK</p>",
        "<span class=sr-only>JUNK</span><span aria-hidden=true>JUNK</span>",
    ],
)
def test_what_is_not_content_is_left_out(junk):
    assert read(f"<h1>Rocks</h1><p>{PROSE}</p>{junk}").text == f"Rocks\n{PROSE.strip()}"


@pytest.mark.parametrize(
    "content",
    [
        "<div class=sidebar><p>KEPT, as a tip among the paragraphs.</p></div>",
        "<button aria-controls=more>Show</button><div id=more hidden>KEPT</div>",
        "<button class=accordion>KEPT</button><div>Two years.</div>",
        "<button>KEPT?</button>",
        "<button>How long?</button> <div style='display:none'>KEPT</div>",
        "<h3><button>KEPT</button></h3>",
        "<p>Click <button>KEPT</button> to go on.",
        "<table><tr><td>a<td><i aria-hidden=true>✓</i><span class=sr-only>KEPT</span></table>",
        "<table><tr><td>a<td><span aria-hidden=true>KEPT</span></table>",
        "<div id=cookies><h2>Cookies</h2><p>KEPT</div>",
        "<div class='post category-social-media'>KEPT</div>",
        "<div class='plan popular'><h2>Pro</h2>KEPT</div>",
        "<div class=menu-item>KEPT soup with bread and butter</div>",
        "<p>Choose <span class=menu>KEPT</span> and go on.",
        "<ul class='nav nav-tabs' role=tablist><li><a href=#w role=tab>KEPT</a></ul>",
        "<blockquote><p>A saying<footer>KEPT</footer></blockquote>",
        f"<div style='visibility: hidden'>KEPT {PROSE * 2}</div>",
        f"<noscript><p>KEPT {PROSE * 2}</noscript>",
        "<div role=tabpanel style='display:none'>KEPT</div>",
        "<details><summary>Why?</summary>KEPT</details>",
        "<div class=related><pre>KEPT</pre></div>",
        "<table class=related><tr><th>Modules<tr><td>KEPT</table>",
        f"<div class=has-sidebar><p>KEPT {PROSE * 2}</div>",
    ],
)
def test_content_stays_whatever_it_is_called(content):
    article = read(f"<h1>Rocks</h1><p>{PROSE}</p>{content}")
    assert "KEPT" in article.text and "KEPT" in article.markdown


LINKS = "<li><a href=/n>A notice of some works</a>" * 20


@pytest.mark.parametrize(
    "page",
    [
        f"{ARTICLE}<p>{PROSE}<pre><span class='token comment'>KEPT</span> x</pre>",
        f"{ARTICLE}<p>{PROSE}<table><tr><th>a<th>b<tr><td class=date>KEPT<td>c</table>",
        f"{ARTICLE}<p>{PROSE}<h2 id=a><a href=#a>KEPT</a></h2><p>Short.",
        f"<main><div><p>{PROSE * 2}</div><div><h2>Hours</h2><p>KEPT from nine</div></main>",
        f"<main><h1>About</h1>{'<div class=widget><p>We have KEPT bridges up.</div>' * 5}</main>",
        f"<form><h2>KEPT</h2><ul>{LINKS}</ul></form><div>{PROSE[:100]}</div>",
    ],
)
def test_the_layout_of_a_whole_page_loses_nothing(page):
    assert "KEPT" in read(page).text and "KEPT" in read(page).markdown


def test_short_text_beside_the_main_text_is_still_searched():
    assert "No. 17" in read(f"<div><div>No. 17</div><div><p>{PROSE * 2}</div></div>").aside


def test_line_numbers_are_no_text():
    numbers, code = "<pre><span class=lnt>1\n2</span></pre>", "<pre>a\nb</pre>"
    for page in f"<table><tr><td>{numbers}<td>{code}", f"{code}<div class=line-numbers>1 2</div>":
        assert (read(page).text, read(page).markdown) == ("a\nb", "```\na\nb\n```")


@pytest.mark.parametrize(
    ("heading", "read_as"), [("C#", "C#"), ("Sets<a href=#s>#</a>", "Sets"), ("a<br>b", "a b")]
)
def test_a_heading_is_as_it_reads(heading, read_as):
    assert read(f"<h2>{heading}</h2>").sections[0].heading == read_as


def test_comments_are_set_aside_under_an_article_and_are_the_content_of_a_thread():
    comments = f"<div class=comments><div class=comment><p>I disagree. {PROSE}</div></div>"
    article = read(f"{ARTICLE}<article><h1>Rocks</h1><p>{PROSE * 2}</article>{comments}")
    assert "disagree" not in article.markdown and "disagree" in article.aside
    post = f"<li><b>Joined 2019</b><div class=message-body>{PROSE}</div>"
    assert read(f"<h1>Help</h1><ul>{post * 2}</ul>").text.split("\n") == [
        "Help",
        *[PROSE.strip()] * 2,
    ]


def test_sections_begin_at_headings_and_at_definitions_with_an_id():
    article = read(
        "<html lang=zh-TW><title>Types</title><p>Lead<section id=top><h1>Types</h1>"
        "<h2><a name=maps></a>Maps</h2><dl><dt id=dict>dict<dd>A map."
        "<dl><dt id=dict.get>get(key)<dd>Looks up.</dl></dl><p>After.<h2>Sets</h2><p>Unordered."
    )
    assert (article.title, article.language) == ("Types", "zh-TW")
    assert [(s.headings, s.anchor, s.text) for s in article.sections] == [
        ([], "", "Lead"),
        (["Types"], "top", "Types"),
        (["Types", "Maps"], "maps", "Maps"),
        (["Types", "Maps", "dict"], "dict", "dict\nA map."),
        (["Types", "Maps", "dict", "get(key)"], "dict.get", "get(key)\nLooks up."),
        (["Types", "Maps"], "maps", "After."),
        (["Types", "Sets"], "top", "Sets\nUnordered."),
    ]


@pytest.mark.parametrize("head", ["", ARTICLE])
@pytest.mark.parametrize(
    "content",
    [
        "<p class=recommended-intake>At most KEPT a day.</p>",
        "<div class=share>KEPT 41.20</div>",
        "<div id=consent><h2>Your rights</h2><p>You may be KEPT out of it.</p></div>",
        "<div class=subscription><h2>KEPT</h2><p>$9 a month</p><a href=/>Choose</a></div>",
        "<div class=modal-verbs>KEPT is one.</div>",
        "<div class=card-footer>KEPT until May</div>",
        "<form><span>KEPT ¥39</span><input name=n><button>Add</button></form>",
        "<p>See <a href=/r>the whole of the report that was KEPT for years</a>.</p>",
        "<p><span class=date>KEPT</span> is the day.</p>",
        "<p>演出于<b><span class=date>KEPT</span></b>开始。</p>",
        "<aside class='admonition warning'><p>Never KEPT it plugged in.</p></aside>",
        "<div class=copyright><h2>The law</h2><p>A work is KEPT for years.</p></div>",
        "<ul><li><a href=/a.pdf>Form KEPT</a></ul>",
        "<p>It is <span aria-hidden=true>KEPT</span> here.</p>",
        "<p class=next-steps>Then it is KEPT in the dark.</p>",
        "<div onclick=open()>Returns</div><div class=hidden>KEPT for a month.</div>",
    ],
)
def test_an_everyday_word_in_a_name_is_weak_evidence(head, content):
    assert "KEPT" in read(f"{head}<main><h1>Rocks</h1><p>{PROSE}</p>{content}</main>").markdown


@pytest.mark.parametrize(
    "beside",
    [
        "<nav><a href=/a>Home</a><a href=/b>SEEN</a></nav>",
        "<ul class=menu><li><a href=/a>SEEN</a></ul>",
        "<div class=cookies>We use cookies, as you have SEEN. <a href=/p>More</a></div>",
        "<div class=newsletter>SEEN first. <input type=email></div>",
        "<div class=fixed><p>We use cookies, as SEEN.</p><button>Accept</button></div>",
        "<div><h3>Our letter</h3><p>SEEN weekly.</p><form><input type=email></form></div>",
        "<div class=foot><p>版权所有 SEEN 京ICP备1号</p></div>",
        "<div id=footer>SEEN since 1990</div>",
        "<article><footer>SEEN</footer></article>",
        "<select><option>Small<option>SEEN</select>",
        "<input type=submit value=SEEN>",
        "<svg><text>SEEN</text></svg>",
        "<p hidden>SEEN</p>",
    ],
)
def test_what_is_not_main_text_keeps_its_words(beside):
    article = read(f"<h1>Rocks</h1><p>{PROSE}</p>{beside}")
    assert "SEEN" not in article.markdown
    assert "SEEN" in f"{article.furniture} {article.aside}".replace(".", "").split()


NAMES = ["", "nav", "share", "sidebar", "comments", "date", "footer", "hidden", "message-body"]
TAGS = "div p span a nav aside form header main ul li button h1 footer table td".split()
TREES = st.recursive(
    st.sampled_from([" @ ", f" @ {PROSE}"]),
    lambda inner: st.builds(
        lambda tag, name, parts: f"<{tag} href=/ class='{name}'>{''.join(parts)}</{tag}>",
        st.sampled_from(TAGS),
        st.sampled_from(NAMES),
        st.lists(inner, min_size=1, max_size=4),
    ),
)


@given(st.sampled_from(["", ARTICLE]), st.lists(TREES, min_size=1, max_size=5))
def test_every_word_of_any_page_has_a_label(head, trees):
    first, *rest = "".join(trees).split("@")
    words = [f"w{number}x" for number in range(len(rest))]
    article = read(head + first + "".join(map(str.__add__, words, rest)))
    labelled = f"{article.text} {article.aside} {article.furniture}"
    assert [word for word in words if word not in labelled] == []


def test_a_term_with_no_explanation_of_its_own_gets_the_text_that_follows():
    sections = read("<h2>Flags</h2><dl><dt id=a>--all<dd></dl><p>Lists all.").sections
    assert (sections[-1].anchor, sections[-1].text) == ("a", "--all\nLists all.")


def test_both_columns_of_an_index_are_main_text():
    links = "<li><a href=/x>a name in the index</a></li>" * 100
    columns = f"<td><ul><li>Left{links}</ul><td><ul><li>{PROSE * 2}{links}</ul>"
    assert "Left" in read(f"<main><h1>Index</h1><table><tr>{columns}</table></main>").text
