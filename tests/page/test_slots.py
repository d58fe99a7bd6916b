import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.page.css import rewrite_css
from crawler_project.page.slots import addresses_in_srcset, rewrite_imports, rewrite_srcset


def found_by(rewrite, text):
    found = []
    rewrite(text, lambda address: found.append(address) or address)
    return found


@pytest.mark.parametrize(
    ("css", "addresses"),
    [
        ('@import "a.css" screen; @IMPORT url(b.css);', ["a.css", "b.css"]),
        ("p { background: URL( 'a b.png' ), url(c\\).png) }", ["a b.png", "c).png"]),
        (
            'p { background: image-set("a.png" 1x, url(b.png) type("image/png")) }',
            ["a.png", "b.png"],
        ),
        ('@font-face { src: url(a.woff) format("woff"), local("A") }', ["a.woff"]),
        ('/* url(a.png) */ p::after { content: "url(b.png)" } @namespace url(c);', []),
        ("@supports (mask: url(x)) { p { mask: url(a.svg) } }", ["a.svg"]),
        ("p { background: url(a.png) " + "(" * 5000, ["a.png"]),
    ],
)
def test_the_addresses_of_a_style_sheet(css, addresses):
    assert found_by(rewrite_css, css) == addresses
    assert found_by(rewrite_css, rewrite_css(css, lambda _: "new")) == ["new"] * len(addresses)


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1))
def test_any_address_stays_one_address_in_a_style_sheet(address):
    css = rewrite_css("p { background: url(old); color: red }", lambda _: address)
    assert found_by(rewrite_css, css) == [address]


@given(st.lists(st.tuples(st.from_regex(r"\A[a-z][a-z,/]*[a-z]\Z"), st.sampled_from(["", "2x"]))))
def test_a_srcset_keeps_the_commas_inside_its_urls(candidates):
    value = ", ".join(f"{url} {size}".strip() for url, size in candidates)
    assert addresses_in_srcset(value) == [url for url, _ in candidates]
    assert rewrite_srcset(value, str) == value


def test_the_imports_of_a_module():
    script = """import"./a.js";import{b as c}from'../b.js'\nexport * from "/c.js"
        import d from "package"; alert('You may import "./e.js"') // import "./f.js"
        /*
        import "./g.js" */"""
    assert found_by(rewrite_imports, script) == ["./a.js", "../b.js", "/c.js"]
