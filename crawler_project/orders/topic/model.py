"""Weighs the evidence. benchmarks/fit_topic.py fits the weights, which hold for any topic."""

import json
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from crawler_project.orders.topic.features import (
    Features,
    company_features,
    link_features,
    own_features,
    peer_features,
)
from crawler_project.orders.topic.lesson import Floats
from crawler_project.orders.topic.memory import Memory, Stack

Weights = dict[str, dict[str, float]]

ROUNDS = ("third look", "fourth look")
# Set by hand: a page that keeps naming the topic is relevant, however unlike the others it is.
NAMES_IT = {"base": -5.0, "whole topic, dense": 6.0, "in the lead": 1.0, "in the title": 1.5}
GROUNDS = 3.0
WARM_AT = 3.0  # relevant pages, from which on there is a profile to go by


def load_weights(model: str) -> Weights:
    weights: Weights = json.loads((files(__package__) / "weights.json").read_bytes())[model]
    return weights


def choices_at_once(pages: int) -> int:
    """Early on, each page changes what is worth fetching next, so the crawl waits for it."""
    return 1 + pages // 100


def probability(features: Features, weights: dict[str, float]) -> Floats:
    total = sum(weight * features[name] for name, weight in weights.items())
    chance: Floats = 1 / (1 + np.exp(-np.clip(total, -30, 30)))
    return chance


def relevance_by(features: Features, weights: dict[str, float]) -> Floats:
    chance = probability(features, weights)
    if "their nearest do too" in features:  # pages that are merely alike prove nothing
        grounds = features["named at all"] + features["nearest pages name the topic"]
        chance *= np.minimum(GROUNDS * (grounds + features["their nearest do too"]), 1)
    return np.maximum(chance, probability(features, NAMES_IT))


@dataclass
class Assessment:
    """Every remembered page's relevance, and every known link's score."""

    relevance: Floats
    links: Features
    warmth: float
    link_weights: dict[str, float]
    scores: Floats

    def parts(self, slot: int) -> dict[str, float]:
        parts = {name: w * float(self.links[name][slot]) for name, w in self.link_weights.items()}
        return {name: round(part, 3) for name, part in parts.items() if abs(part) >= 0.05}


def assess(memory: Memory, weights: Weights) -> Assessment:
    stack = Stack(memory)
    own = own_features(memory, memory.pages)
    own |= company_features(stack)
    relevance = relevance_by(own, weights["second look"])
    for name in ROUNDS:
        relevance = relevance_by(own | peer_features(stack, relevance), weights[name])
    for page, value in zip(memory.pages, relevance.tolist(), strict=True):
        page.relevance = value
    links = link_features(stack, relevance)
    warmth = min(1.0, float(relevance @ relevance) / WARM_AT)
    cold, warm = weights["searching"], weights["harvesting"]
    mixed = {name: (1 - warmth) * cold[name] + warmth * warm[name] for name in warm}
    scores = np.zeros(len(memory.targets))
    for name, weight in mixed.items():
        scores += weight * links[name]
    return Assessment(relevance, links, warmth, mixed, scores)
