"""Loads a spider of the user's from a file."""

import sys
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path

from scrapy.settings import Settings
from scrapy.utils.spider import iter_spider_classes

from crawler_project.errors import UsageError, UserCode


def load_spider_file(settings: Settings) -> str:
    """This makes the spiders of SPIDER_FILE the only ones, and gives the last one's name."""
    path = Path(settings["SPIDER_FILE"])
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
    spiders = list(iter_spider_classes(module))
    if not spiders:
        raise UsageError(f"{path} has no spider with a name. genspider writes one to start from.")
    settings.set("SPIDER_MODULES", [name], "spider")
    return spiders[-1].name


def _is_another_module(name: str, path: Path) -> bool:
    found = find_spec(name)
    return found is not None and found.origin != str(path)
