"""Orders a refresh, so that a small budget catches the most changes and forgets no page.

A page's urgency is the time since it was checked, times the root of its rate of change. The root
keeps quiet pages in the rotation (Kolobov and others, NeurIPS 2019).
"""

import math
from bisect import bisect_right
from collections.abc import Mapping
from datetime import UTC, datetime

from crawler_project.page.http_dates import http_date
from crawler_project.store.fetches import Visits
from crawler_project.store.store import Store

DAY = 86_400  # seconds
PRIOR = 90 * DAY  # every page counts as having changed once in this time more
UNDATED_AGE = 180 * DAY  # for which a page with no Last-Modified counts as unchanged
IMPORTANCE = 0.01  # the most that PageRank adds, so that it decides only among equals


def urgencies(store: Store, ranks: Mapping[int, float]) -> dict[int, float]:
    visits, changes = list(store.fetches.visits()), store.changes.counts()
    if not visits:
        return {}
    # Pages that one run has checked count as checked at once.
    runs = sorted(
        [min(v.first for v in visits), *(r.started_at for r in store.changes.refreshes())]
    )
    now, top = datetime.now(UTC), max(ranks.values(), default=0) or 1
    found = {}
    for page in visits:
        # One failure may be an outage. After more, it must not crowd out the pages that answer.
        last = page.tried if page.failures > 1 else page.checked
        waited = now - datetime.fromisoformat(runs[max(0, bisect_right(runs, last) - 1)])
        urgency = max(waited.total_seconds(), 1) * math.sqrt(_rate(page, changes.get(page.id, 0)))
        found[page.id] = urgency * (1 + IMPORTANCE * ranks.get(page.id, 0) / top)
    return found


def _rate(page: Visits, changes: int) -> float:
    first = datetime.fromisoformat(page.first)
    observed = (datetime.fromisoformat(page.checked) - first).total_seconds()
    return (changes + 1) / (observed + _age_at(first, page.modified) + PRIOR)


def _age_at(first: datetime, modified: str | None) -> float:
    moment = http_date(modified)
    return max(0.0, (first - moment).total_seconds()) if moment else UNDATED_AGE
