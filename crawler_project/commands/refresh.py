from argparse import Namespace

from crawler_project.commands import resume


class Command(resume.Command):
    usage = "OUT [options]"
    summary = "Revisit a crawl's pages, and fetch what is new"

    def choose(self, words: list[str], options: Namespace) -> str:
        options.spargs["refresh"] = "true"
        return super().choose(words, options)
