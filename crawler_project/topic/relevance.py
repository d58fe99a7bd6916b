"""The chance that each kept page is on topic, and the pages whose marks would teach most.

The learner's estimates give a first opinion. Marks correct it by Gaussian process classification:
a mark that surprises it moves the pages that are like the marked one, and all others a little.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from crawler_project.orders.judges import SURE
from crawler_project.topic.bags import Bags
from crawler_project.topic.observation import Floats, Ints
from crawler_project.topic.pages import chance
from crawler_project.topic.profile import Profile

# Log-odds: a constant, and then the weights of the estimate's log-odds and of two contrasts
WITH_WORDS = (0.2, 0.6, 1.7, 1.3)
WITH_A_MODEL = (0.6, 0.9, 0.8, 0.8)
ENOUGH = 5  # other pages of each kind, with which the contrasts count in full
# How far marks may move all pages alike, and pages with the same text, opening and links
SHARED_VARIANCE, VARIANCES = 0.5, (10.0, 5.0, 5.0)
TRUST_VARIANCE = 0.1  # and how far they may scale the first opinion, which may be wrong
MARK_NOISE = 5.0  # the variance that one mark leaves of a page's log-odds
NEWTON_STEPS, DAMPING = 20, 0.7
SHORTLIST = 200  # the most doubtful pages, among which those to review are chosen
MAX_MARKS = 1000  # the latest ones teach; every mark decides its own page


def _evidence(estimate: Floats) -> Floats:
    """From 0 to 1. It sums squares, or a few doubtful pages would vouch for each other."""
    relevant, irrelevant = (sure.sum() - sure for sure in (estimate**2, (1 - estimate) ** 2))
    return np.asarray(np.minimum(np.minimum(relevant, irrelevant) / ENOUGH, 1))


class Model:
    """Pages are known by their places in the lists that it is given."""

    def __init__(
        self,
        estimates: Sequence[float],
        profiles: Sequence[Profile],
        links: Sequence[Sequence[int]],
        *,
        has_a_model: bool,
    ) -> None:
        text, opening = Bags(p.text for p in profiles), Bags(p.opening for p in profiles)
        linked = Bags([(target, 1) for target in set(targets)] for targets in links)
        self._spaces = list(zip(VARIANCES, (text, opening, linked), strict=True))
        estimate = np.clip(estimates, 0.003, 0.997)
        odds = np.log(estimate / (1 - estimate))
        signals = np.ones(len(odds)), odds, opening.contrast(estimate), linked.contrast(estimate)
        weighed = np.dot(WITH_A_MODEL if has_a_model else WITH_WORDS, signals)
        weighed = odds + _evidence(estimate) * (weighed - odds)
        # What the learner was sure of has been saved at once, and only a mark takes that back.
        self._prior: Floats = np.where(estimate >= SURE, np.maximum(weighed, odds), weighed)

    def relevance(self, marks: Mapping[int, bool]) -> Floats:
        teaching = np.array([*marks][-MAX_MARKS:], np.intp)
        pulls = np.zeros(len(self._prior))
        pulls[teaching] = self._pulls(teaching, np.array([marks[i] for i in teaching], float))
        moves = sum(variance * bags.likeness_to(pulls) for variance, bags in self._spaces)
        scale = 1 + TRUST_VARIANCE * (self._prior @ pulls)
        relevance = chance(scale * self._prior + SHARED_VARIANCE * pulls.sum() + moves)
        relevance[[*marks]] = [*marks.values()]
        return relevance

    def _covariance(self, pages: Ints) -> Floats:
        parts = (variance * bags.cosines_among(pages) for variance, bags in self._spaces)
        trust = TRUST_VARIANCE * np.outer(self._prior[pages], self._prior[pages])
        return np.asarray(SHARED_VARIANCE + trust + sum(parts))

    def _pulls(self, marked: Ints, answers: Floats) -> Floats:
        """At the solution, each is the difference between a mark and that page's new chance."""
        covariance, pulls = self._covariance(marked), np.zeros(len(marked))
        for _ in range(NEWTON_STEPS if len(marked) else 0):
            now = chance(self._prior[marked] + covariance @ pulls)
            curvature = np.eye(len(marked)) + (now * (1 - now))[:, None] * covariance
            pulls += DAMPING * np.linalg.solve(curvature, answers - now - pulls)
        return pulls

    def most_instructive(self, marks: Mapping[int, bool], count: int) -> list[int]:
        """Each is doubtful, like other doubtful pages, and unlike those before it."""
        relevance = self.relevance(marks)
        doubt = relevance * (1 - relevance)
        by_doubt = [i for i in np.argsort(-doubt, kind="stable").tolist() if i not in marks]
        known = [*marks][-SHORTLIST:]
        pages = np.array(known + by_doubt[:SHORTLIST], np.intp)
        covariance, doubt = self._covariance(pages), doubt[pages]
        is_open = np.ones(len(pages), bool)
        chosen: list[int] = []
        while is_open.any() and len(chosen) < len(known) + count:
            gain = doubt * (covariance**2 @ doubt) / (doubt * covariance.diagonal() + 1)
            is_new = len(chosen) >= len(known)
            best = int(np.where(is_open, gain, -1).argmax()) if is_new else len(chosen)
            explained = np.outer(covariance[best], covariance[best])
            covariance = covariance - explained / (covariance[best, best] + MARK_NOISE)
            is_open[best] = False
            chosen.append(int(pages[best]))
        return (chosen[len(known) :] + by_doubt[SHORTLIST:])[:count]
