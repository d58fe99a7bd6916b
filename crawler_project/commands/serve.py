from argparse import ArgumentParser, Namespace

from crawler_project.commands.base import SearchCommand
from crawler_project.errors import UsageError
from crawler_project.terminal.printing import plural, say


class Command(SearchCommand):
    usage = "OUT [--model NAME] [--port N] [--host ADDRESS]"
    summary = "Serve a crawl's search page and API"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--port", type=int, default=8000, metavar="N", help="(8000; 0 is any)")
        parser.add_argument(
            "--host", default="127.0.0.1", metavar="ADDRESS", help="where to listen (127.0.0.1)"
        )

    def execute(self, options: Namespace) -> None:
        from crawler_project.web.server import listen, serve

        if not 0 <= options.port <= 65535:
            raise UsageError("--port must be from 0 to 65535.")
        with listen(options.host, options.port) as listener:
            engine = self.open_engine(options, waits=False)
            host = f"[{options.host}]" if ":" in options.host else options.host
            url = f"http://{host}:{listener.getsockname()[1]}/"
            say(f"Search {plural(engine.size, 'page')} at {url} (Ctrl-C stops it)")
            serve(engine, listener)
