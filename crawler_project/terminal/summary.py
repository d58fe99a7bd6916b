"""A crawl's status in words, for the end of a crawl and for `status`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from crawler_project.reasons import Reason, describe
from crawler_project.reports.status import Status
from crawler_project.store.notes import CHANGES
from crawler_project.terminal.hints import remedy_for
from crawler_project.terminal.printing import command, duration, plural, size
from crawler_project.terminal.rendering import rendering_advice

HOSTS_SHOWN = PATTERNS_SHOWN = 10
_DETAILS = ("by", "pattern", "topic", "example", "model")
_BY_CHOICE = {Reason.SCOPE, Reason.DEPTH, Reason.ALLOW, Reason.DENY, Reason.IMAGE, Reason.OFF_TOPIC}
_BY_CHOICE |= {Reason.TRACKING, Reason.NOT_A_PAGE, Reason.MASKED_EMAIL}
_STOPPED = {
    "finished": "Finished: nothing is left to fetch.",
    "budget": "Stopped at the budget of {budget}, with {queued} still queued.",
    "unreachable": "Stopped: the hosts that are left do not answer, or ask for a long wait.",
    "interrupted": "Interrupted.",
    "killed": "Not running, and not finished.",
    "login": "Stopped: the site asks for a login.",
    "wall": "Stopped: the seeds lead only to a login form.",
    "error": "Stopped by an error.",
}


def title(crawl: dict[str, str]) -> str:
    details = [f"{key}={crawl[key]}" for key in _DETAILS if key in crawl]
    suffix = f" ({', '.join(details)})" if details else ""
    return f"{crawl.get('spider', 'A')} crawl of {crawl.get('seed', 'nothing yet')}{suffix}"


def summary(
    status: Status, folder: Path | None, *, with_hosts: bool = False, resumable: bool = True
) -> str:
    """A crawl is not `resumable` if its spider is in a script."""
    lines = [_state(status), *_counts(status), *_hosts(status, with_hosts), *_workers(status)]
    lines += rendering_advice(status, folder if resumable else None)
    if status["not_relevant"] and not status["saved"] and not status["running"]:
        lines += _near_misses(status)
    if (
        status["refused_by_reason"].get("nofollow")
        and status["fetched"] <= len(status["hosts"])
        and not status["queued"]
    ):
        lines.append(
            "The crawl ended at once, because the site's pages say nofollow. If the site is yours, "
            "run the same command with -s ROBOTS_META_OBEY=False."
        )
    if folder:
        lines.append(f"Files: {folder} (pages/, pages.jsonl)")
    return "\n".join([*lines, *_next_steps(status, folder, resumable)])


def what_a_run_did(status: Status, fetched: int) -> str:
    if fetched > 0:
        return f"This run fetched {plural(fetched, 'page')}."
    if status["stopped"] == "budget":
        return "This run fetched nothing, since the budget, which counts over all runs, is spent."
    if status["stopped"] == "finished":
        return (
            "This run fetched nothing, since no page is left within the crawl's limits. "
            "To look for changes, use refresh."
        )
    return "This run fetched nothing."


def _near_misses(status: Status) -> Iterator[str]:
    more = ", or fetch more pages" if status["queued"] else ""
    yield f"No page was relevant. Try other words or a nearer seed{more}."
    near = status.get("near_misses")
    if near and near["pages"]:
        yield f"The nearest, all below --min-relevance {near['min_relevance']:g}:"
        for page in near["pages"]:
            yield f"  {page['relevance']:.3f}  {page['url']}  {page['title'][:80]}".rstrip()
    if near and near["words"]:
        yield f"Words that the site uses: {', '.join(near['words'])}"


def _next_steps(status: Status, folder: Path | None, resumable: bool) -> Iterator[str]:
    can_go_on = status["queued"] and status["stopped"] not in (None, "login", "wall")
    if can_go_on and not (folder and resumable):
        larger = " with a larger max_pages" if status["stopped"] == "budget" else ""
        yield f"To go on, run the same command{larger}."
    if status["skipped"] and not status["running"]:
        yield _way_to_the_skipped(status, folder if resumable else None)
    if folder is None:
        return
    steps = _ways_to_go_on(status, folder, can_go_on=bool(can_go_on)) if resumable else []
    for number, words in enumerate([*steps, *_ways_to_look(status, folder)]):
        yield f"{'' if number else 'Next:':<7}{command(*words)}"


def _way_to_the_skipped(status: Status, folder: Path | None) -> str:
    if folder is None:
        return "To fetch what may be junk too, run the same command with --everything."
    needed = status["fetched"] + status["queued"] + status["skipped"]
    budget = ["--max-pages", needed] if needed > (status["max_pages"] or needed) else []
    return f"To fetch what may be junk too: {command('resume', folder, '--everything', *budget)}"


def _ways_to_go_on(status: Status, folder: Path, *, can_go_on: bool) -> list[tuple[object, ...]]:
    steps: list[tuple[object, ...]] = []
    if can_go_on and status["stopped"] == "budget":
        twice = 2 * max(status["max_pages"] or 0, status["fetched"])
        steps.append(("resume", folder, "--max-pages", twice))
    elif can_go_on:
        steps.append(("resume", folder))
    if status["refresh"] and status["refresh"].get("skipped"):
        steps.append(("refresh", folder, "--max-pages", status["fetched"]))
    return steps


def _ways_to_look(status: Status, folder: Path) -> Iterator[tuple[object, ...]]:
    if status["refresh"] and status["refresh"]["failed"]:
        yield "urls", folder, "--reason", Reason.REVISIT
    if status["saved"]:
        yield "search", folder, "your words"
        yield "serve", folder
    if "model" in status["crawl"] and status["not_relevant"]:
        yield "review", folder
    if status["assets"]:
        yield "export", folder, "--format", "site", "--to", Path(f"{folder}-site")
    if status["failed"]:
        yield "urls", folder, "--state", "failed"
    elif not status["saved"] and not status["running"]:
        yield "urls", folder


def _state(status: Status) -> str:
    if status["running"]:
        return "Running."
    if status["stopped"] == "finished" and status["skipped"]:
        return f"Finished, but for {plural(status['skipped'], 'URL')} that may be junk."
    if status["stopped"] == "budget" and not status["queued"]:  # a refresh, with pages to revisit
        return f"Stopped at the budget of {plural(status['max_pages'] or 0, 'page')}."
    text = _STOPPED.get(status["stopped"] or "", "Stopped ({stopped}).")
    return text.format(
        budget=plural(status["max_pages"] or 0, "page"),
        queued=plural(status["queued"], "URL"),
        stopped=status["stopped"],
    )


def _counts(status: Status) -> Iterator[str]:
    yield f"  saved        {status['saved']:>9,}  ({size(status['bytes'])})"
    yield from _reasons(status["read_in_part"], status)
    if status["assets"]:
        yield f"  assets       {status['assets']:>9,}  ({size(status['asset_bytes'])})"
    for key in "not_relevant", "redirected", "unlinked":
        if status[key]:
            yield f"  {key.replace('_', ' '):<13}{status[key]:>9,}"
    yield f"  queued       {status['queued']:>9,}"
    yield f"  failed       {status['failed']:>9,}"
    yield from _reasons(status["failed_by_reason"], status)
    reasons = status["refused_by_reason"]
    left_out = {reason: count for reason, count in reasons.items() if reason in _BY_CHOICE}
    yield f"  refused      {status['refused'] - sum(left_out.values()):>9,}"
    yield from _reasons({name: reasons[name] for name in reasons if name not in left_out}, status)
    if left_out:
        yield f"  left out     {sum(left_out.values()):>9,}  (by this crawl's own limits)"
        yield from _reasons(left_out, status)
    yield from _skipped(status)
    yield from _last_refresh(status)


def _last_refresh(status: Status) -> Iterator[str]:
    refresh = status["refresh"]
    if refresh is None:
        return
    yield "Last refresh: " + ", ".join(f"{refresh[key]:,} {key}" for key in CHANGES)
    skipped = refresh.get("skipped", 0)
    if skipped:
        yield f"Its budget did not reach {plural(skipped, 'saved page')}."
    if (skipped or refresh["failed"]) and status["oldest_copy"]:
        age = datetime.now(UTC) - datetime.fromisoformat(status["oldest_copy"])
        yield (
            f"{plural(skipped + refresh['failed'], 'page')} not revisited. "
            f"The oldest copy is {duration(max(0, age.total_seconds()))} old."
        )


def _skipped(status: Status) -> Iterator[str]:
    patterns = status["skipped_patterns"]
    if patterns:
        yield f"{plural(status['skipped'], 'URL')} left unfetched as junk, which is a guess:"
    for each in patterns[:PATTERNS_SHOWN]:
        yield f"{each['count']:>24,}  {each['evidence']}"
        yield f"{'':26}such as {each['example']}"
    if len(patterns) > PATTERNS_SHOWN:
        yield f"{'':26}and {len(patterns) - PATTERNS_SHOWN:,} more, which status --json lists"


def _reasons(counts: dict[str, int], status: Status) -> Iterator[str]:
    for reason, count in counts.items():
        meaning, remedy = describe(reason)[0], remedy_for(reason, status)
        yield f"{count:>24,}  {reason}: {meaning}" + (f" ({remedy})" if remedy else "")


def _hosts(status: Status, with_counts: bool) -> Iterator[str]:
    hosts = status["hosts"]
    if with_counts:
        yield f"{'saved':>9}{'queued':>9}{'failed':>9}{'refused':>9}  host"
        for name, host in list(hosts.items())[:HOSTS_SHOWN]:
            cells = (f"{host[key]:>9,}" for key in ("saved", "queued", "failed", "refused"))
            yield f"{''.join(cells)}  {name}"
        if len(hosts) > HOSTS_SHOWN:
            yield f"{'':36}  and {len(hosts) - HOSTS_SHOWN:,} more, which --json lists"
    down = [(name, host["problem"]) for name, host in hosts.items() if "problem" in host]
    for name, problem in down[:HOSTS_SHOWN]:
        remedy = describe(problem.partition(":")[0])[1]
        yield f"Not answering: {name} ({problem})" + (f" ({remedy})" if remedy else "")
    if len(down) > HOSTS_SHOWN:
        yield f"Not answering: {plural(len(down) - HOSTS_SHOWN, 'more host')}"


def _workers(status: Status) -> Iterator[str]:
    if status.get("workers") == []:
        yield "No workers are running."
    for worker in status.get("workers", ()):
        work = f"{plural(worker['hosts'], 'host')}, {plural(worker['pages'], 'page')} saved"
        yield f"Worker {worker['name']}: {work}"
