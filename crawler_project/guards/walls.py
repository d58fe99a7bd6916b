"""Recognises an answer that asks for a login in place of the content."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler_project.guards.phrases import PROSE, words
from crawler_project.page.document import Document
from crawler_project.page.pruning import remove_all
from crawler_project.urls.address import hostname_of, parts_of

# A login page has a few words of help, and links for a lost password or a new account.
FEW_WORDS, FEW_LINKS = 15, 6
NOTICE_BYTES = 3000
PERMANENT_REDIRECTS = (301, 308)

_LOGIN = r"(?:(?:log|sign) ?(?:in|on)|登[录錄入陆陸]|anmelden|anmeldung|connexion|ログイン)"
_WHO = "(?:account|admin|do|member|secure|service|site|sso|special|staff|user|web|wp)s?"
_LOGIN_NAME = re.compile(
    rf"(?:{_WHO} ?)*{_LOGIN}(?: ?(?:form|page|required|user|\d+))?|\w+ (?:login|signin|logon)"
)
_SINGLE_SIGN_ON = re.compile(r"sso|cas|saml|o?auth2?|authenticate|authorize|passport|sessions?")
_DENIED = r"(?:access |permission )?(?:denied|unauthori[sz]ed|forbidden)|session (?:has )?expired"
_DEMAND = re.compile(
    rf"\b(?:{_LOGIN} (?:is )?required|(?:please|must) {_LOGIN}|"
    r"session (?:has )?(?:expired|timed out))\b|[请請需]要?先?登[录錄入]"
)
_HEADING = re.compile(
    rf"(?:\w+ ){{0,2}}{_LOGIN}(?: (?:to|with|for) .*| \w+)?|(?:\w+ )?(?:{_DENIED})(?: \w+)?|"
    r"\w{0,8}(?:登[录錄入陆陸]|[权權]限|拒[绝絕])\w{0,4}"
)
_SCRIPT_REDIRECT = re.compile(
    r"""location(?:\.href\s*=|\s*=|\.(?:replace|assign)\()\s*['"]([^'"]+)"""
)
_TITLE_PARTS = re.compile(r"\s[-–—]\s|[|·•:‹›«»_｜]|(?<=[^\x00-\x7f])-")

_PASSWORD = "input[type=password i]"
_NAME = "form input:is([type=email i], [name*=user i], [name*=login i], [name*=phone i])"
# What a site's template puts around each page, and what a reader does not see
_AROUND = "header, nav, aside, footer, [role=banner], [role=navigation], [role=complementary]"
_UNSEEN = """[hidden], [aria-hidden=true], dialog:not([open]), template, script, style, title,
    [style*='display:none'], [style*='display: none']"""
_DECORATION = re.compile("logo|icon|brand|captcha|code|banner|background|spinner", re.IGNORECASE)


def is_login_address(url: str) -> bool:
    """This holds if its last word, or a parameter, names a login page: /wp-login.php, ?do=login."""
    segments, parameters = parts_of(url)
    names = [segments[-1], *parameters, *parameters.values()]
    return any(_LOGIN_NAME.fullmatch(_name_in(part)) for part in names if part[:1] != "/")


def _name_in(part: str) -> str:
    return words(re.sub(r";.*|\.\w{2,6}(?=;|$)", "", part))


def is_login_redirect(status: int, target: str) -> bool:
    """A page may move to /docs/auth/tokens, but then for good, and with no way back in a query."""
    if is_login_address(target):
        return True
    segments, parameters = parts_of(target)
    names = [hostname_of(target).partition(".")[0], *map(_name_in, segments)]
    is_temporary = status not in PERMANENT_REDIRECTS
    if any(map(_LOGIN_NAME.fullmatch, names)):
        return is_temporary or bool(parameters)
    if parameters:
        return any(map(_SINGLE_SIGN_ON.fullmatch, names))
    ending = names[-2] if names[-1] == "new" else names[-1]
    return is_temporary and bool(_SINGLE_SIGN_ON.fullmatch(ending))


def is_login_wall(page: Document) -> bool:
    """A page that has a login box beside its content, or in its template, is none."""
    if page.status == 401:
        return True
    if not page.is_html or page.status >= 500:
        return False
    return _is_a_notice(page) or (_may_ask(page) and _asks_in_place_of_content(page))


def is_a_dead_end(page: Document) -> bool:
    """This holds for a page that asks for a password, and leads nowhere."""
    return page.is_html and not page.links and _asks_for_a_password(page.tree)


def _is_a_notice(page: Document) -> bool:
    """A tiny page with no form sends the reader to a login: by a script, a refresh or a plea."""
    if len(page.body) > NOTICE_BYTES or page.status in (404, 410) or page.tree.css_first("[src]"):
        return False
    tree = page.parse()
    sent_to = [page.resolve(href) for href in _SCRIPT_REDIRECT.findall(page.source())]
    sent_to += page.refresh_targets()
    remove_all(tree, f"{_AROUND}, {_UNSEEN}")
    if _demands(words(tree.text(separator=" "))):
        sent_to += [link.url for link in page.links]
    leads_to_a_login = any(url and is_login_address(url) for url in sent_to)
    return leads_to_a_login and _has_little_else(tree, FEW_WORDS)


def _may_ask(page: Document) -> bool:
    """This spares most pages a second parse."""
    if page.status == 403 or _demands(words(page.title)):
        return True
    return page.tree.css_first(f"{_PASSWORD}, {_NAME}") is not None


def _asks_in_place_of_content(page: Document) -> bool:
    tree = page.parse()
    headings = _headings(page.title, tree)
    has_a_box = _asks_for_a_password(tree)
    if page.status == 403 or any(map(_demands, headings)):
        return has_a_box or any(is_login_address(link.url) for link in page.links)
    remove_all(tree, f"{_AROUND}, {_UNSEEN}")
    if any(map(_names_a_login, headings)):
        return _is_a_login_page(tree, has_a_box=has_a_box)
    is_missing = page.status in (404, 410)
    return not is_missing and _asks_for_a_password(tree) and _has_little_else(tree, FEW_WORDS)


def _is_a_login_page(content: LexborHTMLParser, *, has_a_box: bool) -> bool:
    """Its heading says so. It may ask for the name first, and for the password later."""
    if _asks_for_a_password(content):
        return True
    asks = has_a_box or content.css_first(_NAME) is not None
    return asks and _has_little_else(content, 3 * FEW_WORDS)


def _headings(title: str, tree: LexborHTMLParser) -> list[str]:
    of_the_template = {node.mem_id for node in tree.css(f":is({_AROUND}, {_UNSEEN}, form) h1")}
    own = [node.text() for node in tree.css("h1") if node.mem_id not in of_the_template]
    return [words(text) for text in [*_TITLE_PARTS.split(title), *own]]


def _demands(heading: str) -> bool:
    return bool(_DEMAND.search(heading)) and not heading.startswith(("how", "why"))


def _names_a_login(heading: str) -> bool:
    start = re.sub(rf"({_LOGIN})(?: (?:to|with|for) .*)?$", "login", heading)
    return bool(_HEADING.fullmatch(heading)) and not PROSE.search(start)


def _asks_for_a_password(tree: LexborHTMLParser) -> bool:
    """A form that sets or changes a password has two fields for it, or says that it is new."""
    for form in tree.css("form"):
        fields = form.css(_PASSWORD)
        if len(fields) == 1 and fields[0].attrs.get("autocomplete") != "new-password":
            return True
    return not tree.css_first(f"form {_PASSWORD}") and len(tree.css(_PASSWORD)) == 1


def _has_little_else(tree: LexborHTMLParser, most_words: int) -> bool:
    if len(tree.css("a[href]")) > FEW_LINKS or any(map(_is_content, tree.css("img, video"))):
        return False
    remove_all(tree, "a, label, button, select, noscript")  # one form may wrap a whole page
    return len(re.findall(r"[\u3400-\u9fff]{1,2}|\w+", tree.text(separator=" "))) < most_words


def _is_content(picture: LexborNode) -> bool:
    return not _DECORATION.search(" ".join(filter(None, picture.attributes.values())))
