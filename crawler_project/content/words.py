"""Words in Chinese and English, folded so that the forms of one word meet."""

import re
import threading
import unicodedata
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import Stemmer

_K = TypeVar("_K")
_V = TypeVar("_V")

CJK = (
    "\u3005\u3007\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U00020000-\U000323af"
)
_LETTER = rf"[^\W_{CJK}]"
_SIGNS = rf"(?:\+\+|(?<!{_LETTER}{_LETTER})#)(?!{_LETTER}|[+#])|\+\+(?=\d)"  # of C++ and C#
WORD = re.compile(rf"[{CJK}]+|{_LETTER}+(?:{_SIGNS})?")  # a run of CJK characters, or a word
_IS_CJK = re.compile(f"[{CJK}]")
_CAMEL_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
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


class Memo(dict[_K, _V]):
    """A bounded cache whose hits cost no Python call."""

    def __init__(self, compute: Callable[[_K], _V], size: int = 200_000) -> None:
        self._compute, self._size = compute, size

    def __missing__(self, key: _K) -> _V:
        if len(self) >= self._size:
            self.clear()
        value = self[key] = self._compute(key)
        return value


def is_cjk(word: str) -> bool:
    return not word.isascii() and _IS_CJK.match(word) is not None


@cache
def converter(name: str) -> Any:
    import opencc

    return opencc.OpenCC(name)


def _fold_character(code: int) -> str:
    """One character for one, so that an offset in folded text holds in the original."""
    plain = unicodedata.normalize("NFKC", chr(code))
    plain = plain if len(plain) == 1 else chr(code)
    if is_cjk(plain):
        folded = converter("tw2s").convert(plain)
    else:
        folded = plain.lower()[:1]
        if folded < "\u0250":  # Latin letters lose their accents
            folded = unicodedata.normalize("NFD", folded)[0]
    return str(folded) if len(folded) == 1 else plain


_FOLDED = Memo(_fold_character)


def fold(text: str) -> str:
    """Lower case, plain width, no accents and Simplified Chinese, at the same length."""
    if not text.isascii():
        text = _NON_ASCII.sub(lambda run: run[0].translate(_FOLDED), text)
    return text.lower()


def split(text: str) -> list[str]:
    """Words and CJK runs, in their own case."""
    return WORD.findall(text if text.isascii() else unicodedata.normalize("NFKC", text))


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
