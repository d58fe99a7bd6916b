"""The ways in which a user is told: a command of theirs, and the services that Apprise knows."""

import logging
import re
import subprocess
from abc import ABC, abstractmethod

from crawler_project.errors import MissingExtraError, UsageError
from crawler_project.page.plain_text import json_line, terminal_text
from crawler_project.reports.changes import Change
from crawler_project.reports.differences import marked_lines
from crawler_project.terminal.differences import in_brief
from crawler_project.terminal.printing import plural

PAGES_SHOWN, LINES_SHOWN, LINE_LENGTH = 30, 6, 300

# In a chat, these would call on everybody or hide where a link leads.
_ACTS_IN_A_CHAT = re.compile(r"@(?=everyone|here|channel|all|room)|<(?=[!@#]|https?:)|\](?=\()")


class ChannelError(Exception):
    pass


class Channel(ABC):
    name: str  # which may be printed
    secret: str  # which may not

    @abstractmethod
    def tell_changes(self, site: str, changes: list[Change]) -> None: ...

    @abstractmethod
    def tell_outage(self, site: str, cause: str) -> None: ...


class Command(Channel):
    """Crawled text reaches it only on its standard input."""

    name = "The command of --run"

    def __init__(self, command: str) -> None:
        self.secret = command

    def tell_changes(self, site: str, changes: list[Change]) -> None:
        lines = b"".join(json_line(change.as_json()) for change in changes)
        status = subprocess.run(self.secret, shell=True, input=lines, check=False).returncode
        if status:
            raise ChannelError(f"it exited with status {status}")

    def tell_outage(self, site: str, cause: str) -> None:
        """It is run only for changes."""


class Notifier(Channel):
    def __init__(self, address: str, number: int) -> None:
        try:
            import apprise
        except ImportError:
            raise MissingExtraError("--notify", "notify") from None
        logging.getLogger("apprise").disabled = True  # it would quote the address
        self.name, self.secret = f"--notify address {number}", address
        self._apprise, self._as_text = apprise.Apprise(), apprise.NotifyFormat.TEXT
        if not self._apprise.add(address):
            raise UsageError(f"{self.name} is not one that Apprise knows, such as ntfy://topic.")

    def tell_changes(self, site: str, changes: list[Change]) -> None:
        shown = [change for change in changes if not change.moved_from]
        parts = ["\n".join(_lines_on(change)) for change in shown[:PAGES_SHOWN]]
        if len(shown) > PAGES_SHOWN:
            parts.append(f"And {len(shown) - PAGES_SHOWN:,} more, which dowser changes lists.")
        self._send(f"{plural(len(shown), 'change')} at {site}", "\n\n".join(parts))

    def tell_outage(self, site: str, cause: str) -> None:
        self._send(f"{site} is down", f"{site} cannot be checked, and the watch goes on.\n{cause}")

    def _send(self, title: str, body: str) -> None:
        text = _ACTS_IN_A_CHAT.sub("\\g<0>\u200b", terminal_text(body))
        if not self._apprise.notify(text, title, body_format=self._as_text):
            raise ChannelError("the service did not take the message")


def _lines_on(change: Change) -> list[str]:
    if change.moved_to:
        return [f"moved: {change.title}", f"{change.url} → {change.moved_to}"]
    edits = []
    for parts in list(marked_lines(change.diff or ""))[2:] if change.change != "gone" else ():
        line = "".join(text for text, _changed in parts)
        if line[:1] in "+-" and line[1:]:
            is_brief = len(line) <= LINE_LENGTH or len(parts) == 1
            edits.append((line if is_brief else line[0] + in_brief(parts))[:LINE_LENGTH])
    if len(edits) > LINES_SHOWN:  # what it says now matters more than what it said
        edits = [*sorted(edits, key=lambda line: line[0] == "-")[:LINES_SHOWN], "…"]
    return [f"{change.change}: {change.title}", change.url, *edits]
