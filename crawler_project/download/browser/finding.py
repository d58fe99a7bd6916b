"""Says whether there is a browser to render with, without starting one."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from crawler_project.reasons import NoBrowser

_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"]
_NAMES += ["/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"]
_ON_WINDOWS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")


def find_browser(setting: str) -> str | None:
    names = [setting] if setting else [*_NAMES, *_installed_on_windows(), *_from_playwright()]
    return next(filter(None, map(shutil.which, names)), None)


def _installed_on_windows() -> list[str]:
    folders = [os.environ[name] for name in _WINDOWS_FOLDERS if name in os.environ]
    return [f"{folder}/{program}" for program in _ON_WINDOWS for folder in folders]


def _from_playwright() -> list[str]:
    """These are what `playwright install chromium` has put in the user's cache."""
    from platformdirs import user_cache_path

    cache = Path(os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or user_cache_path() / "ms-playwright")
    programs = "chrome", "chrome.exe", "*.app/Contents/MacOS/*"
    found = (path for name in programs for path in cache.glob(f"chromium-*/chrome-*/{name}"))
    return sorted(map(str, found), reverse=True)


def is_root() -> bool:
    """Chromium refuses to run its sandbox for root."""
    return sys.platform != "win32" and os.geteuid() == 0


def obstacle(path: str, *, needs_sandbox: bool) -> NoBrowser | None:
    has_extra, has_browser = find_spec("playwright") is not None, find_browser(path) is not None
    if not has_extra:
        return NoBrowser.EXTRA if has_browser else NoBrowser.BOTH
    if not has_browser:
        return NoBrowser.PROGRAM
    return NoBrowser.SANDBOX if needs_sandbox and is_root() else None
