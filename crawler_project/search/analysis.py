"""Turns text into the terms that the index holds."""

import re
from itertools import pairwise
from typing import NamedTuple

from crawler_project.language import words
from crawler_project.language.memo import Memo

# Names such as std::vector, os.path and pg_dump, which mean more than their parts.
COMPOUND = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]++(?:(?:::|[._])[A-Za-z0-9]++)+")
# Operators, flags and starred names, which are terms as they are spelt
SYMBOL = re.compile(
    r"(?<![\w-])--?[A-Za-z][\w-]{0,40}|(?<![\w*])\*\*?[A-Za-z_]\w{0,40}|"
    r"(?<![-:=<>!*/&|+%^~@?#])[-:=<>!*/&|+%^~@?#]{2,3}(?![-:=<>!*/&|+%^~@?#])|"
    r"(?<![^\s(])[=<>!*/&|+%^~@#](?![^\s),.])",
    re.ASCII,
)
# People write Wi-Fi, and a model's name such as VHF40-B2, with its hyphens or without.
HYPHENATED = re.compile(r"(?<![\w-])(?=[\d-]{0,40}[A-Za-z])[^\W_]++(?:-[^\W_]++)+", re.ASCII)
STRADDLING = "|"
JOINTS = ("::", ".", "_")
_JOINT = re.compile(f"({'|'.join(map(re.escape, JOINTS))})")
_TITLE_BREAK = re.compile(r"\s[-–—|·:]+\s|\s?[(（|｜]|:\s|：")
_NUMBERING = re.compile(r"^\s*(?:[A-Z]\.)?(?:\d+\.)+\d*\s")
_HAS_CJK = re.compile(f"[{words.CJK}]").search
_WRAPPED = re.compile(f"(?<=[{words.CJK}]) (?=[{words.CJK}])")


class Terms(NamedTuple):
    """Each is a string of terms parted by spaces."""

    sequence: str  # stems and single CJK characters, in order, for phrases
    extras: str  # CJK words and bigrams, the parts of camel case, joined names and symbols
    forms: str  # the words as they are spelt, for prefixes and typos

    @property
    def all(self) -> str:
        return f"{self.sequence} {self.extras}"


def _in_sequence(word: str) -> str:
    return " ".join(words.fold(word)) if words.is_cjk(word) else words.stem(word)


def _extras(word: str) -> str:
    if not words.is_cjk(word):
        return " ".join(map(words.stem, words.camel_parts(word)))
    run = words.fold(word)
    parts = words.segment(run)
    return " ".join([*pairs_of(run, parts), *(part for part in parts if len(part) > 1)])


def pairs_of(run: str, parts: list[str]) -> list[str]:
    """Its bigrams. One that straddles two words is marked, since it is no word itself."""
    pairs, end = words.bigrams(run), 0
    for first, second in pairwise(parts):
        end += len(first)
        if len(first) + len(second) > 2:  # lone characters may be a name that is not known
            pairs[end - 1] = STRADDLING + pairs[end - 1]
    return pairs


def _form(word: str) -> str:
    is_plain = 2 < len(word) <= words.MAX_WORD and not words.is_cjk(word) and not word.isdigit()
    return words.fold(word) if is_plain else ""


def joined_pairs(compound: str) -> list[str]:
    """`a.b::c` gives `a.b` and `b::c`, so any stretch of a long name can be found."""
    parts = _JOINT.split(compound[:200].lower())
    return ["".join(parts[i : i + 3]) for i in range(0, len(parts) - 2, 2)]


def symbol_term(symbol: str) -> str:
    return f"~{symbol}"


def without_hyphens(name: str) -> str:
    return words.stem(name.replace("-", ""))


def _punctuated_terms(chunk: str) -> list[str]:
    found = [pair for compound in COMPOUND.findall(chunk) for pair in joined_pairs(compound)]
    return [
        *found,
        *map(symbol_term, SYMBOL.findall(chunk)),
        *map(without_hyphens, HYPHENATED.findall(chunk)),
    ]


def _analyse_chunk(chunk: str) -> Terms:
    found = words.split(chunk)
    pairs = [] if chunk.isalnum() else _punctuated_terms(chunk)
    return Terms(
        " ".join(map(_SEQUENCE.__getitem__, found)),
        " ".join([*filter(None, map(_EXTRAS.__getitem__, found)), *pairs]),
        " ".join(map(_FORMS.__getitem__, found)),
    )


_SEQUENCE, _EXTRAS, _FORMS = (Memo(f, 60_000) for f in (_in_sequence, _extras, _form))
_CHUNKS = Memo(_analyse_chunk, 60_000)  # most of what stands between two spaces recurs


def analyse(text: str) -> Terms:
    # A line break in the source of a Chinese page shows as a space inside a word.
    chunks = (_WRAPPED.sub("", text) if _HAS_CJK(text) else text).split()
    if not chunks:
        return Terms("", "", "")
    sequence, extras, forms = zip(*map(_CHUNKS.__getitem__, chunks), strict=True)
    return Terms(" ".join(sequence), " ".join(filter(None, extras)), " ".join(set(forms)))


def sequence_of(text: str) -> list[str]:
    """The `sequence` that `analyse` gives, without the cost of the other terms."""
    return " ".join(map(_SEQUENCE.__getitem__, words.split(text))).split()


def name_key(text: str) -> str:
    found = list(map(words.fold, words.split(text[:200])))
    if found[:1] == ["the"]:
        del found[0]
    return ("_" if text.startswith("_") else "") + "".join(found)


def names_in_title(title: str) -> set[str]:
    """What a page is called: its title, with and without the site's name and its own number."""
    title = _NUMBERING.sub("", title)
    return {name_key(title), name_key(_TITLE_BREAK.split(title, maxsplit=1)[0])} - {""}


def spelling_key(text: str) -> str:
    """Tells `Path` from `path`."""
    return "=" + "".join(text.removesuffix("()").split())[:200]


def _name_in(heading: str) -> tuple[str, str]:
    """`os.stat` and `stat`, in `class os.stat(path)`."""
    name = heading.partition("(")[0].strip()
    if "(" in heading and " (" not in heading and name[:1].islower():
        name = name.rpartition(" ")[2]
    return name, name.replace("::", ".").rpartition(".")[2]


def qualified_name(heading: str, anchor: str) -> str:
    """`dict.get`, for `get(key)` at `#dict.get`: the anchor has the class that the text lacks."""
    (name, last), place = _name_in(heading), anchor.partition("(")[0]
    return place if last and place.endswith(f".{last}") and place != name else ""


def names_of_section(heading: str, anchor: str, page: set[str]) -> tuple[set[str], set[str]]:
    """Its full names, and its short ones."""
    plain = _NUMBERING.sub("", heading)
    name, last = _name_in(plain)
    own = name_key(last)
    full = {name_key(plain), name_key(name), *(key + own for key in page if own)}
    place = qualified_name(plain, anchor) or name
    if "." in place:
        full = {name_key(place), name_key(".".join(place.split(".")[-2:]))}
    return full - {""}, {own, spelling_key(last), spelling_key(name)} - {"", "="}
