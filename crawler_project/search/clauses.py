"""The small tantivy queries from which a search is built, and how rare their terms are."""

import math

from tantivy import Query as Q

from crawler_project.language import regional, words
from crawler_project.search import analysis
from crawler_project.search.schema import FURNITURE, SCHEMA, all_of, any_of, phrase, term
from crawler_project.search.vocabulary import TEXT_FIELDS, Vocabulary


def with_term(text: str) -> Q:
    return any_of(term(field, text) for field in TEXT_FIELDS)


def with_chinese(word: str) -> Q:
    if len(word) < 3:
        return with_term(word)
    return all_of(
        any_of([with_term(p), with_term(analysis.STRADDLING + p)]) for p in words.bigrams(word)
    )


def in_order(text: str, fields: tuple[str, ...] = ("body", FURNITURE)) -> Q:
    terms = analysis.sequence_of(text)
    return any_of(phrase(terms, field) for field in fields)


def in_title(text: str) -> Q:
    """The title has each word of it. A Chinese one may be the other region's."""
    wanted = []
    for run in map(words.fold, words.split(text)):
        if not words.is_cjk(run):
            wanted.append(term("title", words.stem(run)))
            continue
        for word in regional.segment(run):
            wanted.append(any_of(map(_characters_in_title, {word, *regional.other_words(word)})))
    return all_of(wanted)


def _characters_in_title(word: str) -> Q:
    return all_of([term("title", character) for character in word])


def at_site(site: str) -> Q:
    if "/" not in site:
        return term("sites", site)
    host, path = (
        "".join(f"\\x{{{ord(c):x}}}" for c in part) for part in site[:300].partition("/")[::2]
    )
    return Q.regex_query(SCHEMA, "address", f"([-a-z0-9_.]*\\.)?{host}(:[0-9]+)?/{path}.*")


def rarity(vocabulary: Vocabulary, field: str, texts: tuple[str, ...]) -> float:
    """As tantivy's BM25 has it."""
    counts = (vocabulary.count(field, text) for text in texts)
    return sum(math.log(1 + (max(vocabulary.size - n, 0) + 0.5) / (n + 0.5)) for n in counts)
