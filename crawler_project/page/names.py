"""The names that pages give to their parts, in classes and ids."""

import re

from selectolax.lexbor import LexborNode

from crawler_project.language.memo import Memo

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SUBJECT = re.compile(r"(?<!\S)(?:category|tag)-\S+")


Names = Memo[str, bool]  # whether a label has one of them. A site repeats its labels.


def _names(words: str) -> Names:
    pattern = re.compile(rf"(?<![a-z])(?:{'|'.join(words.split())})s?(?![a-z])")
    return Memo(lambda label: bool(pattern.search(_plain(label))), 10_000)


def _plain(label: str) -> str:
    """A blog's post has a class for each of its subjects, which may be "cookies"."""
    plain = _CAMEL.sub("-", label).lower()
    return _SUBJECT.sub("", plain) if {"post", "hentry"} & {*plain.split()} else plain


SPOKEN = _names("sr.only visually.hidden screen.reader.text")  # for screen readers alone
# These are a page maker's own terms, which no page is about.
LAYOUT = _names(
    "navbar navheader navfooter docnav mainmenu submenu sphinxsidebar breadcrumb pagination "
    "masthead site.header page.header (?<!card.)(?<!panel.)footer printfooter noprint headerlink "
    "editsection skip.?(?:link|nav|to) (?:cookie|gdpr|consent|promo|ad).?(?:banner|bar|notice|"
    "consent|law|popup) shar(?:e|ing).?(?:button|bar|tool|icon) advertisement "
    "modal(?![-_](?!content|dialog|body|header|-))"
)
# These are everyday words too, as in "share price", so they count only with other evidence.
MAY_BE_FURNITURE = _names(
    "nav navigation menu crumb pager trending popular footer skip permalink cookie consent gdpr "
    "share sharing social(?!.*embed) newsletter subscribe subscription signup promo advert ad "
    "sponsored popup modal toolbar related recommended banner"
)
BESIDE = _names("sidebar side.bar widget rail")
ABOUT_ARTICLE = _names("comment reply respond disqus byline bio caption toc teaser cta")
MAY_BE_ABOUT_ARTICLE = _names(
    "author credit meta date timestamp tag category categories more next prev previous "
    "disclaimer gallery copyright"
)
AROUND_POST = _names("signature author avatar user.?info user.?details profile reaction notice")
PANEL = _names("faq answer accordion tab collapse spoiler")

_POST = _names("(?:reply|message|topic).?(?:body|text|content) post.?(?:body|text)")


def posts_in(node: LexborNode) -> list[LexborNode]:
    near = node.css(":is(div,article,section,td):is([class*=body],[class*=text],[class*=content])")
    return [post for post in near if _POST[post.attrs.get("class") or ""]]


def label_of(node: LexborNode) -> str:
    """Its class, and its id unless a generator has made that from a heading."""
    given = node.attributes
    id_ = given.get("id") or ""
    if id_ and (node.tag in ("section", "span", "a") or "section" in (given.get("class") or "")):
        id_ = ""
    return f"{given.get('class') or ''} {id_}"


def is_within(node: LexborNode | None, names: Names) -> bool:
    while node and node.tag != "body":
        if names[label_of(node)]:
            return True
        node = node.parent
    return False
