"""What every crawl order is made of."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from crawler_project.messages import _
from crawler_project.model import Edge, Link, Node

if TYPE_CHECKING:
    from crawler_project.page.document import Document

Weight = tuple[int, float, str | None]  # a node's id, weight and memo


class Graph(Protocol):
    """The crawl so far, for an order that takes a wider look now and then."""

    def out_links(self) -> Iterable[tuple[int, Sequence[int]]]:
        """Each fetched page's id, with the ids that it links or redirects to within scope."""

    def waiting(self) -> Sequence[int]:
        """The ids of the queued URLs."""

    def reweigh(self, weights: Iterable[Weight]) -> list[int]:
        """Sets new weights, and returns the ids among them that are no longer queued."""

    def observations(self, after: int, most: int) -> Iterable[tuple[int, bytes]]:
        """The newest of what `visit` has returned, in any worker, with serial numbers."""

    def marks(self) -> dict[int, bool]:
        """By id, whether the user says that a page is relevant."""

    def document(self, id_: int) -> "Document | None":
        """A page that has been fetched and kept."""


class Order:
    """Scores queued URLs. The highest goes next, and ties go to the one found first.

    An order keeps what it knows in each node's `weight` and `memo`, and in `state`. These are
    stored with the crawl, so they survive a restart and are shared between workers.
    """

    name = ""  # of a built-in order, by which `why` finds it again
    rescores = True  # whether a link to a URL that is already queued can change its score
    seeds_first = True
    puts_off_below = 0.0  # URL patterns with a lower yield go last, whatever their score
    priority_scale = 1000  # Request.priority is an integer: the score times this

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.settings = settings
        self.state: dict[str, Any] = {}

    def start(self, node: Node) -> None:
        """Prepares a URL that no page leads to: a seed, or one from a sitemap."""

    def credit(self, page: Node, link: Link, target: Node) -> None:
        """Notes on `target`, which is still to be fetched, that `page` links to it."""

    def score(self, node: Node) -> float:
        return node.weight

    def explain(self, node: Node) -> dict[str, float]:
        """The score, part by part."""
        return {_("weight"): self.score(node)}

    def visit(self, page: Node, edges: Sequence[Edge], out_degree: int) -> bytes | None:
        """Takes in a fetched page. `out_degree` also counts its links to fetched pages."""
        for link, target in edges:
            self.credit(page, link, target)
        return None

    def catch_up(self, page: Node, edges: Sequence[Edge], out_degree: int) -> None:
        """A page that was taken in earlier has links that count only now, as a rule has changed."""
        for link, target in edges:
            self.credit(page, link, target)

    def forward(self, source: Node, target: Node) -> None:
        """`source` redirects to `target`, which is still to be fetched."""
        target.weight += source.weight

    def host_score(self, queued: int) -> float:
        """Outranks the scores of URLs when a host is chosen."""
        return 0.0

    def choices_at_once(self) -> float:
        """The most URLs of one host that should be in flight, chosen before any has answered."""
        return math.inf

    def revise(self, graph: Graph) -> None:
        """Called after each page has been stored."""


class ExplainedScores(Order):
    """An order that keeps a score's main parts in the node's memo."""

    def explain(self, node: Node) -> dict[str, float]:
        parts: dict[str, float] = json.loads(node.memo or "{}")
        return parts | {_("all else") if parts else "predicted": node.weight - sum(parts.values())}
