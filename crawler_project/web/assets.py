"""Templates and static files, read so that they work from an egg or a wheel too."""

from importlib.resources import files

from jinja2 import FunctionLoader


def read(folder: str, name: str) -> str:
    return (files(__package__) / folder / name).read_text(encoding="utf-8")


TEMPLATES = FunctionLoader(lambda name: read("templates", name))
