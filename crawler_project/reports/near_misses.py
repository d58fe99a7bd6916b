"""What to show of a topic crawl that has saved nothing."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any, TypedDict

from crawler_project.language import words
from crawler_project.model import StoredPage
from crawler_project.store.store import Store

PAGES_SHOWN, WORDS_SHOWN, PAGES_READ = 5, 12, 100
WORDS_COMPARED = 20_000


class NearMisses(TypedDict):
    min_relevance: float
    pages: list[dict[str, Any]]  # each with `url`, `title` and `relevance`
    words: list[str]


def near_misses(store: Store) -> NearMisses:
    pages = store.pages.best_rejected(PAGES_READ)
    shown = [
        {"url": page.url, "title": page.reading.title, "relevance": page.relevance}
        for page in pages[:PAGES_SHOWN]
    ]
    typed = _words_in(store.notes.identity.get("topic") or "")
    suggested = _likest_first(_words_of_the_site(store, pages), typed)[:WORDS_SHOWN]
    return NearMisses(min_relevance=store.notes.min_relevance, pages=shown, words=suggested)


def _words_of_the_site(store: Store, pages: list[StoredPage]) -> list[str]:
    """These are the words of its titles and anchors, commonest first, less the site's own name."""
    titles = Counter(word for page in pages for word in _words_in(page.reading.title))
    site_name = {word for word, count in titles.items() if count > max(2, len(pages) / 2)}
    used = titles + _words_of_anchors(store, pages)
    return [word for word, _ in used.most_common(WORDS_COMPARED) if word not in site_name]


def _words_of_anchors(store: Store, pages: list[StoredPage]) -> Counter[str]:
    anchors = {text for row in store.links.of([page.id for page in pages]) for text in row.anchors}
    return Counter(word for anchor in anchors if "://" not in anchor for word in _words_in(anchor))


def _likest_first(used: list[str], typed: set[str]) -> list[str]:
    others = [word for word in used if word not in typed]
    if any(map(words.is_cjk, typed)):
        others.sort(key=lambda word: not words.is_cjk(word))
    alike = [near for word in sorted(typed) for near in get_close_matches(word, others, 2, 0.75)]
    return list(dict.fromkeys(alike + others))


def _words_in(text: str) -> set[str]:
    found: set[str] = set()
    for word in words.split(text.lower()):
        if words.is_cjk(word):
            found.update(_chinese_words(word))
        elif word.isalpha() and len(word) > 3:
            found.add(word)
    return found - words.STOP_WORDS - words.CHINESE_STOP_WORDS


def _chinese_words(run: str) -> Iterator[str]:
    """They are shown in the site's own script."""
    for part in words.segment(words.fold(run)):
        if len(part) > 1:
            yield run[: len(part)]
        run = run[len(part) :]
