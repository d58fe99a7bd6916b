"""Judges decide which fetched pages are saved, and whose links are followed."""

from typing import NamedTuple

from crawler_project.model import Node, Via
from crawler_project.page.document import Document
from crawler_project.page.patterns import Pattern
from crawler_project.page.selectors import NO_SELECTORS, Selectors, outermost

SURE = 0.9  # a page with a lower estimate waits, since later pages may change its rating


class Verdict(NamedTuple):
    is_relevant: bool = True
    relevance: float | None = None
    follow: bool = True
    profile: tuple[float, bytes] | None = None  # an estimate, and what it is rated by later


class Judge:
    """This one saves and follows everything."""

    min_relevance: float | None = None  # from which a rejected page is saved after all
    selectors: Selectors = NO_SELECTORS  # the user's, by which it reads a page

    def judge(self, node: Node, document: Document) -> Verdict:
        return Verdict()

    def judge_again(
        self, node: Node, document: Document, before: Document | None, was: float
    ) -> Verdict:
        """This judges a saved page that has changed. `was` is the relevance that it had."""
        return self.judge(node, document)

    def reconsider(self, final: bool) -> dict[int, float]:
        """This gives the estimates of those pages that it has made up its mind about."""
        return {}


class PatternJudge(Judge):
    def __init__(self, pattern: Pattern) -> None:
        self._pattern = pattern

    def judge(self, node: Node, document: Document) -> Verdict:
        if is_wanted_image(node, document):
            return Verdict(True, 1.0)
        text = self._text_of(document)
        if text and self._pattern.found_in(text):
            return Verdict(True, 1.0)
        return Verdict(False, 0.0, follow=node.via == Via.SEED)

    def _text_of(self, document: Document) -> str | None:
        """Only the user's own choice narrows it, and never a guess at the main text."""
        from crawler_project.page.article import all_text, wording

        if document.is_html and outermost(document.tree, self.selectors.select):
            return wording(document, self.selectors)
        return all_text(document, self.selectors)


def is_wanted_image(node: Node, document: Document) -> bool:
    """An <img> has no text to judge, but is queued only from a relevant page."""
    return node.via == Via.IMAGE and document.media_type.startswith("image/")
