"""Recognises a page that asks for a login in place of its content."""

import re
from urllib.parse import unquote

from crawler_project.content.document import Document

FEW_WORDS = 15
_LOGIN = r"(?:log|sign)[ _-]?(?:in|on)(?![a-z])|登[录錄入陆]"
_ADDRESS = re.compile(
    rf"{_LOGIN}|[/=](?:sso|auth|authenticate|authorize)(?:[/?&]|$)", re.IGNORECASE
)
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
    if not (b"password" in page.body.lower() and page.tree.css_first("input[type=password i]")):
        return bool(_DEMAND.search(page.title)) and any(
            is_login_address(link.url) for link in page.links
        )
    headings = [page.title, *(node.text() for node in page.tree.css("h1:not(aside h1, form h1)"))]
    if page.status >= 400 or any(map(_HEADING.search, headings)):
        return True
    tree = page.parse()
    tree.strip_tags(["form", "a", "script", "style", "title", "nav", "footer"])
    return len(re.findall(r"[\u3400-\u9fff]|\w+", tree.text(separator=" "))) < FEW_WORDS
