"""What `why` found, in words."""

from collections.abc import Iterator
from textwrap import wrap
from typing import Any

BACKLINKS_SHOWN, PATH_ENDS = 15, 10
WIDTH = 100  # characters


def explanation(found: dict[str, Any]) -> Iterator[str]:
    if found["state"] == "never seen":
        yield f"{found['url']} was never seen: no page that was fetched links to it."
        if found["near_matches"]:
            yield "Near matches:"
            yield from (f"  {url}" for url in found["near_matches"])
        return
    yield found["url"]
    if found["in_words"]:
        yield from wrap(" ".join(found["in_words"]), WIDTH, break_on_hyphens=False)
    yield from (f"  {label + ':':<14}{value}" for label, value in facts(found) if value is not None)
    if found["score_parts"]:
        yield f"Score {found['score']:.4g}, which only sets the order of fetching:"
        yield from (f"  {part:>10.4g}  {name}" for name, part in found["score_parts"].items())
    yield from _path(found["path"])
    yield from _backlinks(found["backlinks"], found["backlink_count"], found["state"])


def _path(urls: list[str]) -> Iterator[str]:
    yield "Path from the seed:"
    steps = [f"  {number:>3}  {url}" for number, url in enumerate(urls)]
    if len(steps) > 2 * PATH_ENDS:
        steps[PATH_ENDS:-PATH_ENDS] = ["       …"]
    yield from steps


def _backlinks(links: list[dict[str, Any]], count: int, state: str) -> Iterator[str]:
    yield f"Backlinks: {count:,}"
    shown = links if state == "failed" else links[:BACKLINKS_SHOWN]
    for link in shown:
        anchor = f'  "{link["anchor"]}"' if link["anchor"] else ""
        address = f"  as {link['address']}" if "address" in link else ""
        yield f"  {link['url']}{anchor}{address}{' (nofollow)' if link['nofollow'] else ''}"
    if count > len(shown):
        yield f"  and {count - len(shown):,} more, which urls --json lists"


def facts(found: dict[str, Any]) -> list[tuple[str, Any]]:
    return [
        ("state", found["state"]),
        ("reason", found["reason"] and f"{found['reason']}: {found['meaning']}"),
        ("detail", found["detail"]),
        ("lifted by", found["lifted_by"]),
        ("fetched by", "dowser resume OUT --everything" if found["skipped"] else None),
        ("its host", found["host_problem"]),
        ("redirects to", found["redirects_to"]),
        ("title", found["title"] or None),
        ("file", found["file"]),
        ("relevance", found["relevance"]),
        ("versions", found["versions"] or None),
        ("depth", found["depth"]),
    ]
