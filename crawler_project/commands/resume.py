import sys
from argparse import Namespace
from contextlib import closing

from crawler_project.commands import crawl
from crawler_project.commands.base import folder_path, open_store
from crawler_project.config.memory import lacking, recalled
from crawler_project.config.parameters import RESUMED
from crawler_project.errors import UsageError
from crawler_project.terminal.printing import say
from crawler_project.urls.address import is_store_url


class Command(crawl.Command):
    usage = "OUT [--max-pages N] [options]"
    summary = "Go on with a crawl"
    details = (
        "OUT is its folder, or a postgresql:// URL. It takes the arguments and settings that the "
        "crawl remembers. One given here replaces it, and an empty one forgets it."
    )
    unlisted = ("order", "by", "topic", "pattern", "model", "out", "refresh")

    def choose(self, words: list[str], options: Namespace) -> str:
        assert self.settings is not None
        if not words or words[0].startswith("-"):
            self._read_own_flags("", words, options)
            raise UsageError("Name the crawl's folder.")
        with closing(open_store(place := words.pop(0), options.spargs.get("name"))) as store:
            names_store = is_store_url(place) or "store" in options.spargs
            command, remarks = recalled(store.notes, names_store=names_store)
            stored_name = getattr(store, "name", None)
        set_now = {pair.partition("=")[0] for pair in options.set}
        settings = {
            name: value for name, value in command["settings"].items() if name not in set_now
        }
        self.settings.setdict(settings, "cmdline")  # they may say where its spider is
        if (spider := command["spider"]) not in self._read_own_flags(spider, words, options):
            raise UsageError(
                f"This crawl's spider, {spider}, is not known here. Go on with the command or "
                "script that began it, or say where it is with -s SPIDER_MODULES=…"
            )
        if words or options.order or (options.spargs.get("out") and not is_store_url(place)):
            raise UsageError("Name one folder. Its crawl keeps its order, and --seed adds seeds.")
        given = {*options.spargs, *set_now}
        given.update(["store"] * is_store_url(place))
        remarks += [lacking(name) for name in command["withheld"] if name not in given]
        for name in "seed", "examples":
            if options.spargs.get(name) and (first := command["arguments"].get(name)):
                options.spargs[name] = f"{first} {options.spargs[name]}"
        where = (
            {"store": place, "name": stored_name}
            if is_store_url(place)
            else {"out": str(folder_path(place))}
        )
        merged = command["arguments"] | options.spargs | where | {RESUMED: "true"}
        options.spargs = {name: value for name, value in merged.items() if value}
        for remark in remarks:
            say(remark, sys.stderr)
        return spider
