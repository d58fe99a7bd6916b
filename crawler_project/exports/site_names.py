"""Names the files of an offline copy: as on the site where that is safe, and else with a hash."""

import re
import unicodedata
from urllib.parse import unquote

from crawler_project.page import media
from crawler_project.urls.address import host_of
from crawler_project.urls.filenames import extension_for, is_a_device, path_for, slug

MAX_PATH, MAX_HOST = 160, 60  # bytes
ELSEWHERE = "_more"  # no host's folder begins with an underscore

_PLAIN = re.compile(r"[\w@+-](?:[\w@+.,() -]*[\w)])?")
# A browser tells a local file's type by its extension. For the rest, it looks at the bytes.
_EXTENSIONS = {".html": (".html", ".htm"), ".css": (".css",), ".js": (".js",), ".svg": (".svg",)}


class Names:
    """A script may build an address itself, which works only if the file keeps its place."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}  # by their folded names, as Windows and macOS compare
        self._files = {"index.html"}

    def new(self, url: str, media_type: str) -> str:
        extension = ".html" if media_type in media.HTML else extension_for(media_type)
        segments = _as_on_the_site(url, extension)
        if segments and self._claim(segments):
            return "/".join(segments)
        return f"{ELSEWHERE}/{path_for(url)}{extension}"

    def _claim(self, segments: list[str]) -> bool:
        *folders, file = ("/".join(segments[: end + 1]) for end in range(len(segments)))
        if _folded(file) in self._files or _folded(file) in self._folders:
            return False
        for folder in folders:
            if (
                _folded(folder) in self._files
                or self._folders.get(_folded(folder), folder) != folder
            ):
                return False
        self._files.add(_folded(file))
        self._folders |= {_folded(folder): folder for folder in folders}
        return True


def _with_its_extension(name: str, extension: str) -> str:
    """A browser opens a local file by its extension."""
    if extension in _EXTENSIONS:
        return name if name.lower().endswith(_EXTENSIONS[extension]) else name + extension
    looks_like_a_page = name.lower().endswith((".html", ".htm", ".php", ".aspx", ".jsp"))
    return name + extension if "." not in name or looks_like_a_page else name


def _as_on_the_site(url: str, extension: str) -> list[str] | None:
    if "?" in url or "#" in url:
        return None
    *folders, name = map(unquote, url.split("/")[3:])
    name = _with_its_extension(name or "index", extension)
    host = ".".join(slug(label, MAX_HOST) for label in host_of(url).split("."))
    segments = [host, *folders, name]
    is_safe = all(_PLAIN.fullmatch(each) and not is_a_device(each) for each in segments)
    is_short = len("/".join(segments).encode()) <= MAX_PATH
    return segments if is_safe and is_short and not host.startswith("_") else None


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).upper().casefold()
