"""Finds what a crawl can render with. Each renderer is imported only when it is used."""

from collections.abc import Mapping
from typing import Any

from crawler_project.download.browser.finding import obstacle
from crawler_project.download.renderer import Renderer
from crawler_project.errors import DowserError, MissingExtraError
from crawler_project.reasons import NoBrowser


def load_renderer(mode: str) -> type[Renderer]:
    if mode == "splash":
        from crawler_project.download.splash import SplashRenderer

        return SplashRenderer
    from crawler_project.download.browser.renderer import BrowserRenderer

    return BrowserRenderer


def obstacle_to(mode: str, settings: Mapping[str, Any]) -> NoBrowser | None:
    """For a crawl that asks for the browser by name, an obstacle is an error."""
    if mode in ("off", "splash"):
        return NoBrowser.OFF if mode == "off" else None
    path = settings["BROWSER_PATH"]
    found = obstacle(path, needs_sandbox=mode == "auto" and settings["BROWSER_SANDBOX"])
    if mode == "auto" or found is None:
        return found
    if found is not NoBrowser.PROGRAM:
        raise MissingExtraError("render=browser", "browser")
    raise DowserError(
        "render=browser needs Chromium or Chrome, and there is none "
        f"{f'at BROWSER_PATH={path}' if path else 'on PATH'}. "
        "Install one, or name it with -s BROWSER_PATH=/path/to/chromium."
    )
