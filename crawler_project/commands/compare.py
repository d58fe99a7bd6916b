from argparse import ArgumentParser, Namespace
from contextlib import closing

from crawler_project.commands.base import CrawlCommand, folder_path
from crawler_project.store.folder import Folder
from crawler_project.terminal.printing import say


class Command(CrawlCommand):
    usage = "OUT [--plot FILE] [-s SETTING=VALUE]"
    summary = "Replay every crawl order on a crawl's link graph, offline"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--plot", metavar="FILE", type=folder_path, help="draw the curves to a PNG, SVG or PDF"
        )
        parser.add_argument(
            "-s",
            dest="set",
            action="append",
            default=[],
            metavar="SETTING=VALUE",
            help="a setting for the orders, such as ORDERS",
        )

    def execute(self, options: Namespace) -> None:
        from crawler_project.config.settings import checked_settings
        from crawler_project.reports.comparison import compare_orders
        from crawler_project.terminal.comparison import new_figure, plot, table

        settings = checked_settings(self.settings_with(options.set))
        figure = options.plot and new_figure(options.plot)
        with closing(Folder(options.out).read()) as store:
            comparison = compare_orders(store, settings)
        say("\n".join(table(comparison)))
        if figure:
            plot(comparison, figure, options.plot)
            say(f"\nThe plot is in {options.plot}")
