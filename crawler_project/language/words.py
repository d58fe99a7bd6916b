"""Words in Chinese and English, folded so that the forms of one word meet."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

import regex
import Stemmer
from anyascii import anyascii

from crawler_project.language.memo import Memo

CJK = (
    "\u3005\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U00020000-\U000323af"
)
_PLAIN = "[A-Za-z0-9]"
_SIGNS = rf"(?:(?:\+\+|(?<!{_PLAIN}{_PLAIN})#)(?!{_PLAIN}|[+#])|\+\+(?=\d))?"  # of C++ and C#
_ASCII_WORD = re.compile(f"{_PLAIN}+{_SIGNS}")
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{CJK}]]"
_MARK = r"\p{M}\u200c\u200d"  # vowel signs and joiners belong to their word
_WORD = regex.compile(rf"(?V1)[{CJK}]+|{_LETTER}[{_LETTER}{_MARK}]*{_SIGNS}")
_IGNORED = regex.compile(r"\p{Default_Ignorable_Code_Point}+")
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}]\p{M}*)\p{Mn}")
_LATIN = regex.compile(r"(?V1)[\p{Latin}--\p{ASCII}]")
_IS_CJK = re.compile(f"[{CJK}]")
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
MAX_WORD = 64

STOP_WORDS = frozenset(
    """a about also an and any are as at be been being but by can could did do does for from had
    has have he her his how i if in into is it its may must my no not of on or our s she should so
    some such t than that the their them then there these they this those to was we were what when
    where which while who whom why will with would you your""".split()
)
CHINESE_STOP_WORDS = frozenset(
    """的 了 是 在 和 与 及 或 有 为 被 对 于 之 也 都 就 而 这 那 吗 呢 哪 谁 何 什么 哪里 哪个
    哪些 哪一 多少 怎么 怎样 如何 为什么 为何 一个 我们 可以""".split()
)


def is_cjk(word: str) -> bool:
    return not word.isascii() and _IS_CJK.match(word) is not None


@cache
def converter(name: str) -> Any:
    import opencc

    return opencc.OpenCC(name)


def _simplify(code: int) -> str:
    plain = unicodedata.normalize("NFKC", chr(code))
    simple = converter("tw2s").convert(plain)
    return str(simple) if len(simple) == 1 else chr(code)


def _without_accents(word: str) -> str:
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", _IGNORED.sub("", word)).casefold())
    # Normalisation leaves ø, ł and æ alone.
    return unicodedata.normalize("NFC", _LATIN.sub(lambda c: anyascii(c[0]).lower() or c[0], bare))


_SIMPLIFIED, _WITHOUT_ACCENTS = Memo(_simplify), Memo(_without_accents, 60_000)


def fold(word: str) -> str:
    """Lower case, plain width and no accents. A CJK run is Simplified, and keeps its length."""
    if word.isascii():
        return word.lower()
    return word.translate(_SIMPLIFIED) if is_cjk(word) else _WITHOUT_ACCENTS[word]


def split(text: str) -> list[str]:
    """Words and CJK runs, in their own case."""
    if text.isascii():
        return _ASCII_WORD.findall(text)
    found: list[str] = _WORD.findall(unicodedata.normalize("NFKC", _IGNORED.sub("", text)))
    return found


def matches(text: str) -> Iterator[re.Match[str] | regex.Match[str]]:
    """Each word as it stands in the text."""
    return (_ASCII_WORD if text.isascii() else _WORD).finditer(text)


class _Stemmers(threading.local):  # a stemmer must not be shared between threads
    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)


_STEMMERS = _Stemmers()


def stem(word: str) -> str:
    return str(_STEMMERS.english.stemWord(fold(word[:MAX_WORD])))


def camel_parts(word: str) -> list[str]:
    """`HashMap` gives Hash and Map. A plain word gives nothing."""
    parts = _CAMEL_PART.findall(word[:MAX_WORD]) if word.isascii() else []
    return parts if len(parts) > 1 and word[1:] not in (word[1:].lower(), word[1:].upper()) else []


def segment(run: str) -> list[str]:
    """The words of a folded CJK run."""
    import rjieba

    words: list[str] = rjieba.cut(run)
    return words


def bigrams(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(len(run) - 1)]
