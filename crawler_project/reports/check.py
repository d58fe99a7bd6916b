"""What a check has found: each link that is not fine, with all the places that have it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from crawler_project.model import Mention
from crawler_project.reasons import GUESSES, OVER_A_PAGE_LIMIT, Reason
from crawler_project.reports.status import read_status
from crawler_project.reports.verdicts import Ruling, Verdict, Verdicts
from crawler_project.store.store import Store
from crawler_project.urls.address import without_route

SOURCES_AT_ONCE = 200
# A link with such a reason would have been checked, had the check gone on.
LEFT_OVER = (Reason.NOT_REACHED, Reason.TOO_MANY_ASSETS, *GUESSES)


@dataclass
class Finding:
    url: str  # as the page has it
    verdict: Verdict
    reason: str
    detail: str | None
    ends_at: str | None  # if that is another address
    places: dict[tuple[str, str], None] = field(default_factory=dict)  # each a page and an anchor

    def as_json(self) -> dict[str, Any]:
        places = [{"url": url, "anchor": anchor} for url, anchor in self.places]
        return {
            "url": self.url,
            "verdict": self.verdict,
            "reason": self.reason,
            "linked_from": places,
        }


@dataclass
class Check:
    findings: list[Finding]  # the broken first, and then by reason
    fine: int  # distinct addresses
    outside: int  # those that were left out at the user's wish
    pages: int
    stopped: str | None
    pages_left: int  # queued, or not revisited
    skipped: int  # pages that were taken for junk
    read_in_part: dict[str, int]

    def count(self, verdict: Verdict) -> int:
        return sum(finding.verdict == verdict for finding in self.findings)

    @property
    def is_cut_short(self) -> bool:
        is_unfinished = self.stopped not in ("finished", "unreachable", "budget")
        has_cut_pages = not self.read_in_part.keys().isdisjoint(OVER_A_PAGE_LIMIT)
        has_left_overs = any(finding.reason in LEFT_OVER for finding in self.findings)
        return is_unfinished or has_cut_pages or has_left_overs or bool(self.pages_left)

    @property
    def has_passed(self) -> bool:
        return not (self.count(Verdict.BROKEN) or self.is_cut_short)


def read_check(store: Store, *, running: bool = False) -> Check:
    findings: dict[str, Finding] = {}
    others: dict[str, bool] = {}  # whether each is fine, or else left out
    verdicts = Verdicts(store)
    pages = store.referrals.live_pages(verdicts.began)
    for source, mention, ruling in _judged_mentions(store, verdicts, pages):
        address = mention.address
        if ruling.verdict == Verdict.FINE or ruling.reason == Reason.SCOPE:
            others[address] = ruling.verdict == Verdict.FINE
            continue
        if address not in findings:
            findings[address] = _finding(address, ruling)
        if source:
            findings[address].places[source, mention.anchor] = None
    status, fine = read_status(store, running=running), sum(others.values())
    not_revisited = status["refresh"].get("skipped", 0) if status["refresh"] else 0
    return Check(
        findings=sorted(findings.values(), key=lambda each: (each.verdict, each.reason, each.url)),
        fine=fine,
        outside=len(others) - fine,
        pages=len(pages),
        stopped=status["stopped"],
        pages_left=store.queries.pages_waiting() + not_revisited,
        skipped=status["skipped"],
        read_in_part=status["read_in_part"],
    )


def _finding(address: str, ruling: Ruling) -> Finding:
    end = ruling.end.url if ruling.end else None
    ends_at = None if end is None or without_route(end) == without_route(address) else end
    return Finding(address, ruling.verdict, str(ruling.reason), ruling.detail, ends_at)


def _judged_mentions(
    store: Store, verdicts: Verdicts, pages: list[int]
) -> Iterator[tuple[str, Mention, Ruling]]:
    """These are those of the pages, and then those of the style sheets that pages use."""
    for id_, url, source in store.queries.starting_points():
        mention = Mention(id_, url, "")
        yield source, mention, verdicts.on(mention)
    waiting, seen = deque(pages), set(pages)
    while waiting:
        batch = [waiting.popleft() for _ in range(min(SOURCES_AT_ONCE, len(waiting)))]
        urls = store.queries.addresses(batch)
        for id_, mentions in store.referrals.mentions(batch):
            for mention in mentions:
                ruling = verdicts.on(mention)
                yield urls[id_], mention, ruling
                is_shown = mention.is_asset and ruling.verdict == Verdict.FINE
                if is_shown and ruling.end and ruling.end.id not in seen:
                    seen.add(ruling.end.id)
                    waiting.append(ruling.end.id)
