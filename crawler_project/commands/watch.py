from argparse import ArgumentParser, Namespace

from crawler_project.commands.base import CrawlCommand
from crawler_project.config.times import parse_span
from crawler_project.errors import DowserError, UsageError
from crawler_project.store.folder import Folder


class Command(CrawlCommand):
    usage = "OUT --every SPAN [--run COMMAND] [--notify URL]... [--times N] [refresh's options]"
    summary = "Refresh again and again, and tell what has changed"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.allow_abbrev = False  # other flags are those of refresh
        parser.add_argument("--every", metavar="SPAN", help="such as 30s, 15m, 6h or 1d")
        parser.add_argument("--times", metavar="N", type=int, help="stop after so many refreshes")
        parser.add_argument(
            "--run", metavar="COMMAND", help="gets the lines of changes --json --diff as its input"
        )
        parser.add_argument(
            "--notify", metavar="URL", action="append", default=[], help="an Apprise address"
        )

    def process_options(self, args: list[str], opts: Namespace) -> None:
        self._for_refresh = args

    def execute(self, options: Namespace) -> None:
        from crawler_project.watching import channels
        from crawler_project.watching.watch import Watch

        if options.times is not None and options.times < 1:
            raise UsageError("--times must be 1 or more.")
        every = parse_span(options.every or ("1s" if options.times == 1 else ""))
        if not every:
            raise UsageError("Say how often to refresh, as in --every 30s, 15m, 6h, 1d or 2w.")
        chosen: list[channels.Channel] = [channels.Command(options.run)] if options.run else []
        chosen += [channels.Notifier(url, number) for number, url in enumerate(options.notify, 1)]
        watch = Watch(Folder(options.out), chosen, self._for_refresh)
        if not watch.run(every.total_seconds(), options.times):
            raise DowserError("Not everything has been told. The next watch tries again.")
