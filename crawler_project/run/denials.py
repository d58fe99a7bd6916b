"""Counts the answers that suggest that a login has been lost."""

from collections.abc import Callable
from dataclasses import dataclass, field

from crawler_project.config.logins import Logins
from crawler_project.guards.walls import PERMANENT_REDIRECTS
from crawler_project.model import Node
from crawler_project.reasons import FORBIDDEN, Reason
from crawler_project.run.outcomes import Failed, Outcome, Redirected, Refused
from crawler_project.urls.address import parts_of


@dataclass
class Denials:
    _logins: Logins = field(default_factory=Logins)
    count: int = 0
    walls: int = 0  # those that asked for a login
    walled_areas: set[str] = field(default_factory=set)  # their first folders, up to two
    sent_away: list[int] = field(default_factory=list)  # the latest URLs with one same redirect
    latest: Node | None = None
    on_denial: Callable[[], None] = lambda: None
    _sent_to: str | None = None

    def observe(self, node: Node, outcome: Outcome) -> None:
        if outcome == Refused(Reason.LOGIN):
            self.walls += 1
            if len(self.walled_areas) < 2:
                self.walled_areas.add(parts_of(node.url)[0][0])
            self._add(node)
        elif not isinstance(outcome, Failed | Redirected) or not self._logins.cover(node.url):
            return
        elif outcome == Failed(FORBIDDEN) or self._is_sent_away_again(node, outcome):
            self._add(node)

    def _is_sent_away_again(self, node: Node, outcome: Outcome) -> bool:
        """Some sites send whoever is not logged in to their front page."""
        if not isinstance(outcome, Redirected) or outcome.status in PERMANENT_REDIRECTS:
            return False
        if outcome.url != self._sent_to:
            self._sent_to, self.sent_away = outcome.url, []
        self.sent_away.append(node.id)
        return len(self.sent_away) > 1

    def _add(self, node: Node) -> None:
        self.count += 1
        self.latest = node
        self.on_denial()
