"""Recognises a page that asks for a login in place of its content."""

import re
from urllib.parse import unquote

from crawler_project.content.document import Document

FEW_WORDS = 15
_LOGIN = r"(?:log|sign)[ _-]?(?:in|on)(?![a-z])|登[录錄入陆]"
_ADDRESS = re.compile(
    rf"{_LOGIN}|[/=](?:sso|auth|authenticate|authorize)(?:[/?&]|$)", re.IGNORECASE
)
_NAME_FIELD = "form input:is([type=email i],[name*=user i],[name*=login i],[name*=phone i])"
_DENIED = r"denied|unauthori[sz]ed|forbidden|expired|[权權]限|拒[绝絕]"
_HEADING = re.compile(rf"(?<![a-z])(?:{_LOGIN}|{_DENIED})", re.IGNORECASE)
_DEMAND = re.compile(
    rf"(?:{_LOGIN}) (?:is )?required|(?:please|must) (?:{_LOGIN})|[请請需]要?先?登[录錄入]", re.I
)


def is_login_address(url: str) -> bool:
    return bool(_ADDRESS.search(unquote(url[url.index("/", 8) :])))


def is_login_wall(page: Document) -> bool:
    """A page that merely has a login box beside its content is none."""
    if page.status == 401:
        return True
    if not page.is_html:
        return False
    has_password = b"password" in page.body.lower() and page.tree.css_first("[type=password i]")
    if not has_password and (page.status == 403 or _DEMAND.search(page.title)):
        return any(is_login_address(link.url) for link in page.links)
    if not (has_password or (b"<form" in page.body and page.tree.css_first(_NAME_FIELD))):
        return False
    headings = [page.title, *(node.text() for node in page.tree.css("h1:not(aside h1, form h1)"))]
    is_headed = any(map(_HEADING.search, headings))
    if has_password:
        return page.status >= 400 or is_headed or _own_words(page) < FEW_WORDS
    return is_headed and _own_words(page) < 3 * FEW_WORDS  # it asks for the password later


def _own_words(page: Document) -> int:
    tree = page.parse()
    tree.strip_tags(["form", "a", "script", "style", "title", "nav", "footer"])
    return len(re.findall(r"[\u3400-\u9fff]|\w+", tree.text(separator=" ")))
