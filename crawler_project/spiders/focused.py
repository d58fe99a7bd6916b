import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from crawler_project.config.arguments import Arguments, arguments_of
from crawler_project.config.config import Strategy
from crawler_project.config.seeds import seeds_from_text
from crawler_project.errors import UsageError
from crawler_project.orders.bfs import BreadthFirst
from crawler_project.orders.judges import PatternJudge
from crawler_project.page.patterns import Pattern
from crawler_project.spiders.base import DowserSpider

if TYPE_CHECKING:
    from crawler_project.embeddings.encoder import Encoder

MAX_PAGES = 100
PATTERN_DEPTH = 5
MIN_RELEVANCE = 0.5
MAX_EXAMPLES = 50

logger = logging.getLogger(__name__)


class FocusedSpider(DowserSpider):
    """Saves only relevant pages: those that match a `pattern`, or are about a `topic`."""

    name = "focused"
    strategy_arguments = arguments_of(name)

    def strategy(self, given: Arguments, settings: Mapping[str, Any]) -> Strategy:
        has_topic = bool(given.topic or given.examples)
        if has_topic == bool(given.pattern):
            raise UsageError(
                'focused needs either a topic (-a topic="volcanoes", or -a examples=URL) or a '
                "pattern (-a pattern=java), and not both."
            )
        if not given.pattern:
            return _by_topic(given, settings)
        for name in "model", "min_relevance":
            if getattr(given, name) is not None:
                raise UsageError(f"{name} goes with topic, not with pattern.")
        self.settings.set("DEPTH_PRIORITY", 1, "spider")
        matcher = Pattern("pattern", given.pattern, settings["PATTERN_TIMEOUT"], ignore_case=True)
        order, judge = BreadthFirst(settings), PatternJudge(matcher)
        return Strategy(order, judge, {"pattern": given.pattern}, MAX_PAGES, PATTERN_DEPTH)


def _by_topic(given: Arguments, settings: Mapping[str, Any]) -> Strategy:
    from crawler_project.topic.order import Topic

    topic, model = " ".join((given.topic or "").split()), given.model or "words"
    examples = seeds_from_text(given.examples, "examples") if given.examples else []
    if len(examples) > MAX_EXAMPLES:
        raise UsageError(f"examples takes at most {MAX_EXAMPLES} URLs.")
    min_relevance = MIN_RELEVANCE if given.min_relevance is None else given.min_relevance
    learner = Topic(settings, topic, _encoder(model, topic, settings), min_relevance)
    identity = {"topic": topic} if topic else {"example": examples[0].url}
    return Strategy(learner, learner, identity | {"model": model}, MAX_PAGES, examples=examples)


def _encoder(model: str, topic: str, settings: Mapping[str, Any]) -> "Encoder | None":
    if model == "words":
        return None
    from crawler_project.embeddings.encoder import load_encoder
    from crawler_project.language import words

    if model == "embeddings" and any(map(words.is_cjk, words.split(topic))):
        logger.warning("model=embeddings serves English only. Use -a model=multilingual.")
    return load_encoder(model, settings)
