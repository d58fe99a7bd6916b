"""Learns which URL patterns of a host bring content, so that the others can go last."""

from dataclasses import dataclass, field

from crawler_project.guards.novelty import PROSE, Novelty
from crawler_project.guards.patterns import has_a_namespace, patterns_of

RICH = 0.6  # from this yield on, the order's own score decides
THIN = 0.4  # is that of a page with only figures, a picture or a few words
JUNK = 0.2  # below this, even a topic crawl puts a pattern off
UNTRIED = 0.5  # is that of a new pattern with a namespace, or more parameters than usual
FOR_A_PARAMETER = 0.01
UNTRUSTED = 0.5  # of its yield is left to a URL that no novel page links to
MEMORY = 8  # pages, over which a yield is averaged


@dataclass
class Average:
    pages: int = 0
    value: float = 0.0


@dataclass
class Yields:
    patterns: dict[str, Average] = field(default_factory=dict)
    parameters: int = 0  # the most that a rich page has needed

    def learn(self, url: str, value: float) -> None:
        for pattern in patterns_of(url):
            average = self.patterns.setdefault(pattern, Average())
            average.pages += 1
            average.value += (value - average.value) / min(average.pages, MEMORY)
        if average.pages > 1 and min(value, average.value) >= RICH:
            self.parameters = max(self.parameters, _parameters_of(url))

    def expected(self, url: str, *, is_trusted: bool) -> float:
        """This is from 0 to 1, in steps, so that a small change does not reorder the queue."""
        value = self._of_its_pattern(url)
        return value if is_trusted else round(UNTRUSTED * value, 2)

    def _of_its_pattern(self, url: str) -> float:
        parameters, patterns = _parameters_of(url), patterns_of(url)
        known = next(filter(None, map(self.patterns.get, patterns)), None)
        if known is None and parameters <= self.parameters and not has_a_namespace(patterns[0]):
            return 1.0
        if known and known.value >= RICH:
            return 1.0
        value = round(known.value, 1) if known else UNTRIED
        return round(max(0.0, value - FOR_A_PARAMETER * (1 + parameters)), 2)


def yield_of(novelty: Novelty) -> float:
    if not novelty.is_novel:
        return 0.0
    return THIN + (1 - THIN) * min(1.0, novelty.words / PROSE)


def _parameters_of(url: str) -> int:
    return url.partition("?")[2].count("=")
