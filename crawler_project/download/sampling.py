"""Learns where on a host rendering brings more, so that the rest is fetched plainly."""

import asyncio
from collections import defaultdict, deque
from dataclasses import dataclass, field

from crawler_project.guards.patterns import pattern_of

MISSES = 3  # renderings in a row that bring nothing, after which a pattern goes plainly
SHELL_MISSES = 10  # the same, for pages that look empty
FREE_SAMPLES = 4  # misses, up to which any new sort of cause is tried at once
GAP, GAP_GROWTH = 10, 6  # pages between two later samples, and its factor after each miss
REMEMBERED = 1000  # pages of a pattern, which are fetched again if it proves to need a browser
MAX_PATTERNS = 2000


@dataclass
class _Pattern:
    has_gained: bool = False
    misses: int = 0
    passed: deque[int] = field(default_factory=lambda: deque(maxlen=REMEMBERED))


class Sampler:
    """There is one for each host."""

    def __init__(self) -> None:
        self.turn = asyncio.Lock()  # a page waits for the verdict on a sample that is under way
        self._patterns: defaultdict[str, _Pattern] = defaultdict(_Pattern)
        self._tried: set[bytes] = set()  # causes that came to nothing
        self._on_trial: set[bytes] = set()
        self._misses = self._passed = 0

    def _of(self, url: str) -> _Pattern:
        if len(self._patterns) > MAX_PATTERNS:
            self._patterns.clear()
        return self._patterns[pattern_of(url)]

    def expects_a_gain(self, url: str, *, is_a_shell: bool) -> bool:
        pattern = self._of(url)
        if is_a_shell:
            return pattern.misses < SHELL_MISSES
        return pattern.has_gained and pattern.misses < MISSES

    def takes_a_sample(self, url: str, id_: int, causes: set[bytes]) -> bool:
        self._passed += 1
        pattern = self._of(url)
        is_new = not causes <= self._tried
        gap = GAP * GAP_GROWTH ** max(0, self._misses - 1)
        if (is_new and self._misses < FREE_SAMPLES) or self._passed >= gap:
            self._on_trial = causes
            self._passed = 0
            return True
        pattern.passed.append(id_)
        return False

    def learn(self, url: str, *, has_gained: bool, was_a_sample: bool) -> list[int]:
        """This gives the pages that were fetched plainly and should not have been."""
        pattern = self._of(url)
        if not has_gained:
            pattern.misses += 1
            if was_a_sample:
                self._misses += 1
                self._tried |= self._on_trial
            return []
        pattern.has_gained, pattern.misses = True, 0
        self._misses = 0 if was_a_sample else self._misses
        passed = list(pattern.passed)
        pattern.passed.clear()
        return passed
