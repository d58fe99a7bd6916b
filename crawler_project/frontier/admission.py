"""Which URLs may join the queue."""

import logging
from dataclasses import dataclass, field

from crawler_project.model import Node, Via
from crawler_project.page.patterns import Pattern, SlowPatternError
from crawler_project.reasons import Reason
from crawler_project.urls.address import is_a_masked_email, is_image_address, path_of
from crawler_project.urls.scope import Scope

logger = logging.getLogger(__name__)

MAX_IMPORT_DEPTH = 20  # style sheets or modules that import one another


@dataclass
class Admission:
    scope: Scope = field(default_factory=Scope)
    max_depth: int | None = None
    allow: Pattern | None = None
    deny: Pattern | None = None
    images: bool = False
    max_length: int = 2083
    max_segments: int = 40
    obeys_nofollow: bool = True
    outside: bool = True  # whether a resource may be on another site

    def refusal(self, node: Node) -> Reason | None:
        """The first rule that turns a URL away. It depends on nothing but the node."""
        url = node.url
        if 0 < self.max_length < len(url):
            return Reason.URL_TOO_LONG
        if node.via == Via.SEED or node.is_sitemap:  # a site may keep its sitemaps anywhere
            return None
        if node.is_resource:
            return self._of_a_resource(node)
        if url not in self.scope:
            return Reason.SCOPE
        return self._by_address(url, node.via) or self._by_route(node)

    def _of_a_resource(self, node: Node) -> Reason | None:
        if not (self.outside or self.scope.has_host_of(node.url)):
            return Reason.SCOPE
        if node.depth > MAX_IMPORT_DEPTH:
            return Reason.DEPTH
        return self._by_patterns(node.url, None)

    def _by_address(self, url: str, via: int) -> Reason | None:
        path = path_of(url)
        if path == "/robots.txt":
            return Reason.NOT_A_PAGE
        if is_a_masked_email(url):
            return Reason.MASKED_EMAIL
        if 0 < self.max_segments < path.count("/"):
            return Reason.PATH_TOO_DEEP
        if not self.images and (via == Via.IMAGE or is_image_address(url)):
            return Reason.IMAGE
        return self._by_patterns(url, self.allow)

    def _by_patterns(self, url: str, allow: Pattern | None) -> Reason | None:
        try:
            if self.deny and self.deny.found_in(url):
                return Reason.DENY
            if allow and not allow.found_in(url):
                return Reason.ALLOW
        except SlowPatternError as error:
            logger.warning("%s", error)
            return Reason.SLOW_PATTERN
        return None

    def _by_route(self, node: Node) -> Reason | None:
        if node.via == Via.OFF_TOPIC or (node.via == Via.NOFOLLOW and self.obeys_nofollow):
            return Reason.NOFOLLOW if node.via == Via.NOFOLLOW else Reason.OFF_TOPIC
        if self.max_depth is not None and node.depth > self.max_depth:
            return Reason.DEPTH
        return None

    def describe(self) -> list[object]:
        """Changes whenever a verdict might, but for a change of seeds."""
        patterns = [pattern and pattern.source for pattern in (self.allow, self.deny)]
        rules: list[object] = [self.max_depth, *patterns, self.images]
        rules += [self.max_length, self.max_segments]
        return rules if self.outside else [*rules, Reason.SCOPE.value]
