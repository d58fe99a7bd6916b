from argparse import Namespace

from crawler_project.commands.base import SearchCommand


class Command(SearchCommand):
    usage = "OUT [--model NAME]"
    summary = "Let an assistant search and read a crawl, by MCP on standard input and output"

    def execute(self, options: Namespace) -> None:
        from crawler_project.assistant import create_server
        from crawler_project.search.following import follow_with_vectors

        engine = self.open_engine(options, waits=False)
        follow_with_vectors(engine)
        create_server(engine).run("stdio")
