"""Finds how a crawl's pages would say a Chinese phrase: 文件系统, where the query has 檔案系統."""

import math
from itertools import islice, product

from crawler_project.language import regional, words
from crawler_project.search.analysis import STRADDLING
from crawler_project.search.schema import phrase
from crawler_project.search.vocabulary import Vocabulary

MAX_WORDINGS = 64
MAX_RUN, MAX_PHRASE = 40, 8  # characters
CLEARLY = 0.5  # by how much another wording's mean log count must be higher


def as_the_pages_say(run: str, pages: Vocabulary) -> str | None:
    """This is None if the query's own wording is as common as any."""
    if len(run) > MAX_RUN:
        return None
    choices = ([part, *sorted(regional.other_words(part))] for part in regional.segment(run))
    # The whole run is converted too, since that goes by the longest phrase.
    wordings = {*map("".join, islice(product(*choices), MAX_WORDINGS)), *regional.other_words(run)}
    if 2 < len(run) <= MAX_PHRASE:
        found = {
            each: pages.count_matching(phrase(list(each))) for each in sorted({run, *wordings})
        }
        commonest = max(found, key=found.__getitem__)
        if found[commonest]:
            return commonest if found[commonest] > 2 * found[run] else None
    return _by_its_pairs(run, wordings, pages)


def _by_its_pairs(run: str, wordings: set[str], pages: Vocabulary) -> str | None:
    """No page has a whole sentence, so this goes by the pairs of characters that differ."""
    counts: dict[str, float] = {}
    for pair in {pair for wording in wordings for pair in words.bigrams(wording)}:
        counts[pair] = math.log1p(
            pages.count("extras", pair) + pages.count("extras", STRADDLING + pair)
        )

    def gain(wording: str) -> float:
        old, new = set(words.bigrams(run)), set(words.bigrams(wording))
        came, went = ([counts[pair] for pair in pairs] for pairs in (new - old, old - new))
        if not (came and went and all(came)):
            return 0
        is_nowhere = not all(went)  # no page has the query's own wording
        return is_nowhere + sum(came) / len(came) - sum(went) / len(went)

    best = max(sorted(wordings), key=gain)
    return best if gain(best) > CLEARLY else None
