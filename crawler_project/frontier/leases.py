"""What the frontier keeps in memory about a host, and about a URL that it has handed out."""

from dataclasses import dataclass, field
from typing import Any

from crawler_project.frontier.pace import Pace
from crawler_project.model import Fetch, Node, Turn


@dataclass(eq=False, slots=True)
class Host:
    id: int
    name: str
    pace: Pace
    queued: int = 0
    problem: str | None = None  # why it counts as down
    paused_by: "Lease | None" = None  # which is fetching its robots.txt
    leaving: bool = False  # it is being handed to another worker
    leases: set["Lease"] = field(default_factory=set)
    parked: list["Lease"] = field(default_factory=list)
    version: int = 0
    alarm: float = 0.0

    @property
    def is_quiet(self) -> bool:
        return not (self.leases or self.parked or self.pace.in_flight)


@dataclass(eq=False, slots=True)
class Lease:
    """A URL's turn, from leaving the queue to its outcome. It may take several requests."""

    node: Node
    host: Host
    turn: Turn
    is_open: bool = True
    slot_host: Host | None = None  # the host whose slot its request holds now
    # A busy machine can pause between these two. An answer is timed from the first and the delay
    # from the second, so that a pause shortens no wait.
    sending_at: float = 0.0
    sent_at: float | None = None
    contacted: bool = False  # its request got as far as the network
    private: bool = False  # and to a private address, so its page may lead to others
    answer: Fetch | None = None  # once one has come
    cut_by: str | None = None  # why its scripts have not brought all that they might
    is_skimmed: bool = False  # a check had no need of its body, which was not downloaded
    is_noise: bool = False  # what has changed always does, or only shows now that it is rendered
    next_request: Any = None  # its next request, while it is parked
    not_before: float = 0.0
