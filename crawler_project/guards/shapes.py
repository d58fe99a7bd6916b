"""Tells the fixed words of a site's addresses from its names and numbers, by how they vary."""

import re
from collections import Counter

from crawler_project.urls.address import parts_of

FEW_SEGMENTS, FEW_VALUES = 16, 32  # a place with no more than this holds fixed words
COMMON, COMMON_SHARE = 20, 0.05  # and so is a value that many of a place's URLs have
MAX_VALUES, MAX_PLACES = 200, 2000
FEW_VIEWS = 3
NAMED_LEVELS = 3

_DIGIT = re.compile(r"\d")
# A revision's, whole or cut short. A record's id has 24 or 32 digits, or is a UUID.
_HASH = re.compile(
    r"(?<![\da-z])(?<!-[\da-f]{4}-)(?=\d*[a-f])(?=[a-f]*\d)(?:[\da-f]{7,20}|[\da-f]{40,})"
    r"(?![\da-z]|-[\da-f]{4}-)"
)
_TOKEN = re.compile(r"(?<=[/=(])(?=[\w-]*\d)(?=[\w-]*[a-zA-Z]|\d{9})[\w-]{8,}(?=[/&;?)]|$)")
_PREFIX = re.compile(r"[^\W\d]{2,20}:(?=.)")


def is_file(url: str) -> bool:
    """It looks like a file on a disk, and there are only so many of those."""
    return url.endswith((".html", ".htm")) and "?" not in url


class Shapes:
    """One host's. `places` counts the values at each place, and their total under "/"."""

    def __init__(self, places: dict[str, dict[str, int]]) -> None:
        self.places = places

    def learn(self, urls: list[str]) -> list[list[str]]:
        """Takes in new URLs, and gives their traits."""
        parts = [parts_of(url) for url in urls]
        for part in parts:
            self._traits(*part, learn=True)
        return [self._traits(*part, learn=False) for part in parts]

    def traits(self, url: str) -> list[str]:
        """What it shares with other URLs: folders, parameters, its outline and last its shape."""
        return self._traits(*parts_of(url), learn=False)

    def _traits(self, segments: list[str], parameters: dict[str, str], *, learn: bool) -> list[str]:
        path, traits = "", []
        if len(segments) > NAMED_LEVELS + 1:
            segments = [*segments[:NAMED_LEVELS], "…", segments[-1]]
        for segment in segments:
            path += f"/{self._word(path, segment, learn)}"
            traits.append(f"{path}/…")
        pairs = []
        for name, value in sorted(parameters.items()):
            name = _DIGIT.sub("", name)
            # The first page of a text is a copy of it, and says nothing about the later ones.
            is_first = value in ("0", "1") and ("*" in path or len(parameters) > 1)
            pairs.append(f"{name}={value if is_first else self._word(f'?{name}', value, learn)}")
        outline = f"{'/…' * len(segments)}?{'&'.join(pair.partition('=')[0] for pair in pairs)}"
        shape = f"{path}?{'&'.join(pairs)}".rstrip("?")
        return [*traits, *(f"?…{pair}" for pair in pairs), outline, shape]

    def _word(self, place: str, value: str, learn: bool) -> str:
        is_name = len(value) > 40 or _DIGIT.search(value)
        counts = self.places.get(place)
        if learn and not is_name and (counts or len(self.places) < MAX_PLACES):
            counts = counts or self.places.setdefault(place, {"/": 0})
            counts["/"] += 1
            if value in counts or len(counts) < MAX_VALUES:
                counts[value] = counts.get(value, 0) + 1
        prefix = _PREFIX.match(value)  # as a wiki's namespace
        if counts and not is_name:
            is_common = counts.get(value, 0) >= max(COMMON, counts["/"] * COMMON_SHARE)
            if is_common or (
                len(counts) <= (FEW_VALUES if place[:1] == "?" else FEW_SEGMENTS) and not prefix
            ):
                return value
        return f"{prefix[0]}*" if prefix else "*"


def is_revision(url: str) -> bool:
    return bool(_HASH.search(url, url.index("/", 8)))


def without_tokens(url: str) -> str:
    start = url.index("/", 8)
    return url[:start] + _TOKEN.sub("", url[start:])


def is_nameless(url: str, shape: str) -> bool:
    return all(map(_HASH.search, names_in(url, shape) or ["name"]))


def names_in(url: str, shape: str) -> set[str]:
    """What an address is about: its values that vary, or else its last word."""
    segments, parameters = parts_of(url)
    names = [value for name, value in parameters.items() if f"{name}=*" in shape]
    if shape.partition("?")[0].endswith("*") or not parameters:
        names.append(segments[-1])
    names = (
        [name for name in names if not _HASH.search(name)] or names or [*parameters.values()][:1]
    )
    return set(map(_plain, names)) - {""}


def echoes(page: str, shape: str, links: list[tuple[str, list[str]]]) -> list[bool]:
    """Which of a page's links, each with its traits, name the page or an earlier link again."""
    own, (path, parameters) = names_in(page, shape), parts_of(page)
    counts = Counter(trait for _, traits in links for trait in traits[-2:])
    earlier, found = dict[str, str](), []
    for url, (*_, outline, kind) in links:
        segments, given = parts_of(url)
        is_below = not given and segments[:-1] == path  # which is as often a page of its own
        is_named = not (is_below or own.isdisjoint(map(_plain, [*segments[-2:], *given.values()])))
        is_varied = segments == path and len(given) > len(parameters)
        names = [
            name for name in names_in(url, kind) if not (name.isdigit() or name in kind.lower())
        ]
        firsts = [earlier.setdefault(name, kind) for name in names]
        # A page offers each view of itself once or twice. More links that are alike are a list.
        is_own = (is_named and counts[kind] <= FEW_VIEWS) or is_varied
        is_own &= counts[outline] <= 3 * FEW_VIEWS
        found.append(is_own or (bool(firsts) and kind not in firsts))
    return found


def _plain(name: str) -> str:
    return name.lower().replace("_", " ").replace("/", ":").rpartition(":")[2]
