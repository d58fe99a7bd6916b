"""Says what is missing for want of a browser, and what mends it."""

import sys
from collections.abc import Iterator
from pathlib import Path

from crawler_project.errors import command_line, install_command
from crawler_project.reasons import NoBrowser, Reason
from crawler_project.reports.status import Status
from crawler_project.terminal.printing import command, plural

_CAUSES = {
    NoBrowser.OFF: "Rendering is off.",
    NoBrowser.EXTRA: "The extra 'browser' is not installed.",
    NoBrowser.PROGRAM: "No Chromium or Chrome was found.",
    NoBrowser.BOTH: "Neither the extra 'browser' nor a Chromium is installed.",
    NoBrowser.SANDBOX: "Chromium cannot have its sandbox here, as for root, so it was not started.",
    NoBrowser.BROKEN: "The browser did not keep running.",
}
_FLAGS = {
    NoBrowser.OFF: ["--render", "auto"],
    NoBrowser.SANDBOX: ["-s", "BROWSER_SANDBOX=False"],
}


def rendering_advice(status: Status, folder: Path | None) -> Iterator[str]:
    if status["running"]:
        return
    failed = status["failed_by_reason"].get(Reason.RENDER)
    if failed:
        yield f"The text of {plural(failed, 'page')} is missing, since rendering failed."
    if not status["script_shells"]:
        return
    yield f"The text of {plural(status['script_shells'], 'page')} may be missing: " + (
        "it looks empty without JavaScript."
        if status["script_shells"] == 1
        else "they look empty without JavaScript."
    )
    obstacle = next((each for each in NoBrowser if each == status["no_browser"]), None)
    flags = _FLAGS.get(obstacle, []) if obstacle else []
    again = command("resume", folder, *flags) if folder else " ".join(["the same command", *flags])
    cause = (
        _CAUSES[obstacle]
        if obstacle
        else "Its data failed, or a rule such as robots.txt kept it away."
    )
    trust = {NoBrowser.SANDBOX: " If you trust the site,", None: " To try again,"}.get(
        obstacle, " To mend it,"
    )
    yield f"{cause}{trust} run:"
    yield f"  {' && '.join([*_installs(obstacle), again])}"


def _installs(obstacle: NoBrowser | None) -> Iterator[str]:
    if obstacle in (NoBrowser.EXTRA, NoBrowser.BOTH):
        yield install_command("browser")
    if obstacle in (NoBrowser.PROGRAM, NoBrowser.BOTH):
        yield command_line([sys.executable, "-m", "playwright", "install", "chromium"])
