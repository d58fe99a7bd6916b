"""What has changed: in one refresh, or since some moment."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from crawler_project.messages import _
from crawler_project.page.comparing import compared_text, reads_the_same
from crawler_project.page.document import Document
from crawler_project.page.selectors import NO_SELECTORS, Selectors
from crawler_project.reports.differences import (
    a_version_is_missing,
    difference,
    nothing_to_compare,
    unified_diff,
)
from crawler_project.reports.history import document_of
from crawler_project.store.changes import ELSEWHERE, ChangeRow, Refresh
from crawler_project.store.folder import Folder
from crawler_project.store.store import Store


@dataclass(frozen=True)
class Change:
    url: str
    title: str
    change: str  # new, changed, gone or elsewhere
    diff: str | None = None
    moved_to: str | None = None  # of a page that has gone
    moved_from: str | None = None  # of a new one

    def as_json(self) -> dict[str, str]:
        return {key: value for key, value in vars(self).items() if value is not None}


class Net(NamedTuple):
    """This is what a page's changes in a period add up to."""

    change: str
    first: ChangeRow
    last: ChangeRow


@dataclass
class Changes:
    """The period is `since` a moment, or else one `refresh`, which is the latest by default."""

    folder: Folder
    store: Store
    given: Selectors = NO_SELECTORS  # beside the crawl's own
    with_elsewhere: bool = False
    since: str | None = None
    refresh: int | None = None

    @cached_property
    def selectors(self) -> Selectors:
        return self.store.selectors.with_those_of_a_call(self.given)

    @cached_property
    def refreshes(self) -> dict[int, Refresh]:
        return {refresh.number: refresh for refresh in self.store.changes.refreshes()}

    @cached_property
    def nets(self) -> list[Net]:
        nets = (self._net(list(group)) for _id, group in groupby(self._rows(), attrgetter("id")))
        return [net for net in nets if net and (net.change != ELSEWHERE or self.with_elsewhere)]

    def _rows(self) -> Iterator[ChangeRow]:
        if self.since is None:
            return self.store.changes.of_refresh(self.refresh or max(self.refreshes, default=0))
        return self.store.changes.since(self.since)

    def count_left_out(self) -> int:
        """These pages have a new version, with no change to what is compared."""
        if self.with_elsewhere:
            return 0
        elsewhere = {row.id for row in self._rows() if row.change == ELSEWHERE}
        return len(elsewhere - {net.last.id for net in self.nets})

    def read(self, *, diff: bool) -> Iterator[Change]:
        return (self.change_of(net, diff=diff) for net in self.nets)

    def change_of(self, net: Net, *, diff: bool) -> Change:
        url, shown = net.last.url, self._diff(net) if diff else None
        moved_to = self._moves.get(url) if net.change == "gone" else None
        moved_from = self._sources.get(url) if net.change == "new" else None
        return Change(url, net.last.title, net.change, shown, moved_to, moved_from)

    def _net(self, rows: list[ChangeRow]) -> Net | None:
        first, last = rows[0], rows[-1]
        if first.change == "new":
            return None if last.change == "gone" else Net("new", first, last)
        if last.change == "gone":
            return Net("gone", first, last)
        real = [row for row in rows if row.change != ELSEWHERE]
        is_as_judged = all(self._was_judged_alike(row) for row in rows)
        if is_as_judged and len(real) == 1:
            return Net("changed", first, last)
        if is_as_judged and not real and not self.with_elsewhere:
            return None
        return self._judged_again(
            Net("changed", first, last), is_known_noise=is_as_judged and not real
        )

    def _was_judged_alike(self, row: ChangeRow) -> bool:
        return Selectors(**self.refreshes[row.refresh].selectors) == self.selectors

    def _judged_again(self, net: Net, *, is_known_noise: bool) -> Net | None:
        before, now = self._documents(net)
        if before is None or now is None:
            return net._replace(change=ELSEWHERE) if is_known_noise else net
        if not (is_known_noise or reads_the_same(before, now, self.selectors)):
            return net
        return net._replace(change=ELSEWHERE) if difference(before, now, self.selectors) else None

    def _documents(self, net: Net) -> tuple[Document | None, Document | None]:
        id_, url = net.last.id, net.last.url
        versions = self.store.versions.of(id_)
        before = [v for v in versions if v.since < net.first.found_at and net.change != "new"]
        now = [v for v in versions if v.since <= net.last.found_at and net.change != "gone"]
        old, new = (
            document_of(self.folder, self.store, id_, url, each[-1]) if each else None
            for each in (before, now)
        )
        return old, new

    def _texts(self, net: Net) -> list[str]:
        return [(d and compared_text(d, self.selectors)) or "" for d in self._documents(net)]

    def _diff(self, net: Net) -> str:
        if net.change in ("new", "gone"):
            return unified_diff(*self._texts(net))
        before, now = self._documents(net)
        if before is None or now is None:
            return a_version_is_missing()
        return difference(before, now, self.selectors) or nothing_to_compare()

    @cached_property
    def _moves(self) -> dict[str, str]:
        """A page has moved if it redirects, or if a new page says just what it said."""
        gone = [net for net in self.nets if net.change == "gone"]
        titles = {net.last.title for net in gone}
        alike = (net for net in self.nets if net.change == "new" and net.last.title in titles)
        by_text = {hash(self._texts(net)[1]): net.last.url for net in alike}
        by_text.pop(hash(""), None)
        moves = {}
        for net in gone:
            (node,) = self.store.urls.by_ids([net.last.id])
            if node.target:
                moves[node.url] = self.store.urls.end_of(node).url
            elif by_text and hash(self._texts(net)[0]) in by_text:
                moves[node.url] = by_text[hash(self._texts(net)[0])]
        return moves

    @cached_property
    def _sources(self) -> dict[str, str]:
        return {target: source for source, target in self._moves.items()}

    def remark(self) -> str | None:
        """This says why the list may not be what the reader expects."""
        refresh = self.refreshes.get(self.refresh or max(self.refreshes, default=0))
        if refresh is None and self.refreshes:
            return _("This crawl has no refresh of that number.")
        if refresh is None:
            return _("This crawl has not been refreshed, so nothing has been compared.")
        report = refresh.report
        if report is None:
            return _("The latest refresh has not finished.")
        has_a_list = next(self.store.changes.of_refresh(refresh.number), None)
        if report["new"] + report["changed"] + report["gone"] and not has_a_list:
            return _("The latest refresh kept no list. Refresh again.")
        missed = report["failed"] + report.get("skipped", 0)
        if not missed:
            return None
        return _(
            "{count:,} of the pages could not be revisited, and may have changed too.", count=missed
        )
