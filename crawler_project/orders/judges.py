"""Judges decide which fetched pages are saved, and whose links are followed."""

from collections.abc import Collection
from typing import NamedTuple

from crawler_project.model import Node, State, Via
from crawler_project.page.document import Document
from crawler_project.page.patterns import Pattern


class Verdict(NamedTuple):
    state: State = State.SAVED
    relevance: float | None = None
    follow: bool = True


class Judge:
    """Saves and follows everything."""

    min_relevance: float | None = None  # from which a held page is saved

    def judge(self, node: Node, document: Document) -> Verdict:
        return Verdict()

    def judge_again(self, node: Node, document: Document, before: Document, was: float) -> Verdict:
        """Of a saved page that has changed. `was` is the relevance that it had."""
        return self.judge(node, document)

    def reconsider(self, held: Collection[int], final: bool) -> dict[int, float]:
        """The relevance of those held pages that it has made up its mind about."""
        return {}


class PatternJudge(Judge):
    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern

    def judge(self, node: Node, document: Document) -> Verdict:
        from crawler_project.page.article import all_text

        if is_wanted_image(node, document) or (
            (text := all_text(document)) and self._pattern.found_in(text)
        ):
            return Verdict(State.SAVED, 1.0)
        return Verdict(State.PASSED, 0.0, follow=node.via == Via.SEED)


def is_wanted_image(node: Node, document: Document) -> bool:
    """An <img> has no text to judge, but is queued only from a relevant page."""
    return node.via == Via.IMAGE and document.media_type.startswith("image/")
