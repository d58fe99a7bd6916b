"""Shows how two texts differ."""

import difflib

from crawler_project.messages import _
from crawler_project.page.article import all_text, wording
from crawler_project.page.document import Document
from crawler_project.page.flatten import line_of
from crawler_project.page.main_text import visible_content
from crawler_project.page.selectors import Selectors

MAX_LINES = 5000  # that differ; past this, finding the shortest diff would take too long


def difference(before: Document, now: Document, selectors: Selectors) -> str:
    """This shows the first of these that differs: the main text, all the text, and the links."""
    for read in wording, all_text, _links:
        shown = unified_diff(read(before, selectors) or "", read(now, selectors) or "")
        if shown:
            return shown
    return ""


def _links(document: Document, selectors: Selectors) -> str:
    links = visible_content(document.parse(), selectors).css("a[href]")
    return "\n".join(f"{line_of(a.text())} <{a.attrs['href']}>".lstrip() for a in links)


def unified_diff(old: str, new: str) -> str:
    before, after = ([f"{line}\n" for line in text.splitlines()] for text in (old, new))
    if min(len(before), len(after)) > MAX_LINES < len(set(before) ^ set(after)):
        return _("Too much has changed to show.") + "\n"
    return "".join(difflib.unified_diff(before, after, "before", "after"))


def nothing_to_compare() -> str:
    return _("The two versions have no text that can be compared.") + "\n"


def a_version_is_missing() -> str:
    return _("A version is missing: its file was lost, or KEEP_VERSIONS left no room.") + "\n"
