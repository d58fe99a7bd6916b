"""What a page calls itself, which says what may stand around its main text."""

import re
from enum import Enum, auto

from selectolax.lexbor import LexborHTMLParser

from crawler_project.page import names
from crawler_project.page.places import LONG, unlinked

POSTS_READ = 50

_ARTICLE = re.compile(r'"@type"\s*:\s*\[?\s*"(?:\w*Article|BlogPosting|Report)"')
_PRODUCT = re.compile(r'"@type"\s*:\s*"Product"')
_FORUM = "[itemtype*=Discussion],[itemtype*=QAPage],body:is([class*=forum i],[class*=discussion i])"
_ARTICLE_MARKS = (
    'meta[property="og:type"][content*=article i],[itemtype*=Article],[itemprop=articleBody]'
)


class Genre(Enum):
    ARTICLE = auto()
    DISCUSSION = auto()
    OTHER = auto()


def genre_of(tree: LexborHTMLParser) -> Genre:
    data = " ".join(node.text() for node in tree.css('script[type="application/ld+json"]'))
    if "DiscussionForumPosting" in data or "QAPage" in data or tree.css_first(_FORUM):
        return Genre.DISCUSSION
    if _has_posts(tree) and not _ARTICLE.search(data):
        return Genre.DISCUSSION
    is_article = _ARTICLE.search(data) or tree.css_first(_ARTICLE_MARKS)
    is_manual = len(tree.css("pre")) > 1
    if is_article and not is_manual and not _PRODUCT.search(data):
        return Genre.ARTICLE
    return Genre.OTHER


def _has_posts(tree: LexborHTMLParser) -> bool:
    posts = names.posts_in(tree.body)[:POSTS_READ] if tree.body else []
    return sum(unlinked(post) > 2 * LONG for post in posts) > 1
