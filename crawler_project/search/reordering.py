"""Says how near in meaning an English query is to the sections that its words have found."""

import re
from collections.abc import Sequence
from operator import mul

from crawler_project.language import words
from crawler_project.search.analysis import sequence_of
from crawler_project.search.matching import Matcher
from crawler_project.search.shown import Shown

OPENING = 400  # characters of a section
# The gains for the cosines of its opening and its name, and for how its name covers the query
WEIGHTS = (1.2, 0.4, 0.8)

_FIRST_SENTENCE = re.compile(r".{20,200}?[.!?](?=\s)|.{0,200}", re.DOTALL)


def gains(matcher: Matcher, sections: Sequence[Shown]) -> list[float]:
    from crawler_project.search.word_vectors import Texts

    texts = [matcher.stems]
    for shown in sections:
        text = shown.text.removeprefix(shown.heading)[:OPENING]
        sentence = _FIRST_SENTENCE.match(text)
        texts.append(_stems(f"{shown.title[:80]} {shown.heading[:80]} {text}"))
        texts.append(
            _stems(f"{shown.heading[:80] or shown.title} {sentence[0] if sentence else ''}")
        )
    cosines, coverage = Texts(texts).likeness(matcher.rarities())
    signals = cosines[::2], cosines[1::2], coverage[1::2]
    return [float(sum(map(mul, WEIGHTS, each))) for each in zip(*signals, strict=True)]


def _stems(text: str) -> list[str]:
    return [stem for stem in sequence_of(text) if stem not in words.STOP_WORDS]
