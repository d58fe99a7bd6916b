"""`make demo`: a small crawl of $SEED or of the sample site, and then a search of it."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from crawler_project.api import open_crawl
from crawler_project.language.words import split
from crawler_project.urls.filenames import short_hash
from crawler_project.urls.passwords import hide_passwords

SCRAPY = os.path.relpath(Path(sys.executable).with_name("scrapy"))
PAGES = 30  # of a real site, at one a second


def scrapy(*words: str) -> None:
    print("\n$", hide_passwords(shlex.join([SCRAPY, *words])), flush=True)
    if status := subprocess.run([SCRAPY, *words], check=False).returncode:
        sys.exit(status)


def main() -> None:
    if seed := os.environ.get("SEED"):
        out = f"output/demo-{short_hash(seed, 6)}"
        scrapy("crawl", "bfs", "-a", f"seed={seed}", "-a", f"out={out}", "-a", f"max_pages={PAGES}")
        query = " ".join(split(next(open_crawl(out).pages()).title)[:3]) or "the"
    else:
        out, query = "output/demo", "volcano eruption"
        scrapy("crawl", "bfs", "-a", f"out={out}")
    scrapy("search", out, query, "--limit", "3")
    print(f"\nFor the search page, run: {SCRAPY} serve {out}")


if __name__ == "__main__":
    main()
