import random

from crawler_project.guards.novelty import phrases_in
from tests.support.site import prose


def test_punctuation_and_spacing_change_no_phrase():
    rng = random.Random(1)
    words = [*prose("phrases", 400).split(), *["a", "café", "3rd", "utf8", "爬虫"] * 20]
    rng.shuffle(words)
    plain = phrases_in(" ".join(words))
    assert len(plain) > 50
    for mark in ",", ". ", "\n\t", " — ":
        assert phrases_in(mark.join(words).upper()) == plain
