from argparse import Namespace

from crawler_project.commands.base import SearchCommand


class Command(SearchCommand):
    usage = "OUT [--model NAME]"
    summary = "Let an assistant search and read a crawl, by MCP on standard input and output"

    def execute(self, options: Namespace) -> None:
        from crawler_project.assistant import create_server

        create_server(self.open_engine(options)).run("stdio")
