import logging
from collections.abc import Mapping
from typing import Any

from crawler_project.content import words
from crawler_project.content.patterns import Pattern
from crawler_project.errors import UsageError
from crawler_project.job.arguments import Arguments
from crawler_project.job.job import Strategy
from crawler_project.job.parameters import arguments_of
from crawler_project.orders.bfs import BreadthFirst
from crawler_project.orders.judges import PatternJudge
from crawler_project.spiders.base import DowserSpider

MAX_PAGES, PATTERN_DEPTH = 100, 5

logger = logging.getLogger(__name__)


class FocusedSpider(DowserSpider):
    """Saves only relevant pages: those that match a `pattern`, or are about a `topic`."""

    name = "focused"
    strategy_arguments = arguments_of(name)

    def strategy(self, given: Arguments, settings: Mapping[str, Any]) -> Strategy:
        pattern, topic = given.text("pattern"), given.text("topic")
        model = given.choice("model", ("words", "embeddings"), None)
        if topic and not pattern:
            return _by_topic(" ".join(topic.split()), model or "words", settings)
        if topic or not pattern:
            raise UsageError(
                'focused needs either a topic (-a topic="volcanoes") or a pattern '
                "(-a pattern=java), and not both."
            )
        if model:
            raise UsageError("model goes with topic, not with pattern.")
        self.settings.set("DEPTH_PRIORITY", 1, "spider")
        matcher = Pattern("pattern", pattern, settings["PATTERN_TIMEOUT"], ignore_case=True)
        order, judge = BreadthFirst(settings), PatternJudge(matcher)
        return Strategy(order, judge, {"pattern": pattern}, MAX_PAGES, PATTERN_DEPTH)


def _by_topic(topic: str, model: str, settings: Mapping[str, Any]) -> Strategy:
    from crawler_project.orders.topic.order import Topic

    encoder = None
    if model == "embeddings":
        from crawler_project.embeddings.encoder import load_encoder

        if any(map(words.is_cjk, words.split(topic))):
            logger.warning("model=embeddings serves English only. Use -a model=multilingual.")
        encoder = load_encoder(model, settings)
    learner = Topic(settings, topic, encoder)
    return Strategy(learner, learner, {"topic": topic, "model": model}, MAX_PAGES)
