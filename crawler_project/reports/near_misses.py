"""What to show of a topic crawl that has saved nothing."""

from collections import Counter
from difflib import get_close_matches
from typing import Any, TypedDict

from crawler_project.language import words
from crawler_project.store.store import Store

PAGES_SHOWN, WORDS_SHOWN, PAGES_READ = 5, 12, 100


class NearMisses(TypedDict):
    min_relevance: float
    pages: list[dict[str, Any]]  # each with `url`, `title` and `relevance`
    words: list[str]


def near_misses(store: Store) -> NearMisses:
    held = (store.pages.get(id_, held=True) for id_, _, _ in store.pages.held()[:PAGES_READ])
    pages = [page for page in held if page]
    titles = Counter(word for page in pages for word in _words_in(page.record.title))
    anchors = {text for row in store.links.of([page.id for page in pages]) for text in row.anchors}
    used = titles + Counter(
        word for anchor in anchors if "://" not in anchor for word in _words_in(anchor)
    )
    typed = _words_in(store.notes.identity.get("topic") or "")
    site_name = {word for word, count in titles.items() if count > max(2, len(pages) / 2)}
    others = [word for word, _ in used.most_common(20_000) if word not in typed | site_name]
    if any(map(words.is_cjk, typed)):
        others.sort(key=lambda word: not words.is_cjk(word))
    alike = [near for word in sorted(typed) for near in get_close_matches(word, others, 2, 0.75)]
    return NearMisses(
        min_relevance=store.notes.min_relevance,
        pages=[
            {"url": page.url, "title": page.record.title, "relevance": page.record.relevance}
            for page in pages[:PAGES_SHOWN]
        ],
        words=list(dict.fromkeys(alike + others))[:WORDS_SHOWN],
    )


def _words_in(text: str) -> set[str]:
    found = set()
    for word in words.split(text.lower()):
        if not words.is_cjk(word):
            found.update([word] * (word.isalpha() and len(word) > 3))
            continue
        for part in words.segment(words.fold(word)):  # but shown in the site's own script
            found.update([word[: len(part)]] * (len(part) > 1))
            word = word[len(part) :]
    return found - words.STOP_WORDS - words.CHINESE_STOP_WORDS
