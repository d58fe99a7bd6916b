"""Benchmarks on generated sites."""

import subprocess
import time

from benchmarks.generated_site import Web, serving, steady_rate
from benchmarks.harness import FLAT_OUT, command, dowser, measure, new_crawl, show, stock
from crawler_project.exports import FORMATS
from tests.support.product import BIN, start

ORDERS = {"bfs": ("bfs", {}), "dfs": ("dfs", {})}
ORDERS |= {
    by: ("ranked", {"by": by}) for by in "importance backlinks pagerank opic big-sites".split()
}
ORDERS["topic"] = "focused", {"topic": "volcano"}
DEFAULTS = dict.fromkeys(FLAT_OUT)


def million():
    """1,000 pages of 1,000 new links each, beside stock Scrapy with JOBDIR"""
    with new_crawl() as place, serving(web := Web(fan_out=1000), place.out.parent) as requests:
        theirs, _ = stock(web.seeds, 1000, JOBDIR=place.out)
        show(f"stock: {theirs.cpu:.0f} CPU-s, {theirs.mb:.0f} MB")
        for name in "bfs", "importance", "opic":
            spider, given = ORDERS[name]
            with new_crawl() as crawl:
                ours = dowser(crawl, web.seeds, spider, max_pages=1000, **given)
                queued, before, began = crawl.status["queued"], len(requests()), time.time()
                dowser(crawl, web.seeds, spider, max_pages=1001, **given)
                show(
                    f"{name}: {queued:,} queued, {ours.cpu:.0f} CPU-s ({ours.cpu / theirs.cpu:.0%} "
                    f"of stock), {ours.mb:.0f} MB; resumed in {requests()[before][0] - began:.1f} s"
                )


def growth():
    """CPU-seconds for 2,000 and for 20,000 pages, each with 10 new links"""
    with new_crawl() as place, serving(web := Web(), place.out.parent):
        for name, (spider, given) in ORDERS.items():
            costs = []
            for pages in 2000, 20_000:
                with new_crawl() as crawl:
                    costs.append(dowser(crawl, web.seeds, spider, max_pages=pages, **given).cpu)
                    assert crawl.status["fetched"] == pages
            _show_ratio(name, *costs)


def queue():
    """CPU-seconds for 1,000 pages that queue 100,000 URLs, and a million"""
    for name, (spider, given) in ORDERS.items():
        costs = []
        for fan_out in 100, 1000:
            with new_crawl() as crawl, serving(web := Web(fan_out=fan_out), crawl.out.parent):
                costs.append(dowser(crawl, web.seeds, spider, max_pages=1000, **given).cpu)
        _show_ratio(name, *costs)


def reports():
    """CPU-seconds to list and export 2,000 and 20,000 pages, all changed by a refresh"""
    tasks = {"urls": ["urls", "--json"], "changes": ["changes", "--diff"]}
    tasks["since"] = ["changes", "--since", "1d"]
    tasks |= {name: ["export", "--format", name, "--to"] for name in FORMATS}
    costs = {name: [] for name in tasks}
    for pages in 2000, 20_000:
        with new_crawl() as crawl, serving(web := Web(changing=True), crawl.out.parent):
            for refresh in False, True:
                dowser(crawl, web.seeds, max_pages=pages, refresh=refresh)
            for name, (verb, *flags) in tasks.items():
                target = [crawl.out.with_name(name)] * (verb == "export")
                costs[name].append(command(verb, crawl.out, *flags, *target).cpu)
    for name, pair in costs.items():
        _show_ratio(name, *pair)


def commands():
    """CPU-seconds to check 1,000 and 10,000 pages, and to review and mark as many"""
    costs = {"check": [], "review": [], "mark": []}
    for pages in 1000, 10_000:
        with new_crawl() as crawl, serving(web := Web(), crawl.out.parent):
            words = "check", web.seeds, "--max-pages", pages, "--delay", 0
            costs["check"].append(measure([BIN / "dowser", *words], allowed=(1,)).cpu)
            dowser(crawl, web.seeds, "focused", topic="volcano", max_pages=pages)
            costs["review"].append(command("review", crawl.out, "--json").cpu)
            costs["mark"].append(command("mark", crawl.out, "/p/0", "--irrelevant").cpu)
    for name, pair in costs.items():
        _show_ratio(name, *pair)


def _show_ratio(name, small, large):
    show(f"{name}: {small:.1f} and {large:.1f}, {large / small:.1f} times")


def hosts():
    """pages a second with the default settings, at 100 ms of latency"""
    for count, pages in (1000, 4000), (50, 700):
        rates = []
        for hanging in False, True:
            web = Web(hosts=count, latency=0.1, hanging=hanging)
            with new_crawl() as crawl, serving(web, crawl.out.parent) as requests:
                dowser(crawl, web.seeds, max_pages=pages, CLOSESPIDER_TIMEOUT=25, **DEFAULTS)
                rates.append(steady_rate(requests(), skip=web.address(0)))
        show(f"{count} hosts: {rates[0]:.0f}; {rates[1] / rates[0]:.0%} of that while one hangs")


def large():
    """the commands on a crawl of 100,000 pages and a million known URLs"""
    with new_crawl() as crawl, serving(web := Web(), crawl.out.parent):
        usage = dowser(crawl, web.seeds, max_pages=100_000)
        show(f"crawl: {usage.wall:.0f} s, {usage.mb:.0f} MB")
        show(f"status: {command('status', crawl.out).wall:.1f} s")
        for path in "/p/7", "/p/99999", "/p/never":
            show(f"why {path}: {command('why', crawl.out, path).wall:.1f} s")
        began = time.monotonic()
        with start("urls", crawl.out, program="dowser", stdout=subprocess.PIPE) as listing:
            listing.stdout.readline()
            show(f"urls: the first after {time.monotonic() - began:.1f} s")
            listing.kill()
        usage = command("search", crawl.out, "volcano")
        show(f"indexing: {usage.wall:.0f} s, with {usage.cpu / usage.wall:.1f} cores busy")
