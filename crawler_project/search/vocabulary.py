"""The terms of all the crawls that are searched, and what a word that is in none might mean."""

from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from functools import partial
from string import ascii_lowercase
from typing import Any

import tantivy

from crawler_project.language import words
from crawler_project.search.analysis import JOINTS
from crawler_project.search.schema import FURNITURE

TEXT_FIELDS = ("body", "extras", "title", "anchors", FURNITURE)
COMPLETIONS = 5
MIN_PREFIX, MIN_TYPO, MAX_TYPO = 2, 4, 40


class Vocabulary:
    def __init__(self, searchers: Sequence[tantivy.Searcher]) -> None:
        self._searchers = searchers
        self.size = sum(searcher.num_docs for searcher in searchers)

    def count(self, field: str, term: str) -> int:
        return sum(searcher.doc_freq(field, term) for searcher in self._searchers)

    def has(self, term: str) -> bool:
        return any(self.count(field, term) for field in TEXT_FIELDS)

    def matches(self, query: tantivy.Query) -> bool:
        return any(searcher.search(query, 1, count=False).hits for searcher in self._searchers)

    def count_matching(self, query: tantivy.Query) -> int:
        results: list[Any] = [searcher.search(query, 1) for searcher in self._searchers]
        return sum(result.count for result in results)

    def completions(self, word: str) -> list[str]:
        found = self._starting(word).most_common(COMPLETIONS) if len(word) >= MIN_PREFIX else []
        return [form for form, _ in found]

    def corrections(self, word: str) -> list[str]:
        """The commonest word one slip away, or else the closest that starts alike."""
        if not MIN_TYPO <= len(word) <= MAX_TYPO or not word.isalpha():
            return []
        counts = {edit: self.count("forms", edit) for edit in sorted(_edits(word))}
        best = max(counts, key=counts.__getitem__)
        if counts[best]:
            return [best]
        return get_close_matches(word, self._starting(word[:2]), n=1, cutoff=0.82)

    def with_its_joint(self, word: str) -> str | None:
        """`nodejs` gives `node.js`, unless some page has the word or one that starts with it."""
        is_plain = MIN_TYPO <= len(word) <= MAX_TYPO and word.isalnum() and not word.isdigit()
        if not is_plain or self.has(words.stem(word)):
            return None
        names = [word[:i] + joint + word[i:] for i in range(1, len(word)) for joint in JOINTS]
        best = max(names, key=partial(self.count, "extras"))
        return best if self.count("extras", best) and not self.completions(word) else None

    def _starting(self, prefix: str) -> Counter[str]:
        found = (Counter(dict(s.terms_with_prefix("forms", prefix))) for s in self._searchers)
        return sum(found, Counter())


def _edits(word: str) -> set[str]:
    edits = set()
    for i in range(len(word) + 1):
        head, tail = word[:i], word[i:]
        edits |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        edits |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    return edits
