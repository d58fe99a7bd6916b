"""The evidence that a page is about the topic, and that a link leads to it."""

import numpy as np

from crawler_project.orders.topic.lesson import TERMS, Floats, Ints
from crawler_project.orders.topic.memory import Memory, Page, Stack, window_sums
from crawler_project.orders.topic.wording import MENTIONS

Features = dict[str, Floats]

CONTEXTS_A_STEP = 6  # older pages whose link contexts are weighed again


def _sum(owners: Ints, values: Floats | None, size: int) -> Floats:
    return np.bincount(owners, values, size).astype(float, copy=False)


def own_features(memory: Memory, pages: list[Page]) -> Features:
    """What a page says by itself."""
    mentions = np.array([page.mentions for page in pages])
    features = {"base": np.ones(len(pages)), **dict(zip(MENTIONS, mentions.T, strict=True))}
    if memory.topic_vector is not None:
        features["meaning"] = np.array([page.vector for page in pages]) @ memory.topic_vector
    return features


def company_features(stack: Stack) -> Features:
    """Whether the pages that a page resembles, or is linked with, name the topic.

    These rest on mentions alone, so no wrong guess can feed on itself through them.
    """
    size, named = len(stack.mentions), stack.mentions[:, MENTIONS.index("named at all")]
    similar = stack.similarity - np.diag(stack.similarity.diagonal())
    steps = similar**2 / ((similar**2).sum(axis=1, keepdims=True) + 0.005)
    near = steps @ named
    ends, others = _neighbours(stack)
    overlap = similar @ named
    return {
        "nearest pages name the topic": near,
        "their nearest do too": steps @ (steps @ near),
        "like pages that name it": overlap / (np.sort(overlap)[-5:].mean() + 0.1),
        "more like them than the rest": overlap / (similar.sum(axis=1) + 0.1),
        "linked with pages that name it": _sum(ends, named[others], size)
        / (_sum(ends, None, size) + 1),
    }


def _neighbours(stack: Stack) -> tuple[Ints, Ints]:
    """The links between remembered pages, in both directions."""
    parents, children = stack.parent[stack.followed], stack.child_page[stack.followed]
    return np.append(parents, children), np.append(children, parents)


def peer_features(stack: Stack, relevance: Floats) -> Features:
    """How a page compares with the others, given a first idea of which are relevant.

    Each is left out of what it is compared with, or it would vouch for itself.
    """
    # Where no page names the topic often, those that do so most still show what it looks like.
    relative = np.minimum(relevance / max(np.sort(relevance)[-4:].mean(), 0.4), 1)
    size, good, bad = len(relevance), relative**2, (1 - relative) ** 2
    similar = stack.similarity - np.diag(stack.similarity.diagonal())
    like, unlike = (similar @ weight / (weight.sum() - weight + 0.3) for weight in (good, bad))
    close, mentions = similar**2, stack.mentions[:, MENTIONS.index("kindred words, dense")]
    typical = (good @ like + 0.02) / (good.sum() + 0.25)
    ends, others = _neighbours(stack)
    lift = relevance - relevance.mean()
    by_name = _sum(stack.names, lift[stack.name_page], TERMS)[stack.names] - lift[stack.name_page]
    by_name /= stack.name_counts + 1
    features = {
        "like relevant pages": np.sqrt(like),
        "more like them than others": (like - unlike) / (like + unlike + 0.01),
        "nearest pages are relevant": close @ relative / (close.sum(axis=1) + 0.01),
        "words predict relevance": lift - stack.precision @ lift / stack.precision.diagonal(),
        "as like them as they are": np.minimum(like / typical, 1.5),
        "like other pages": np.sqrt(unlike),
        "linked with relevant pages": _sum(ends, relative[others], size)
        / (_sum(ends, None, size) + 1),
        "named like relevant pages": np.tanh(_sum(stack.name_page, by_name, size)),
        "share of relevant pages": np.full(size, relevance.mean()),
        "has no peer": 1 / (1 + 2 * (good.sum() - good)) * mentions,
    }
    if stack.vectors.size:
        akin = stack.vectors @ stack.vectors.T
        np.fill_diagonal(akin, 0)
        for name, weight in ("relevant", good), ("other", bad):
            features[f"meaning of {name} pages"] = akin @ weight / (weight.sum() - weight + 0.3)
        nearest = np.maximum(akin, 0) ** 4
        features["nearest in meaning"] = nearest @ relevance / (nearest.sum(axis=1) + 0.02)
    return features


def link_features(stack: Stack, relevance: Floats) -> Features:
    return (
        _from_parents(stack, relevance)
        | _from_words(stack, relevance)
        | _from_meaning(stack, relevance)
    )


def _from_parents(stack: Stack, relevance: Floats) -> Features:
    size, pages = len(stack.memory.targets), len(relevance)
    parent, child, followed = stack.parent, stack.child, stack.followed
    votes = _sum(child, None, size)
    good = _sum(child, relevance[parent], size)
    # A parent is as good as its links have turned out to be, and so is a stretch of its links.
    results = relevance[stack.child_page[followed]]
    tried = _sum(parent[followed], None, pages)
    payoff = (_sum(parent[followed], results, pages) + 0.5 * relevance) / (tried + 2)
    outcome = np.zeros(len(child))
    outcome[followed] = results - 0.3
    beside = (
        np.convolve(outcome, [0.2, 0.4, 0.7, 1, 0, 1, 0.7, 0.4, 0.2])[4:-4]
        if len(child)
        else outcome
    )
    similar, sure = stack.similarity, relevance**2
    typical = similar @ sure / (similar @ sure).max(initial=1e-6)
    unusual = 1 / np.maximum(similar @ (1 - relevance), 1)
    degree = _sum(parent, None, pages)
    facts = stack.joined("edge_facts")

    def mean(values: Floats) -> Floats:
        return _sum(child, values, size) / np.maximum(votes, 1)

    return {
        "parents' relevance": good / (votes + 1),
        "relevant parents": np.log1p(good),
        "other parents": np.log1p(votes - good),
        "parents with few links": np.log1p(
            _sum(child, (10 * relevance / (degree + 5))[parent], size)
        ),
        "parents' other links": mean(payoff[parent]),
        "neighbouring links": np.tanh(_sum(child, beside, size) / np.sqrt(votes + 1)),
        "parents are typical": mean(typical[parent]),
        "parents are unusual": mean(unusual[parent]),
        "parents are spent": mean(np.log1p(tried - _sum(parent[followed], results, pages))[parent]),
        "parents name the topic": mean(stack.mentions[parent, MENTIONS.index("named at all")]),
        "topic in anchors": mean(facts[:, 0]),
        "topic near anchors": mean(facts[:, 1]),
        "topic near any anchor": np.tanh(_sum(child, facts[:, 1], size)),
        "common noun": mean(facts[:, 2]),
        "in the main text": mean(facts[:, 3]),
        "early in relevant pages": np.tanh(_sum(child, facts[:, 4] * relevance[parent], size)),
        "early in the page": mean(facts[:, 4]),
    }


def _from_words(stack: Stack, relevance: Floats) -> Features:
    memory, columns = stack.memory, stack.memory.columns
    size, good, bad = columns.size, relevance**2, (1 - relevance) ** 2
    mix = good / (good.sum() + 0.3) - bad / (bad.sum() + 1)
    profile = _sum(stack.terms, stack.weights * mix[stack.term_page], TERMS)
    profile /= profile.max() + 1e-6
    pull = stack.precision @ (relevance - relevance.mean())
    slope = _sum(stack.terms, stack.weights * pull[stack.term_page], TERMS)
    slope /= slope.max() + 1e-6
    fit = np.sqrt(np.maximum(profile, 0))
    _weigh_contexts(stack, fit)
    # Before there is a relevant page, the words around mentions of the topic show the way.
    related = _sum(stack.joined("nearby"), None, TERMS)[columns.terms]
    frequency = memory.frequency[columns.terms]
    lift = _sum(stack.names, (relevance - relevance.mean())[stack.name_page], TERMS)
    tried = _sum(stack.names, None, TERMS)[columns.terms]
    # A word that most links share, such as a folder's name, says nothing about one of them.
    telling = np.log(size / _sum(columns.terms, None, TERMS)[columns.terms]) + 0.1
    total = _sum(columns.owners, telling, size) + 1e-6
    votes = np.maximum(_sum(stack.child, None, size), 1)

    def mean(values: Floats) -> Floats:
        return _sum(columns.owners, values * telling, size) / total

    return {
        "topic in the address": columns.facts[:, 0],
        "topic at its end": columns.facts[:, 1],
        "a number": columns.facts[:, 2],
        "name fits the profile": mean(fit[columns.terms]),
        "name predicts relevance": mean(slope[columns.terms]),
        "name goes against it": mean(np.sqrt(np.maximum(-profile[columns.terms], 0))),
        "name is near the topic": mean(related / (frequency + 2)),
        "name is common": mean(np.sqrt(frequency / (memory.seen + 1))),
        "such names paid off": np.tanh(
            _sum(columns.owners, lift[columns.terms] / (tried + 2), size)
        ),
        "such names were tried": mean(tried / (tried + 2)),
        "context fits the profile": _sum(stack.child, stack.joined("context"), size) / votes,
    }


def _weigh_contexts(stack: Stack, fit: Floats) -> None:
    count, turn = len(stack.pages), stack.memory.seen * CONTEXTS_A_STEP
    due = {(turn + i) % count for i in range(CONTEXTS_A_STEP)}
    for i, page in enumerate(stack.pages):
        if page.context is None or i in due:
            page.context = window_sums(fit[page.tokens], page.places) / 5


def _from_meaning(stack: Stack, relevance: Floats) -> Features:
    topic = stack.memory.topic_vector
    if topic is None:
        return {}
    vectors, good, bad = stack.memory.columns.vectors, relevance**2, (1 - relevance) ** 2
    names = vectors[stack.own]
    # Ridge regression from the names of fetched pages to their relevance.
    gram = names @ names.T + np.eye(len(names))
    directions = {
        "means the topic": topic,
        "means what relevant pages do": good @ stack.vectors / (good.sum() + 0.5),
        "means what their names do": good @ names / (good.sum() + 0.5),
        "means what other names do": bad @ names / (bad.sum() + 0.5),
        "such meanings paid off": np.linalg.solve(gram, relevance - relevance.mean()) @ names,
    }
    scores = vectors @ np.array(list(directions.values()), dtype=np.float32).T
    return dict(zip(directions, scores.T.astype(float), strict=True))
