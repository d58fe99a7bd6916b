"""Shows how two texts differ."""

import difflib

from crawler_project.messages import _

MAX_LINES = 5000  # that differ; past this, finding the shortest diff would take too long


def unified_diff(old: str, new: str) -> str:
    before, after = ([f"{line}\n" for line in text.splitlines()] for text in (old, new))
    if min(len(before), len(after)) > MAX_LINES < len(set(before) ^ set(after)):
        return _("Too much has changed to show.") + "\n"
    return "".join(difflib.unified_diff(before, after, "before", "after"))


def nothing_to_compare() -> str:
    return _("The two versions have no text that can be compared.") + "\n"


def a_version_is_missing() -> str:
    return _("A version is missing: its file was lost, or KEEP_VERSIONS left no room.") + "\n"
