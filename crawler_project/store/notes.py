"""A crawl's small facts. Each is a row of the `meta` table."""

from dataclasses import dataclass, field
from typing import Any, Literal, NotRequired, TypedDict

Tally = Literal["fetched", "new", "changed", "unchanged", "gone", "failed"]
CHANGES: tuple[Tally, ...] = ("new", "changed", "unchanged", "gone", "failed")


class Round(TypedDict):
    """A refresh: one more pass over what has been fetched, with its own budget and tally."""

    running: bool
    fetched: int
    new: int
    changed: int
    unchanged: int
    gone: int
    failed: int
    skipped: NotRequired[int]  # saved pages that its budget did not reach


class Command(TypedDict):
    """What the latest run was given."""

    spider: str
    arguments: dict[str, str]
    settings: dict[str, str]
    withheld: list[str]  # the names of those that are not in it
    remark: NotRequired[str]  # for `resume` to pass on


@dataclass
class Notes:
    identity: dict[str, Any] = field(default_factory=dict)
    uuid: str | None = None
    copy_of: str | None = None  # the uuid of the shared crawl that this folder copies
    sample_port: int = 0

    fetched: int = 0
    revision: int = 0  # rises with each outcome
    observations: int = 0
    rated: int = 0  # the observations that there were when all rejected pages were last rated
    examples: dict[str, int] = field(default_factory=dict)  # those that have come, with their ids
    order: dict[str, Any] = field(default_factory=dict)  # the order's own state
    refresh: Round | None = None
    new_links: int = 0  # that it has fetched beyond its budget
    assets: int = 0  # those that have been asked for
    referrals: list[bool] = field(default_factory=list)  # what its pages have been read for
    listing: int | str | None = None  # the size of pages.jsonl, or "open", or None if it is stale

    # Of the latest run
    command: Command | None = None
    max_pages: int | None = None
    max_depth: int | None = None
    keep_versions: int = 0  # 0 is all
    min_relevance: float = 0.5
    stopped: str | None = None
    rules: dict[str, Any] | None = None
    selectors: dict[str, Any] = field(default_factory=dict)  # the fields of `Selectors`
    accepted: list[int] | None = None  # in a check: the statuses that count as fine
    extracted: list[str] = field(default_factory=list)  # the fields that `extract` has given
    extract_code: str | None = None  # a hash of its file, when the saved pages went through it
    no_browser: str | None = None  # why it could not render
    render_steps: int | None = None
    page_limits: list[int] | None = None
    tracking_parameters: list[str] = field(default_factory=lambda: ["utm_*"])
    obeys_noindex: bool = True
    max_hops: int | None = None
    order_name: str | None = None
    order_settings: dict[str, Any] = field(default_factory=dict)
    depth_priority: float = 0

    @property
    def round(self) -> Round | None:
        return self.refresh if self.refresh and self.refresh["running"] else None

    @property
    def is_a_check(self) -> bool:
        return self.accepted is not None

    @property
    def budget_used(self) -> int:
        return self.round["fetched"] if self.round else self.fetched
