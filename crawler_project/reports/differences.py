"""Shows how two texts differ."""

import difflib
import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from crawler_project.messages import _
from crawler_project.page.article import all_text
from crawler_project.page.comparing import compared_text
from crawler_project.page.document import Document
from crawler_project.page.flatten import line_of
from crawler_project.page.main_text import visible_content
from crawler_project.page.selectors import Selectors

MAX_LINES = 5000  # that differ; past this, finding the shortest diff would take too long
MAX_WORDS = 3000  # of a passage whose changed words are marked

_WORD = re.compile(r"\n|[^\S\n]+|[A-Za-z0-9]+(?:[.,:]\d+)*|[^\W\u2e80-\uffff]+|.")

Parts = list[tuple[str, bool]]  # of a line, each with whether it has changed


def difference(before: Document, now: Document, selectors: Selectors) -> str:
    """This shows the first of these that differs: the main text, all the text, and the links."""
    for read in compared_text, all_text, _links:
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


def marked_lines(diff: str) -> Iterator[Parts]:
    """This gives a unified diff's lines, with the words marked that a replacement has changed."""
    head, lines = diff.splitlines()[:2], diff.splitlines()[2:]
    yield from _unmarked(head)
    for is_edited, group in groupby(lines, lambda line: line[:1] in "+-"):
        block = list(group)
        yield from _marked_block(block) if is_edited else _unmarked(block)


def _marked_block(block: list[str]) -> Iterable[Parts]:
    old, new = ([line[1:] for line in block if line[:1] == sign] for sign in "-+")
    words = [_WORD.findall("\n".join(side)) for side in (old, new)]
    if old and new and max(map(len, words)) <= MAX_WORDS:
        return _marked(*words)
    return _unmarked(block)


def _unmarked(lines: list[str]) -> list[Parts]:
    return [[(line, False)] for line in lines]


def _marked(old: list[str], new: list[str]) -> Iterator[Parts]:
    blocks = difflib.SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    for side, sign, words in (0, "-", old), (1, "+", new):
        same = {place for block in blocks for place in range(block[side], block[side] + block.size)}
        line: Parts = [(sign, False)]
        for place, word in enumerate(words):
            if word == "\n":
                yield _joined(line)
                line = [(sign, False)]
            else:
                is_inside_a_change = word.isspace() and same.isdisjoint((place - 1, place + 1))
                line.append((word, place not in same or is_inside_a_change))
        yield _joined(line)


def _joined(words: Parts) -> Parts:
    runs = groupby(words, lambda word: word[1])
    return [("".join(word for word, _changed in run), is_changed) for is_changed, run in runs]
