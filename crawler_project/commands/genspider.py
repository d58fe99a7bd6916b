import keyword
from argparse import ArgumentParser, Namespace
from pathlib import Path

from crawler_project.commands.base import CrawlCommand
from crawler_project.errors import UsageError, disk_errors
from crawler_project.terminal.printing import command, say
from crawler_project.urls.seeds import parse_seed

TEMPLATE = '''from crawler_project import RankedSpider


class {class_name}(RankedSpider):
    name = {name!r}
{start}
    def extract(self, response):
        """These fields are added to each page's line in pages.jsonl."""
        return {{"heading": response.css("h1 ::text").get()}}
'''


class Command(CrawlCommand):
    usage = "NAME [URL]"
    summary = "Write a spider of your own, to start from"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", metavar="NAME", help="it is written to NAME.py in this folder")
        parser.add_argument("url", metavar="URL", nargs="?", help="its seed, if none is given")

    def execute(self, options: Namespace) -> None:
        name, seed = options.name.removesuffix(".py"), options.url and parse_seed(options.url)
        words = name.replace("-", "_")
        if not words.isidentifier() or keyword.iskeyword(words):
            raise UsageError("A spider's name is a word such as shop, and no keyword of Python.")
        if options.url and not seed:
            raise UsageError("The second argument is no http or https URL.")
        file = Path(f"{name}.py")
        if file.exists():
            raise UsageError(f"{file} is there already. Choose another name.")
        class_name = words.title().replace("_", "").replace("Ranked", "MyRanked") + "Spider"
        start = f"    start_urls = [{options.url!r}]\n" if seed else ""
        with disk_errors(file):
            file.write_text(TEMPLATE.format(class_name=class_name, name=name, start=start), "utf-8")
        say(f"Wrote {file}. To run it: {command('crawl', file, *([] if seed else ['URL']))}")
