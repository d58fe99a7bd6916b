"""Compares `check` with lychee on the English Apache manual. Neither asks another site."""

import json
import shutil
import subprocess
import time
from urllib.parse import unquote

from benchmarks.harness import show
from benchmarks.real_sites import serving, unpacked
from tests.support.product import BIN, ENV


def links():
    """dead pages and broken fragments that check and lychee find in the Apache manual"""
    if not shutil.which("lychee"):
        show("left out, since lychee is not installed")
        return
    with serving("apache") as front_page:
        root = front_page.replace("index.html", "en/")
        ours, theirs = _timed(_dowser, root), _timed(_lychee, root)
    for name, only in ("Dowser", ours - theirs), ("lychee", theirs - ours):
        show(f"only {name}: {', '.join(sorted(only)) or 'none'}")


def _timed(checker, root):
    began = time.monotonic()
    pages, fragments = checker(root)
    seconds = time.monotonic() - began
    counts = f"{len(pages)} dead pages, {len(fragments)} broken fragments"
    show(f"{checker.__name__[1:]}: {counts}, in {seconds:.1f} s")
    return {unquote(url.removeprefix(root)) for url in pages | fragments}


def _output_of(*command):
    return subprocess.run(command, env=ENV, capture_output=True, text=True, check=False).stdout


def _sorted_out(faults):
    """Each fault is an address, and whether only its fragment is wrong."""
    pages = {url.partition("#")[0] for url, is_a_fragment in faults if not is_a_fragment}
    return pages, {url for url, is_a_fragment in faults if is_a_fragment}


def _dowser(root):
    flags = "--scope prefix --no-outside --delay 0 --json".split()
    lines = map(json.loads, _output_of(BIN / "dowser", "check", root, *flags).splitlines())
    broken = (line for line in lines if line["verdict"] == "broken")
    return _sorted_out([(line["url"], line["reason"] == "no-anchor") for line in broken])


def _lychee(root):
    """It does not crawl, so it is given every page. By default it skips a link inside <code>."""
    folder = unpacked("apache") / "en"
    pages = [root + file.relative_to(folder).as_posix() for file in folder.rglob("*.html")]
    flags = "--include-fragments --include-verbatim -n -f json --exclude . --include".split()
    report = json.loads(_output_of("lychee", *flags, f"^{root}", "--", *pages))
    errors = [error for errors in report["error_map"].values() for error in errors]
    errors = [error for error in errors if error["url"].startswith(root)]
    # It tells a link's fault only the first time, so the file says which kind it is.
    files = {e["url"]: folder / e["url"].removeprefix(root).partition("#")[0] for e in errors}
    return _sorted_out([(url, file.exists()) for url, file in files.items()])
