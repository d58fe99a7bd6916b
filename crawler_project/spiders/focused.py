import logging
from collections.abc import Mapping
from typing import Any

from crawler_project.config.arguments import Arguments
from crawler_project.config.config import Strategy
from crawler_project.config.parameters import arguments_of
from crawler_project.config.seeds import seeds_from_text
from crawler_project.embeddings import MODELS
from crawler_project.errors import UsageError
from crawler_project.orders.bfs import BreadthFirst
from crawler_project.orders.judges import PatternJudge
from crawler_project.page.patterns import Pattern
from crawler_project.spiders.base import DowserSpider

MAX_PAGES, PATTERN_DEPTH = 100, 5
MAX_EXAMPLES = 50

logger = logging.getLogger(__name__)


class FocusedSpider(DowserSpider):
    """Saves only relevant pages: those that match a `pattern`, or are about a `topic`."""

    name = "focused"
    strategy_arguments = arguments_of(name)

    def strategy(self, given: Arguments, settings: Mapping[str, Any]) -> Strategy:
        pattern, has_topic = given.text("pattern"), given.text("topic") or given.text("examples")
        if has_topic and not pattern:
            return _by_topic(given, settings)
        if has_topic or not pattern:
            raise UsageError(
                'focused needs either a topic (-a topic="volcanoes", or -a examples=URL) or a '
                "pattern (-a pattern=java), and not both."
            )
        for name in filter(given.text, ("model", "min_relevance")):
            raise UsageError(f"{name} goes with topic, not with pattern.")
        self.settings.set("DEPTH_PRIORITY", 1, "spider")
        matcher = Pattern("pattern", pattern, settings["PATTERN_TIMEOUT"], ignore_case=True)
        order, judge = BreadthFirst(settings), PatternJudge(matcher)
        return Strategy(order, judge, {"pattern": pattern}, MAX_PAGES, PATTERN_DEPTH)


def _by_topic(given: Arguments, settings: Mapping[str, Any]) -> Strategy:
    from crawler_project.language import words
    from crawler_project.topic.order import Topic

    topic, typed = " ".join((given.text("topic") or "").split()), given.text("examples")
    examples = seeds_from_text(typed, "examples") if typed else []
    if len(examples) > MAX_EXAMPLES:
        raise UsageError(f"examples takes at most {MAX_EXAMPLES} URLs.")
    model, encoder = given.choice("model", MODELS, None) or "words", None
    min_relevance = given.share("min_relevance", 0.5)
    if model != "words":
        from crawler_project.embeddings.encoder import load_encoder

        if model == "embeddings" and any(map(words.is_cjk, words.split(topic))):
            logger.warning("model=embeddings serves English only. Use -a model=multilingual.")
        encoder = load_encoder(model, settings)
    learner = Topic(settings, topic, encoder, min_relevance)
    identity = {"topic": topic} if topic else {"example": examples[0].url}
    return Strategy(learner, learner, identity | {"model": model}, MAX_PAGES, examples=examples)
