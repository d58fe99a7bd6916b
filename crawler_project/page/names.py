"""The names that pages give to their parts, in classes and ids."""

import re

from selectolax.lexbor import LexborNode

from crawler_project.language.words import Memo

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


_SPOKEN = "sr.only visually.hidden screen.reader.text"
_LINKS = (
    "nav navbar navigation navheader navfooter docnav menu mainmenu submenu sphinxsidebar "
    "breadcrumb crumb pagination pager trending popular"
)
_FURNITURE = (
    "footer masthead site.header page.header skip headerlink permalink editsection cookie consent "
    "gdpr share sharing social(?!.*embed) newsletter subscribe subscription signup promo advert "
    "advertisement ad sponsored popup modal toolbar related recommended banner noprint printfooter"
)
SPOKEN = _names(_SPOKEN)  # for screen readers alone
FURNITURE = _names(_FURNITURE)  # with links or without
CHROME = _names(f"{_SPOKEN} {_LINKS} {_FURNITURE}")
BESIDE = _names("sidebar side.bar widget rail")
AROUND_ARTICLE = _names(
    "comment reply respond disqus byline author bio caption credit meta date timestamp tag "
    "toc category categories teaser more next prev previous cta disclaimer copyright gallery"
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
