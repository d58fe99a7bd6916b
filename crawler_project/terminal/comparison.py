"""A comparison of crawl orders, as a table and as a plot."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from crawler_project.errors import MissingExtraError, UsageError, disk_errors
from crawler_project.reports.comparison import ACTUAL, IDEAL, Comparison
from crawler_project.terminal.printing import plural

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MARKS = (0.01, 0.05, 0.10, 0.25, 0.50)
_STYLES = {
    ACTUAL: {"color": "black", "linestyle": "--"},
    IDEAL: {"color": "grey", "linestyle": ":"},
}


def table(comparison: Comparison) -> Iterator[str]:
    pages = comparison.pages
    yield f"Each order, replayed on the links among {plural(pages, 'fetched page')}."
    if comparison.unfetched:
        yield (
            f"The graph is partial: {plural(comparison.unfetched, 'URL')} found but not fetched. "
            "The replays can choose only among the fetched pages."
        )
    counts = [max(1, round(mark * pages)) for mark in MARKS]
    for measure, curves in comparison.measures.items():
        yield f"\nShare of the {measure} collected, by the share of pages fetched"
        yield f"{'order':<16}" + "".join(f"{mark:>8.0%}" for mark in MARKS)
        for name, curve in curves.items():
            yield f"{name:<16}" + "".join(f"{curve[:count][-1]:>8.1%}" for count in counts)


def new_figure(path: Path) -> "Figure":
    """Fails before any work is done if the plot could not be written."""
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise MissingExtraError("--plot", "plot") from None
    if path.suffix.lower() not in (".png", ".svg", ".pdf", ".jpg", ".jpeg"):
        raise UsageError(f"--plot {path} must end in .png, .svg, .pdf or .jpg.")
    return Figure(layout="constrained")


def plot(comparison: Comparison, figure: "Figure", path: Path) -> None:
    figure.set_size_inches(1.5 + 6 * len(comparison.measures), 4.5)
    for position, (measure, curves) in enumerate(comparison.measures.items(), 1):
        axes = figure.add_subplot(1, len(comparison.measures), position)
        for name, curve in curves.items():
            shares = [0, *(100 * share for share in curve)]
            axes.plot(shares, label=name if position == 1 else None, **_STYLES.get(name, {}))  # type: ignore[arg-type]
        axes.set(xlabel="pages fetched", ylabel=f"{measure} collected (%)")
        axes.set(xlim=(0, comparison.pages), ylim=(0, 101))
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    partial = " (partial graph)" if comparison.unfetched else ""
    figure.suptitle(f"Crawl orders replayed on {plural(comparison.pages, 'page')}{partial}")
    figure.legend(loc="outside right center", frameon=False)
    with disk_errors(path):
        figure.savefig(path, dpi=110)
