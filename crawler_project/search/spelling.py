"""Finds what a word that matches nothing might have meant."""

from difflib import get_close_matches
from string import ascii_lowercase

import tantivy

COMPLETIONS = 5
MIN_PREFIX, MIN_TYPO, MAX_TYPO = 2, 4, 40


def completions(searcher: tantivy.Searcher, word: str) -> list[str]:
    found = searcher.terms_with_prefix("forms", word) if len(word) >= MIN_PREFIX else []
    return [form for form, _ in sorted(found, key=lambda pair: -pair[1])[:COMPLETIONS]]


def corrections(searcher: tantivy.Searcher, word: str) -> list[str]:
    """The commonest word one slip away, or else the closest that starts alike."""
    if not MIN_TYPO <= len(word) <= MAX_TYPO or not word.isalpha():
        return []
    counts = {edit: searcher.doc_freq("forms", edit) for edit in sorted(_edits(word))}
    if counts[best := max(counts, key=counts.__getitem__)]:
        return [best]
    alike = [form for form, _ in searcher.terms_with_prefix("forms", word[:2])]
    return get_close_matches(word, alike, n=1, cutoff=0.82)


def _edits(word: str) -> set[str]:
    edits = set()
    for i in range(len(word) + 1):
        head, tail = word[:i], word[i:]
        edits |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        edits |= {head + letter + rest for letter in ascii_lowercase for rest in (tail, tail[1:])}
    return edits
