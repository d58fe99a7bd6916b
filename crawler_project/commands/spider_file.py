"""Loads a spider of the user's from a file."""

import os
import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path

from scrapy import Spider
from scrapy.settings import Settings
from scrapy.utils.spider import iter_spider_classes

from crawler_project.config.values import suggestion
from crawler_project.errors import UsageError, UserCode


def load_spider_file(settings: Settings) -> list[str]:
    """This makes the spiders of SPIDER_FILE the only ones, and gives their names."""
    path = Path(settings["SPIDER_FILE"]).absolute()
    settings.set("SPIDER_FILE", str(path), "cmdline")  # so that `resume` works from any folder
    name = path.stem
    if not name.isidentifier() or name in sys.modules or _is_another_module(name, path):
        name = "dowser_spider_file"
    spec = spec_from_file_location(name, path)
    if not (path.is_file() and spec and spec.loader):
        raise UsageError(
            f"There is no spider's file {path}. If it has moved, add -s SPIDER_FILE=PATH"
        )
    sys.path.append(str(path.parent))  # for the modules beside it
    module = sys.modules[name] = module_from_spec(spec)
    with UserCode(path.name):
        spec.loader.exec_module(module)
    settings.set("SPIDER_MODULES", [name], "spider")
    return _names_of(list(iter_spider_classes(module)), path.name)


def _names_of(spiders: list[type[Spider]], file: str) -> list[str]:
    from crawler_project.spiders.base import DowserSpider

    if not spiders:
        raise UsageError(f"{file} has no spider with a name. genspider writes one to start from.")
    ours = [spider for spider in spiders if issubclass(spider, DowserSpider)]
    if not ours:
        raise UsageError(
            f"{file} has a plain Scrapy spider, which runspider runs. "
            "For crawl, make it a subclass of crawler_project.RankedSpider."
        )
    names = [spider.name for spider in ours if "name" in vars(spider)]
    if not names:  # it would be taken for the stock spider, and go on with that one's crawls
        raise UsageError(f'{file}: give {ours[-1].__name__} a name of its own, as in name = "shop"')
    return names


def spider_in_file(settings: Settings, words: list[str]) -> str | None:
    """If the first word is a spider's file, this loads it, and takes it out of `words`."""
    first = os.path.expanduser(words[0]) if words and "://" not in words[0] else ""
    if not first.endswith(".py"):
        return None
    if not os.path.exists(first):
        near = suggestion(first, [str(file) for file in Path(first).parent.glob("*.py")])
        if near or len(words) > 1:
            raise UsageError(f"There is no file {first}.{near}")
        return None  # it is a site in Paraguay
    settings.set("SPIDER_FILE", first, "cmdline")
    names = load_spider_file(settings)
    file = words.pop(0)
    if words and words[0] in names:
        return words.pop(0)
    if len(names) > 1:
        raise UsageError(f"{file} has several spiders. Put one after it: {', '.join(names)}.")
    return names[0]


def _is_another_module(name: str, path: Path) -> bool:
    found = find_spec(name)
    return found is not None and found.origin != str(path)
