"""The learner's estimate of each remembered page, by which the crawl steers."""

import numpy as np

from crawler_project.topic.memory import Memory, Page
from crawler_project.topic.observation import Floats

# Log-odds for each signal at its full strength: with words, and with a model.
WEIGHTS = {
    "doubt": (-4.0, -3.2),
    "names the topic": (1.9, 1.9),
    "names all of it": (1.7, 0.0),
    "names it early": (1.4, 0.7),
    "means it": (0.0, 4.9),
    "cannot name it, in another script": (0.0, 1.4),
    "cannot name it, as there is none": (2.0, 1.7),
    "reads like the examples": (2.9, 2.0),
    "is named like the examples": (4.2, 3.9),
}
# In the second look, the first one's log-odds are one signal among these.
AMONG_OTHERS = {
    "doubt": (-1.7, -1.7),
    "first look": (0.8, 0.8),
    "is as like the relevant pages as they are": (1.2, 0.8),
    "is more like them than like the others": (1.8, 0.0),
    "is closest to relevant pages": (3.8, 1.5),
    "means what they do": (0.0, 4.5),
}
ROUNDS = 3

Signals = dict[str, Floats | float]


def first_look(memory: Memory, page: Page) -> float:
    """By what a page says, before it has been compared with any other."""
    own = chance(_weighed(memory, WEIGHTS, _own_signals(memory, [page])))
    return float(np.maximum(own, _dwells_on_it([page]))[0])


def rate(memory: Memory) -> Floats:
    """Sets and returns the relevance of each page."""
    examples, signals = memory.are_examples, _own_signals(memory, memory.pages)
    if examples.any():
        likeness = memory.similarity @ examples / examples.sum()
        signals["reads like the examples"] = likeness / (likeness + 0.1)
        signals["is named like the examples"] = memory.named_like_examples()[memory.own_slots]
    first, floor = (
        _weighed(memory, WEIGHTS, signals),
        np.maximum(examples, _dwells_on_it(memory.pages)),
    )
    ceiling = np.array([memory.marks.get(page.target.id, True) for page in memory.pages], float)
    relevance = np.clip(chance(first), examples, ceiling)
    for _ in range(ROUNDS):
        signals = _likeness(memory, relevance) | {"doubt": 1.0, "first look": first}
        relevance = np.clip(chance(_weighed(memory, AMONG_OTHERS, signals)), floor, ceiling)
    for page, value in zip(memory.pages, relevance.tolist(), strict=True):
        page.relevance = value
    return relevance


def _own_signals(memory: Memory, pages: list[Page]) -> Signals:
    at_all, whole, _, early = np.array([page.mentions for page in pages]).T
    signals: Signals = {
        "doubt": 1.0,
        "names the topic": at_all,
        "names all of it": whole,
        "names it early": early,
        "cannot name it, as there is none": float(not len(memory.wording.terms)),
    }
    if memory.topic_vector is not None:
        signals["means it"] = np.array([page.vector for page in pages]) @ memory.topic_vector
        is_foreign = np.array([page.is_foreign for page in pages])
        signals["cannot name it, in another script"] = is_foreign * (1 - at_all)
    return signals


def _dwells_on_it(pages: list[Page]) -> Floats:
    """A page that keeps naming the topic is relevant, however unlike the others it is."""
    _, _, often, early = np.array([page.mentions for page in pages]).T
    return chance(8 * often + 2 * early - 7)


def _likeness(memory: Memory, relevance: Floats) -> Signals:
    """Each page is left out of what it is compared with, or it would vouch for itself."""
    # Where no page names the topic often, those that do so most still show what it looks like.
    best = np.sort(relevance * (1 - memory.are_examples))[-4:].mean()
    standing = np.minimum(relevance / max(best, 0.4), 1)
    good, bad = standing**2, (1 - standing) ** 2
    like, unlike = (memory.similarity @ mix / (mix.sum() - mix + 0.3) for mix in (good, bad))
    typical = (good @ like + 0.02) / (good.sum() + 0.25)
    closeness = memory.similarity**2
    support = closeness * standing
    # One other page is too few: two that share a template are always each other's closest.
    close = (support.sum(axis=1) - support.max(axis=1) / 2) / (closeness.sum(axis=1) + 0.005)
    signals: Signals = {
        "is closest to relevant pages": (close * np.minimum(like / typical, 1)) ** 2,
        "is as like the relevant pages as they are": np.minimum(like / typical, 1.5),
        "is more like them than like the others": (like - unlike) / (like + unlike + 0.01),
    }
    if memory.encoder:
        vectors = np.array([page.vector for page in memory.pages]) - memory.targets.usual
        like, unlike = (
            (vectors @ (mix @ vectors) - mix * (vectors**2).sum(axis=1)) / (mix.sum() - mix + 0.5)
            for mix in (relevance**2, (1 - relevance) ** 2)
        )
        signals["means what they do"] = like - 0.7 * unlike
    return signals


def _weighed(memory: Memory, weights: dict[str, tuple[float, float]], signals: Signals) -> Floats:
    column = bool(memory.encoder)
    return np.asarray(sum(weights[name][column] * value for name, value in signals.items()))


def chance(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))
