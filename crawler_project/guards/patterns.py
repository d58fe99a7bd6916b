"""Groups a host's URLs by how they look."""

import re
from collections.abc import Sequence
from urllib.parse import unquote_plus

from crawler_project.urls.address import parts_of

NAMED_FOLDERS = 3
UNQUOTINGS = 2  # a parameter may hold an address that has parameters of its own

WORD = re.compile(r"[a-z\d]+(?:[.,:]\d+)*|[^\x00-\x7f\s]+", re.ASCII)
has_a_digit = re.compile(r"\d").search
_NAMESPACE = re.compile(r"[^\W\d]{2,20}:(?=.)")
_is_a_keyword = re.compile(r"[a-z_-]{1,12}").fullmatch


def pattern_of(url: str) -> str:
    """This gives its first folders and the names of its parameters, as in `/docs/*?lang=*`."""
    segments, parameters = parts_of(url)
    return _pattern([*segments[:-1], "*"], dict.fromkeys(parameters, "*"))


def patterns_of(url: str) -> list[str]:
    """These are all the groups that it belongs to. The most telling comes first."""
    segments, parameters = parts_of(url)
    values = {name: _wildcard(value) for name, value in parameters.items()}
    patterns = [_pattern(segments, values)]
    if len(parameters) > 1:  # one of them may say what to show, as in `action=history`
        keywords = {name: value for name, value in parameters.items() if _is_a_keyword(value)}
        patterns.insert(0, _pattern(segments, values | keywords))
    elif len(segments) > 1 and _is_a_keyword(segments[-1]):
        patterns.append(f"/…/{segments[-1]}")
    return list(dict.fromkeys(patterns))


def _pattern(segments: Sequence[str], values: dict[str, str]) -> str:
    folders = ["*" if has_a_digit(name) else name[:40] for name in segments[:-1][:NAMED_FOLDERS]]
    query = "&".join(sorted({f"{_plain(name)}={value}" for name, value in values.items()}))
    return f"/{'/'.join([*folders, _wildcard(segments[-1])])}?{query}".removesuffix("?")


def has_a_namespace(pattern: str) -> bool:
    return ":" in pattern


def _plain(name: str) -> str:
    return re.sub(r"\d+", "*", name)


def _wildcard(name: str) -> str:
    namespace = _NAMESPACE.match(name)
    return f"{namespace[0]}*" if namespace else "*"


def path_pattern_of(url: str) -> str:
    """This has only its first folder, so that a trap cannot begin anew in each one below."""
    return _pattern([*parts_of(url)[0][:-1][:1], "*"], {})


def changed_parameters(page: str, link: str) -> list[str]:
    """These are the names to which the link gives a value that the page does not have."""
    if "?" not in link:
        return []
    own = parts_of(page)[1]
    changed = (name for name, value in parts_of(link)[1].items() if own.get(name) != value)
    return sorted(set(map(_plain, changed)))


def words_of(url: str) -> set[str]:
    """These are the words and numbers of its path and query, in any form that a page may echo."""
    forms = [url[url.index("/", 8) :]]
    for _ in range(UNQUOTINGS):
        forms.append(unquote_plus(forms[-1]))
    return set(WORD.findall(" ".join(forms).lower()))


def repeats_name_of(url: str, page: str) -> bool:
    """A view of a page, such as its history, has that page's name in its own address."""
    segments, parameters = parts_of(page)
    name = " ".join(parameters.values()) if parameters else segments[-1].removesuffix(".html")
    words = set(WORD.findall(name.lower()))
    return bool(words) and words <= words_of(url)


def repeats_a_folder(url: str) -> bool:
    segments = parts_of(url)[0]
    return len(set(segments)) < len(segments)
