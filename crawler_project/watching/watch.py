"""The loop of a watch: refresh, tell, wait."""

import sys
import time
from contextlib import closing
from itertools import count

from crawler_project.errors import DowserError, UsageError
from crawler_project.reports.changes import Change, Changes
from crawler_project.store.folder import Folder
from crawler_project.terminal.caller import run_command
from crawler_project.terminal.printing import say
from crawler_project.urls.address import host_of
from crawler_project.watching.channels import Channel, ChannelError
from crawler_project.watching.ledger import Ledger

OUTAGE = 2  # refreshes in a row that reach nothing, before the user is told
FIRST_RETRY = 60  # seconds, which then double


class Watch:
    def __init__(self, folder: Folder, channels: list[Channel], flags: list[str]) -> None:
        self._folder, self._flags = folder, flags
        with closing(folder.read()) as store:
            seed, uuid = store.notes.identity["seed"], store.notes.uuid or ""
            ended = [refresh for refresh in store.changes.refreshes() if refresh.report]
        self._site = host_of(seed) if "://" in seed else seed
        self._ledger = Ledger(folder.path, uuid, channels, ended[-1].number if ended else 0)
        # An earlier watch may have seen the site go down, as when cron runs each for one refresh.
        self._failures = int(bool(ended and not ended[-1].reached))
        self._cause = ""

    def run(self, every: float, times: int | None) -> bool:
        """This says whether the user has been told everything."""
        for done in count(1):
            due = time.monotonic() + every
            self._refresh()
            is_told, pause = self._tell(), FIRST_RETRY
            if done == times:
                break
            while not is_told and time.monotonic() + pause < due:
                time.sleep(pause)
                is_told, pause = self._tell(), 2 * pause
            time.sleep(max(0.0, due - time.monotonic()))
        return is_told

    def _refresh(self) -> None:
        try:
            run_command(["refresh", str(self._folder.path.absolute()), *self._flags])
        except UsageError:
            raise
        except DowserError as error:
            say(f"Error: {error}", sys.stderr)
            self._failures, self._cause = self._failures + 1, str(error)
            return
        with closing(self._folder.read()) as store:
            latest = next(reversed(store.changes.refreshes()), None)
        is_down = latest and latest.report and latest.report["failed"] and not latest.reached
        self._failures, self._cause = self._failures + 1 if is_down else 0, "No page answered."

    def _tell(self) -> bool:
        is_told = True
        for channel in self._ledger.told:
            try:
                self._tell_changes(channel)
                self._tell_outage(channel)
            except (ChannelError, OSError) as error:
                say(f"{channel.name} failed: {error}. It will be tried again.", sys.stderr)
                is_told = False
        return is_told

    def _tell_changes(self, channel: Channel) -> None:
        told = self._ledger.told[channel]
        with closing(self._folder.read()) as store:
            due = [
                r.number for r in store.changes.refreshes() if r.report and r.number > told.refresh
            ]
        for number in due:
            changes = self._changes_of(number)
            if changes:
                channel.tell_changes(self._site, changes)
            told.refresh = number
            self._ledger.save()

    def _changes_of(self, refresh: int) -> list[Change]:
        with closing(self._folder.read()) as store:
            return list(Changes(self._folder, store, refresh=refresh).read(diff=True))

    def _tell_outage(self, channel: Channel) -> None:
        told = self._ledger.told[channel]
        if self._failures >= OUTAGE and not told.outage:
            channel.tell_outage(self._site, self._cause)
        told.outage = self._failures >= OUTAGE or (told.outage and self._failures > 0)
        self._ledger.save()
