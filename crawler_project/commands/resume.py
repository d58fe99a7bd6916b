import sys
from argparse import Namespace
from contextlib import closing

from crawler_project.commands import crawl
from crawler_project.commands.base import folder_path, open_store
from crawler_project.commands.spider_file import load_spider_file
from crawler_project.config.arguments import DECLARATIONS, RESUMED, Repeated, as_text
from crawler_project.config.memory import lacking, recalled
from crawler_project.errors import UsageError
from crawler_project.store import notes
from crawler_project.terminal.printing import say
from crawler_project.urls.address import is_store_url


class Command(crawl.Command):
    usage = "OUT [--max-pages N] [options]"
    summary = "Go on with a crawl"
    details = (
        "OUT is its folder, or a postgresql:// URL. It takes the arguments and settings that the "
        "crawl remembers. One given here replaces it, and an empty one forgets it."
    )
    unlisted = ("order", "by", "topic", "pattern", "model", "out", "refresh", "check", "accept")

    def choose(self, words: list[str], options: Namespace) -> str:
        if not words or words[0].startswith("-"):
            self._read_own_flags("", words, options)
            raise UsageError("Name the crawl's folder.")
        place = words.pop(0)
        command, remarks, where = _recall(place, options.spargs)
        set_now = {pair.partition("=")[0] for pair in options.set}
        self._apply_settings(command, set_now)  # they may say where its spider is
        self._check_words(command["spider"], words, options, where)
        given = {*options.spargs, *set_now, *where}
        remarks += [lacking(name) for name in command["withheld"] if name not in given]
        options.spargs = _merged(command["arguments"], options.spargs) | where | {RESUMED: "true"}
        for remark in remarks:
            say(remark, sys.stderr)
        return command["spider"]

    def _apply_settings(self, command: notes.Command, set_now: set[str]) -> None:
        assert self.settings is not None
        for name, value in command["settings"].items():
            if name not in set_now:
                self.settings.set(name, value, "cmdline")
        if self.settings["SPIDER_FILE"]:
            load_spider_file(self.settings)

    def _check_words(
        self, spider: str, words: list[str], options: Namespace, where: dict[str, str]
    ) -> None:
        if spider not in self._read_own_flags(spider, words, options):
            raise UsageError(
                f"This crawl's spider, {spider}, is not known here. Go on with the command or "
                "script that began it, or say where it is with -s SPIDER_MODULES=…"
            )
        if words or options.order or (options.spargs.get("out") and "out" in where):
            raise UsageError("Name one folder. Its crawl keeps its order, and --seed adds seeds.")


def _recall(place: str, given: dict[str, str]) -> tuple[notes.Command, list[str], dict[str, str]]:
    """This gives its command, remarks on that, and the arguments that say where the crawl is."""
    with closing(open_store(place, given.get("name"))) as store:
        names_store = is_store_url(place) or "store" in given
        command, remarks = recalled(store.notes, names_store=names_store)
        if is_store_url(place):
            return command, remarks, {"store": place, "name": getattr(store, "name", "")}
    return command, remarks, {"out": str(folder_path(place))}


def _merged(remembered: dict[str, str], given: dict[str, str]) -> dict[str, str]:
    """Seeds, examples and fields add up. Any other argument replaces, and an empty one forgets."""
    merged = remembered | given
    for name in given.keys() & remembered.keys() & DECLARATIONS.keys():
        if given[name] and DECLARATIONS[name].repeated is Repeated.ADDS_UP:
            merged[name] = f"{remembered[name]} {given[name]}"
        elif given[name] and DECLARATIONS[name].repeated is Repeated.NAMED:
            merged[name] = as_text(name, [remembered[name], given[name]])
    return {name: value for name, value in merged.items() if value}
