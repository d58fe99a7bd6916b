"""Pages on their way through the item pipelines, each known by its file."""

from collections.abc import Mapping
from typing import Any

from crawler_project.frontier.leases import Lease
from crawler_project.model import METADATA, Reading
from crawler_project.reasons import Reason
from crawler_project.run.outcomes import Failed, Fetched
from crawler_project.run.recorder import Recorder


class Outbox:
    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._waiting: dict[str, tuple[Lease | None, Fetched]] = {}
        self.pages = self.bytes = 0  # saved in this run

    def __len__(self) -> int:
        return len(self._waiting)

    def offer(self, lease: Lease | None, outcome: Fetched) -> None:
        self._waiting[outcome.page.file] = lease, outcome

    def find(self, item: Mapping[str, Any]) -> Fetched | None:
        file = item.get("file")
        return self._waiting[file][1] if isinstance(file, str) and file in self._waiting else None

    def save(self, outcome: Fetched, item: Mapping[str, Any]) -> bool:
        keep_fields(outcome.page.reading, item)
        stored = self._commit(outcome)
        if stored:
            self.pages += 1
            self.bytes += len(outcome.body)
        return stored

    def discard(self, outcome: Fetched) -> None:
        """Its item was dropped on the way. A new page's links count, and an old page stays."""
        lease, _ = self._waiting[outcome.page.file]
        if lease and outcome.replaces:
            del self._waiting[outcome.page.file]
            self._recorder.record(lease, Failed(Reason.DROPPED))
        else:
            outcome.is_dropped = True
            self._commit(outcome)

    def discard_all(self) -> None:
        for _, outcome in list(self._waiting.values()):
            self.discard(outcome)

    def _commit(self, outcome: Fetched) -> bool:
        lease, _ = self._waiting.pop(outcome.page.file)
        if lease:
            return self._recorder.record(lease, outcome)
        return self._recorder.record_late_save(outcome)


def keep_fields(reading: Reading, item: Mapping[str, Any]) -> None:
    reading.fields = {name: item[name] for name in item if name not in METADATA}
    if isinstance(item.get("title"), str):
        reading.title = item["title"]
