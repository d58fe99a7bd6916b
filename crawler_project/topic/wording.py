"""The topic as it was typed, and how a page or a link names it."""

import re
from collections.abc import Collection
from itertools import islice, product
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from crawler_project.language import regional, words
from crawler_project.topic.observation import STEM_LENGTH, TERMS, Ints, term_id, terms

FIRST_WORDS = 25
KINDRED = 0.5  # what a word counts that only starts like one of the topic's
TITLED = 0.8  # a title that is just the topic counts as naming it this often
THROUGHOUT = 0.5  # of `whole`, with which a page uses all of the topic's words
MAX_VARIANTS = 16
SHORT_WORD = 2  # Chinese characters
_ALTERNATIVES = re.compile(r"\b(?:and|or)\b|[,;&/、，]|(?<=..)[和与與及或](?=..)", re.IGNORECASE)
# What a title may have beside its subject: a chapter's number, and the ending of 安全性
_TRIMMINGS = re.compile(
    r"^(?:第\s*\S{1,4}?\s*[章节節篇]|(?:chapter|part|章)\s+\w{1,4}\b)|(?<=\w\w)[性篇]$",
    re.IGNORECASE,
)
_SITE_NAME = re.compile(r"\s[-|–—·]\s|[_｜]")


class Mentions(NamedTuple):
    """Each is from 0 to 1."""

    at_all: float = 0.0  # any of its words, anywhere
    whole: float = 0.0  # all of them
    often: float = 0.0
    early: float = 0.0  # in its address, its title or its first words


class Wording:
    """`birds and bird song` has two alternatives. A page needs all the terms of one."""

    def __init__(self, topic: str) -> None:
        parts = [found for part in _ALTERNATIVES.split(topic) for found in _variants(part) if found]
        self.terms: Ints = np.array(sorted(set().union(*parts)), dtype=np.intp)
        self._alternatives = [(part, np.searchsorted(self.terms, list(part))) for part in parts]
        self._kin = {term_id(stem) for word in words.split(topic) for stem in _kindred(word)}
        self.is_chinese = any(map(words.is_cjk, words.split(topic)))
        self._heads = {term for part in _ALTERNATIVES.split(topic) for term in _heads_of(part)}
        self.strength = np.zeros(TERMS)  # of each term as a mention
        self.strength[list(self._kin)] = KINDRED
        self.strength[self.terms] = 1.0

    def share(self, found: Collection[int]) -> float:
        """How much of the topic these terms name."""
        shares = (len(part.intersection(found)) / len(part) for part, _ in self._alternatives)
        return max(shares, default=0.0) or (0.0 if self._kin.isdisjoint(found) else KINDRED)

    def mentions(self, tokens: Ints, title: str, in_address: float) -> Mentions:
        if not self._alternatives:
            return Mentions()
        label = max(self.share(terms(title)), in_address)
        found = self._in_text(tokens, label)
        subject = terms(_TRIMMINGS.sub("", _SITE_NAME.split(title)[0]))
        # In Chinese the last word is the subject, so a page called 安全 may be about 网络安全.
        uses_all_words = found.often > 0 and found.whole >= THROUGHOUT
        is_named = label == 1 or (uses_all_words and not self._heads.isdisjoint(subject))
        if is_named and subject and self.strength[subject].all():
            return found._replace(often=max(found.often, TITLED), early=1.0)
        return found._replace(early=1.0) if is_named else found

    def _in_text(self, tokens: Ints, label: float) -> Mentions:
        per_thousand = 1000 / (len(tokens) + 250)  # one mention in a short page is not dense
        named = tokens[self.strength[tokens] > 0]
        density = (named[:, None] == self.terms).sum(axis=0) * per_thousand
        faint, strong = density / (density + 1), density / (density + 8)
        whole = max(faint[part].mean() for _, part in self._alternatives)
        often = max(strong[part].prod() ** (1 / len(part)) for _, part in self._alternatives)
        any_word = len(named) * per_thousand
        at_all = max(whole, 0.7 * any_word / (any_word + 1), label)
        return Mentions(at_all, whole, often, max(label, self.share(tokens[:FIRST_WORDS].tolist())))


def _variants(phrase: str) -> list[set[int]]:
    """Its terms, and again with the other region's Chinese words."""
    choices: list[list[str]] = []
    for word in words.split(phrase):
        if not words.is_cjk(word):
            choices.append([word])
            continue
        parts = [half for part in regional.segment(words.fold(word)) for half in _halves(part)]
        if any(len(part) == 1 for part in parts):  # pages are read in pairs of characters
            parts = [words.fold(word)]
        choices += [[part, *sorted(regional.other_words(part))] for part in parts]
    variants = [" ".join(variant) for variant in islice(product(*choices), MAX_VARIANTS)]
    variants += sorted(regional.other_words(words.fold(phrase.strip())))  # such as 资安
    return [set(terms(variant)) for variant in variants[: 2 * MAX_VARIANTS]]


def _heads_of(phrase: str) -> list[int]:
    last = "".join(words.split(phrase)[-1:])
    if not last or not words.is_cjk(last):
        return []
    head = _halves(regional.segment(words.fold(last))[-1])[-1]
    return terms(" ".join([head, *regional.other_words(head)]))


def _halves(word: str) -> list[str]:
    """A compound such as 网络安全 is two words, which a page about it often has apart."""
    return [word[:SHORT_WORD], word[SHORT_WORD:]] if len(word) == 2 * SHORT_WORD else [word]


def _kindred(word: str) -> list[str]:
    """Stems that start as this word's does, so that "chemistry" meets "chemical" too."""
    stem = words.stem(word)[:STEM_LENGTH]
    if not stem.isascii() or len(stem) < 5 or word.lower() in words.STOP_WORDS:
        return []
    return [stem[:5], *(stem[:5] + letter for letter in ascii_lowercase)]
